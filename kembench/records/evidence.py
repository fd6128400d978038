"""What a verdict rests on, as a run stores it under `data`."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from kembench.records.measurements import Ratio

# The kinds of leak that the taint check finds.
BRANCH = "a branch depends on a secret"
ADDRESS = "an address depends on a secret"
DIVISION = "a division has a secret operand"
SQUARE_ROOT = "a square root has a secret operand"
SYSTEM_CALL = "a system call receives a secret"

# The scores of dudect above which a run is suspect, and above which it shows a leak.
SUSPECT = 4.5
LEAK = 10.0


class VerdictEvidence(BaseModel):
    """The base of all kinds. It also holds a kind that a later release has added."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    replay: str | None = None  # the command that repeats a finding


class Digests(VerdictEvidence):
    """Those that the plug-in gave for a stored answer."""

    origin: str
    digests: dict[str, str]


class Identity(VerdictEvidence):
    same_as: list[str]  # built-in schemes


class Property(VerdictEvidence):
    """What `check` measured; records/properties.py lists the values."""

    measured: str


class Tally(VerdictEvidence):
    """Of the cases in a file of vectors."""

    passed: int
    failed: int
    not_applicable: int


class TaintFinding(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    kind: str
    paths: list[str]
    function: str
    file: str | None
    line: int | None
    callers: list[str] = Field(default_factory=list)
    waived: str | None = None  # the reason


class Declassified(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)

    path: str
    bytes: int
    calls: int
    function: str
    file: str | None
    line: int | None


class TaintEvidence(VerdictEvidence):
    findings: list[TaintFinding]
    divisions: int = 0  # that were probed
    declassified: list[Declassified] = Field(default_factory=list)
    releases: list[str] = Field(default_factory=list)  # all that was taken as public, in words
    unexamined: list[str] = Field(default_factory=list)  # by a run that ended early


class DudectEvidence(VerdictEvidence):
    samples: int
    max_t: list[float]  # of each run
    sign_z: list[float] = Field(default_factory=list)
    smallest_delay: float | None = None
    counter: str | None = None
    margin: int | float | None = None
    curve: list[tuple[int, float]] = Field(default_factory=list)  # the largest |t| by samples


class SpeedChange(VerdictEvidence):
    """Of the head over the base."""

    ratios: dict[str, Ratio]
    processes: list[int]  # of each sample


class Counts(VerdictEvidence):
    """A figure for each operation, on both sides of a comparison."""

    base: dict[str, int]
    head: dict[str, int]


# The required fields tell the kinds apart.
AnyEvidence = Annotated[
    Digests
    | Identity
    | Property
    | Tally
    | TaintEvidence
    | DudectEvidence
    | SpeedChange
    | Counts
    | VerdictEvidence,
    Field(union_mode="left_to_right"),
]
