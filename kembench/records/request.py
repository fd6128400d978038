"""What the user asked of a run, apart from the plug-ins and compilers that its entries name."""

from pydantic import BaseModel, ConfigDict

DEFAULT_DEADLINE = 60.0  # seconds
DEFAULT_SAMPLES = 100_000


class Request(BaseModel):
    """The fields are named after the options that set them."""

    model_config = ConfigDict(frozen=True)

    sources: tuple[str, ...] = ()  # each --from, as an absolute path
    symmetric: str = "theirs"
    shard: tuple[int, int] | None = None
    deadline: float = DEFAULT_DEADLINE

    # kat
    vectors: tuple[str, ...] = ()  # files that take the place of the stage's comparisons
    write_rsp: str | None = None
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
    kernels: bool = True
