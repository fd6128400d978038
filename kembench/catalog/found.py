"""What an importer says about a folder."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.build_plan import BuildPlan
from kembench.errors import InputError


@dataclass(frozen=True)
class FolderContents:
    """An implementation, in the words of a manifest."""

    layout: str
    folder: Path
    home: Path  # implementations with one home, name and sizes are of one scheme
    scheme: str
    implementation: str
    scheme_keys: dict[str, object]
    implementation_keys: dict[str, object]
    planner: Callable[[str], BuildPlan]  # called only for a build, with its architecture
    architectures: Sequence[str] = ()  # those that it is for; none for portable code
    answers: Sequence[dict[str, object]] = ()  # as in kat.toml, with the digests of one scheme
    vector_files: Sequence[Path] = ()
    other_vector_files: Sequence[Path] = ()  # it may pass one of these in place of the first
    obstacle: str | None = None  # why it can run on no architecture
    parameter_set: int = 0  # its number, where one folder builds several


@dataclass(frozen=True)
class Unreadable:
    """A folder that may hold an implementation, and is left out."""

    folder: Path
    message: str
    schemes: frozenset[str]  # the names that its scheme might have had


class NothingRead(InputError):
    """Every folder of a path is left out. Other paths of the command may still be of use."""

    def __init__(self, message: str, unreadable: Sequence[Unreadable]) -> None:
        super().__init__(message)
        self.unreadable = list(unreadable)
