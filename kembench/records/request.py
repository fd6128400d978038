"""What the user asked of a run, apart from the plug-ins and compilers that its entries name."""

from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, PlainSerializer

from kembench.host.paths import as_text
from kembench.host.workspace import DEFAULT_DEADLINE
from kembench.records.record import Record

DEFAULT_SAMPLES = 100_000

StoredPath = Annotated[Path, PlainSerializer(as_text)]


class Request(Record):
    """The fields are named after the options that set them."""

    model_config = ConfigDict(frozen=True)

    sources: tuple[StoredPath, ...] = ()  # each --from
    folder: StoredPath | None = None  # that those are relative to
    symmetric: str = "theirs"
    shard: tuple[int, int] | None = None
    deadline: float = DEFAULT_DEADLINE

    # kat
    vectors: tuple[StoredPath, ...] = ()  # files that take the place of the stage's comparisons
    write_rsp: StoredPath | None = None
    record: bool = False

    # check
    only: str | None = None  # the name of one test
    differential: int | None = None  # seconds
    sanitize: bool = False
    fuzz: int | None = None  # seconds

    # ct
    dudect: bool = True
    samples: int = DEFAULT_SAMPLES
    matrix: bool = False

    # bench
    processes: int | None = None
    most_processes: int | None = None  # in each pass, where their number is not given
    kernels: bool = True
    best: bool = False
