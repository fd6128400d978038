"""Where a plug-in's time goes, in samples of the instruction pointer. See docs/profile.md."""

from collections.abc import Mapping

from pydantic import NonNegativeInt, PositiveInt

from kembench.records.record import Record

HASHING, REST, UNNAMED = "hashing", "the rest", "no symbols"
GROUPS = (HASHING, "transforms", "sampling", "packing", REST, UNNAMED)


class FunctionSamples(Record):
    name: str
    group: str
    samples: NonNegativeInt  # with those of the functions inlined into it
    self_samples: NonNegativeInt
    inlined_into: list[str]  # the most frequent first


class OperationProfile(Record):
    calls: PositiveInt
    groups: dict[str, NonNegativeInt]  # each sample is in one
    functions: list[FunctionSamples]  # the most sampled first

    @property
    def samples(self) -> int:
        return sum(self.groups.values())

    def share(self, samples: int) -> float:
        return samples / self.samples if self.samples else 0


class TimeProfile(Record):
    operations: dict[str, OperationProfile]
    stripped: list[str]  # libraries without a table of symbols
    without_lines: list[str]  # those with one, but without debug information

    def shares(self, times: Mapping[str, float]) -> dict[str, float]:
        """Of each group in a round trip whose operations take these times."""
        total = sum(times.values()) or 1
        return {
            group: sum(
                times[name] * each.share(each.groups.get(group, 0))
                for name, each in self.operations.items()
            )
            / total
            for group in GROUPS
        }

    @property
    def hash_share(self) -> float | None:
        """None where no symbol tells of hashing."""
        times = {name: each.samples / each.calls for name, each in self.operations.items()}
        return None if self.stripped else self.shares(times)[HASHING] or None
