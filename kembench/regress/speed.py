"""Whether the head is slower than the base by more than a threshold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import JsonValue

from kembench.bench import statistics
from kembench.bench.race import Racer
from kembench.build import Binary
from kembench.measurements import OPERATIONS, Ratio, Samples, Schedule
from kembench.verdict import Status, Verdict

NAME = "speed"
ROUND_TRIP = "round trip"
MEASURES = {ROUND_TRIP: OPERATIONS, **{operation: (operation,) for operation in OPERATIONS}}
LOOKS = (24, 48, 96, 192, 384)  # processes so far, each time that the intervals are looked at
FALSE_ALARM = 0.05  # in one sample, over all plug-ins, measures and looks

Relink = Callable[[Binary, int, Path], Binary]
Ratios = dict[str, Ratio]


@dataclass(frozen=True)
class Look:
    processes: int
    ratios: Ratios  # with 95 % intervals
    slower: list[str]  # the measures whose widened interval lies beyond the limit


def decide(sample: Callable[[], Iterator[Look]], limit: float) -> tuple[Status, list[Look]]:
    """Each call of `sample` starts afresh, and yields looks at more and more processes."""

    def settle(suspects: list[str]) -> tuple[Status, Look]:
        for look in sample():
            if set(look.slower) & set(suspects):
                return Status.FAIL, look
            if all(ratio.high <= limit for ratio in look.ratios.values()):
                return Status.PASS, look
        return Status.NOT_CHECKED, look

    status, first = settle(list(MEASURES))
    if status is not Status.FAIL:
        return status, [first]
    status, second = settle(first.slower)
    # Two samples that contradict each other are no pass.
    return (status if status is Status.FAIL else Status.NOT_CHECKED), [first, second]


class Duel:
    """Every process gets both sides in a link order of their own, so layout is in the interval."""

    def __init__(
        self, racer: Racer, relink: Relink, base: Binary, head: Binary, plan: Schedule
    ) -> None:
        self._racer, self._relink, self._sides, self._plan = racer, relink, (base, head), plan
        self._processes = 0

    def verdict(self, threshold: float, plugins: int) -> Verdict:
        limit = 1 + threshold / 100
        confidence = 1 - FALSE_ALARM / (plugins * len(MEASURES) * len(LOOKS))
        # One side of an interval has half of its risk.
        status, looks = decide(lambda: self._sample(limit, 2 * confidence - 1), limit)
        last = looks[-1]
        worst = last.slower[0] if last.slower else max(MEASURES, key=lambda m: last.ratios[m].high)
        measure = ROUND_TRIP if status is Status.PASS else worst
        outcome = {
            Status.PASS: f"no operation is slower by more than {threshold:g} %",
            Status.FAIL: f"slower by more than {threshold:g} %, and again in a second sample",
            Status.NOT_CHECKED: f"inconclusive against the threshold of {threshold:g} %",
        }[status]
        data: dict[str, JsonValue] = {m: ratio.model_dump() for m, ratio in last.ratios.items()}
        return Verdict(
            name=NAME,
            status=status,
            summary=f"{outcome}; {measure} {change(last.ratios[measure])}",
            details=[
                f"{look.processes} processes: "
                + ", ".join(f"{m} {change(r)}" for m, r in look.ratios.items())
                for look in looks
            ],
            data={"ratios": data, "processes": [look.processes for look in looks]},
        )

    def _entrants(self, process: int, folder: Path) -> dict[int, Binary]:
        return {
            i: self._relink(side, 2 * process + i, folder / f"relinked-{i}.so")
            for i, side in enumerate(self._sides)
        }

    def _sample(self, limit: float, confidence: float) -> Iterator[Look]:
        samples: list[dict[str, list[Samples]]] = [{op: [] for op in OPERATIONS} for _ in range(2)]
        for before, processes in zip((0, *LOOKS), LOOKS, strict=False):
            batch = self._plan.model_copy(update={"processes": processes - before})
            results = self._racer.race(self._entrants, "operations", batch, self._processes)
            self._processes += batch.processes
            for side, own in enumerate(samples):
                for operation in OPERATIONS:
                    own[operation] += results[side][operation]
            times = {
                measure: [[statistics.times(samples[side][op]) for op in ops] for side in (1, 0)]
                for measure, ops in MEASURES.items()
            }
            ratios = {m: statistics.paired_ratio(head, base) for m, (head, base) in times.items()}
            wide = {
                m: statistics.paired_ratio(head, base, confidence)
                for m, (head, base) in times.items()
            }
            yield Look(processes, ratios, [m for m, ratio in wide.items() if ratio.low > limit])


def change(ratio: Ratio) -> str:
    value, low, high = (100 * (each - 1) for each in (ratio.value, ratio.low, ratio.high))
    return f"{value:+z.1f} % ({low:+z.1f} to {high:+z.1f})"
