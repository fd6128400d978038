"""What `bench` measures, as a run stores it. Times are in the unit of the run's counter."""

from typing import Self

from pydantic import Field, model_validator

from kembench.records.profile import TimeProfile
from kembench.records.record import Record

OPERATIONS = ("keypair", "enc", "dec")
PARSING = {"enc": "parse_pk", "dec": "parse_sk"}  # what prepares each operation's key


class Ratio(Record):
    """A paired ratio to the baseline, with its 95 % interval."""

    value: float
    low: float
    high: float


class Samples(Record):
    """One process's readings, in the order taken: round by round, a block in each."""

    batch: int  # calls in a reading
    overhead: float  # of the counter; not yet subtracted
    readings: list[int]


class Timing(Record):
    median: float
    q1: float
    q3: float
    mean: float
    ratio: Ratio | None = None  # None for a kernel that the baseline lacks
    samples: list[Samples]


class Footprint(Record):
    stack_bytes: dict[str, int]
    coin_bytes: dict[str, int]
    code_bytes: int | None  # None where the code is in a system library
    hash_share: float | None  # None where the library has no symbols to tell by
    instructions: dict[str, int] | None = None  # None where valgrind cannot count them exactly
    stack_measured: bool = True  # not on the JVM or in Go, where stack_bytes holds zeros
    ram_bytes: int | None = None  # on a board: deepest stack, data, heap, and one of each buffer
    profile: TimeProfile | None = None  # where the time goes; only on the machine itself

    @property
    def known_stack(self) -> dict[str, int]:
        return self.stack_bytes if self.stack_measured else {}


class Permutations(Record):
    """Of Keccak, in one operation of a scheme."""

    count: int
    chain: int  # the most that must run one after another


class Measurements(Record):
    round_trip: float  # the sum of the three medians
    ratio: Ratio | None  # None when the baseline could not be timed
    operations: dict[str, Timing]
    kernels: dict[str, Timing]
    # Where a library parses keys: that, and enc and dec without it. Ratios are to the
    # baseline's enc and dec from bytes.
    prepared: dict[str, Timing] = Field(default_factory=dict)
    footprint: Footprint
    permutations: dict[str, Permutations] | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        stack, coins = self.footprint.stack_bytes, self.footprint.coin_bytes
        sampled = self.footprint.profile.operations if self.footprint.profile else None
        for table in (self.operations, stack, coins, self.permutations, sampled):
            if table is not None and not table.keys() >= set(OPERATIONS):
                raise ValueError(f"needs a figure for each of {', '.join(OPERATIONS)}")
        return self


class Schedule(Record):
    processes: int
    rounds: int
    block: int


class Counter(Record):
    name: str
    unit: str
    per_second: float


class Race(Record):
    counter: Counter
    schedule: Schedule
    kernel_schedule: Schedule | None
    method: str | None = None  # in words, where it is not the paired race
