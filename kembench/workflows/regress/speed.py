"""Whether the head is slower than the base by more than a threshold."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kembench.build import Binary
from kembench.host.workspace import Workspace
from kembench.records import statistics
from kembench.records.evidence import SpeedChange
from kembench.records.measurements import Ratio, Schedule
from kembench.records.regression import MEASURES, ROUND_TRIP, SPEED, change
from kembench.records.verdict import Status, Verdict
from kembench.stages.bench.race import RaceRunner, SamplesByPlugin, in_blocks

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


class SpeedGate:
    """Every process gets both sides in a link order of their own, so layout is in the interval."""

    def __init__(
        self,
        workspace: Workspace,
        runner: RaceRunner,
        relink: Relink,
        base: Binary,
        head: Binary,
        schedule: Schedule,
    ) -> None:
        self._workspace, self._runner, self._relink = workspace, runner, relink
        self._sides, self._schedule = (base, head), schedule
        self._processes = 0

    def verdict(self, threshold: float, plugins: int) -> Verdict:
        limit = 1 + threshold / 100
        confidence = 1 - FALSE_ALARM / (plugins * len(MEASURES) * len(LOOKS))
        # One side of an interval has half of its risk.
        status, looks = decide(lambda: self._sample(limit, 2 * confidence - 1), limit)
        last = looks[-1]
        worst = last.slower[0] if last.slower else max(MEASURES, key=lambda m: last.ratios[m].high)
        measure = ROUND_TRIP if status is Status.PASS else worst
        finding = {
            Status.PASS: f"no operation is slower by more than {threshold:g} %",
            Status.FAIL: f"slower by more than {threshold:g} %, and again in a second sample",
            Status.NOT_CHECKED: f"inconclusive against the threshold of {threshold:g} %",
        }[status]
        return Verdict(
            name=SPEED,
            status=status,
            summary=f"{finding}; {measure} {change(last.ratios[measure])}",
            details=[
                f"{look.processes} processes: "
                + ", ".join(f"{m} {change(r)}" for m, r in look.ratios.items())
                for look in looks
            ],
            evidence=SpeedChange(ratios=last.ratios, processes=[look.processes for look in looks]),
        )

    def _add_process(self, folder: Path, samples: SamplesByPlugin) -> None:
        process = self._processes
        relinked = {
            i: self._relink(side, 2 * process + i, folder / f"relinked-{process}-{i}.so")
            for i, side in enumerate(self._sides)
        }
        self._runner.run_process(relinked, "operations", self._schedule, process, folder, samples)
        self._processes += 1

    def _sample(self, limit: float, confidence: float) -> Iterator[Look]:
        samples: SamplesByPlugin = {}
        for before, processes in zip((0, *LOOKS), LOOKS, strict=False):
            with self._workspace.children.new_folder() as folder:
                for block in in_blocks(range(before, processes)):
                    for _ in block:
                        self._add_process(Path(folder), samples)
            yield look_at(samples, limit, confidence)


def look_at(samples: SamplesByPlugin, limit: float, confidence: float) -> Look:
    """The base is plug-in 0 and the head is 1. `confidence` is that of the widened intervals."""
    ratios, slower = {}, []
    for measure, operations in MEASURES.items():
        base = [statistics.times(samples[0][name]) for name in operations]
        head = [statistics.times(samples[1][name]) for name in operations]
        ratios[measure] = statistics.paired_ratio(head, base)
        if statistics.paired_ratio(head, base, confidence).low > limit:
            slower.append(measure)
    return Look(len(samples[0]["keypair"]), ratios, slower)
