"""The format of a stored run; docs/results.md is its manual.

A release may add optional fields to a format. Anything else takes a new number, and a migration
in store.py.
"""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from kembench.host.targets import NATIVE
from kembench.records.choice import Choice, TriedBuild
from kembench.records.measurements import Measurements, Race
from kembench.records.record import Record
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict, combine, overall

FORMAT = 1
STAGES = ("kat", "check", "ct")


class Machine(Record):
    cpu: str
    architecture: str
    cores: int
    features: list[str]
    virtual: bool
    governor: str | None
    system: str
    core_kind: str | None = None  # that all timing ran on, where the CPU has several

    @property
    def processor(self) -> str:
        """Times are comparable only where this is the same."""
        return f"{self.cpu}, on its {self.core_kind}" if self.core_kind else self.cpu


class Commit(Record):
    revision: str
    modified: bool


class Compiler(Record):
    label: str  # the compiler's name, and the flags that the user added
    version: str
    flags: list[str]


class Library(Record):
    """One that a plug-in loads."""

    name: str
    version: str | None
    sha256: str


class Claims(Record):
    level: int | None
    security: str | None
    rejection: str
    hashes_public_key: bool | None
    hashes_ciphertext: bool | None
    input_checks: bool | None
    constant_time: bool | None


class Entry(Record):
    """One build of one plug-in."""

    id: str
    label: str  # unique in its run
    scheme: str
    implementation: str
    family: str
    kind: str
    parameters: dict[str, bool | int | str]
    pk_bytes: int
    sk_bytes: int
    sk_is_seed: bool = False
    ct_bytes: int
    ss_bytes: int | None  # of a KEM
    m_bytes: int | None  # the message that an encryption scheme is timed on, its longest
    claims: Claims
    symmetric: str | None
    features: list[str] | None = None  # of the CPU, as the manifest lists them
    compiler: Compiler | None  # None for a prebuilt library
    built_with: str | None  # what a prebuilt library's manifest says instead
    code: str | None = None  # which code the manifest says that it is
    stands_for: str | None = None  # the scheme or plug-in that claims know it as
    commit: Commit | None = None  # of the repository that holds an outside plug-in
    source_sha256: str | None
    binary_sha256: str | None  # None if it did not build
    libraries: list[Library] = Field(default_factory=list)
    # By stage: a digest of the answers, model and waivers that apply
    basis: dict[str, str] = Field(default_factory=dict)
    # For each stage that did not run whole: what did
    partial: dict[str, str] = Field(default_factory=dict)
    verdicts: dict[str, list[Verdict]]  # by stage; "build" and "bench" hold only problems
    bench: Measurements | None = None
    tried: list[TriedBuild] = Field(default_factory=list)  # by `bench --best`, this one included
    # Only in the unfinished parts of `bench --best`
    choice: Choice | None = Field(default=None, exclude_if=lambda choice: choice is None)

    # By stage, in a report: the other run that a verdict comes from, and what else to know.
    origins: dict[str, str] = Field(default={}, exclude=True)
    remarks: dict[str, str] = Field(default={}, exclude=True)
    outdated: bool = Field(default=False, exclude=True)  # newer code of this name has failed

    @property
    def loaded_code(self) -> tuple[str | None, ...]:
        return self.binary_sha256, *(library.sha256 for library in self.libraries)

    def stage_status(self, stage: str) -> Status:
        """It is a pass only if the whole stage ran."""
        status = overall(self.verdicts.get(stage, []))
        return combine([status, Status.PARTIAL]) if stage in self.partial else status

    @property
    def failed(self) -> bool:
        return any(self.stage_status(stage) is Status.FAIL for stage in self.verdicts)

    @property
    def status(self) -> Status:
        """Of the work that was asked for."""
        timed = [Status.PASS] if self.bench else []
        return combine([*timed, *map(overall, self.verdicts.values())])


class Regression(Record):
    """What `regress` compared. The entries are the head's."""

    base: str
    head: Commit | None
    threshold: float  # in percent
    stack_threshold: float
    added: list[str]
    removed: list[str]


class Run(Record):
    format: int = FORMAT
    id: str = Field(pattern=r"^\w[\w.-]*$")  # it names the report's file
    created: datetime
    kembench: str
    command: list[str]
    request: Request = Request()
    seed: int
    commit: Commit | None
    machine: Machine
    tools: dict[str, str]
    image: str | None = None  # the container's tag and ID
    target: str = NATIVE.name  # where the plug-ins ran; `machine` is the host
    race: Race | None = None
    regression: Regression | None = None
    entries: list[Entry]  # in the order named; the first is the baseline

    @model_validator(mode="after")
    def _has_entries(self) -> Self:
        if not self.entries and (self.race or not self.regression):
            raise ValueError("it has no entries")
        return self

    @property
    def native(self) -> bool:
        """Whether the plug-ins ran on the machine itself."""
        return self.target == NATIVE.name

    @property
    def status(self) -> Status:
        return combine(entry.status for entry in self.entries)
