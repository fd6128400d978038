"""The paired race: profile each plug-in, race those that work, and sum up."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host import machine
from kembench.host.workspace import Workspace
from kembench.records import statistics
from kembench.records.measurements import (
    OPERATIONS,
    Footprint,
    Measurements,
    Race,
    Schedule,
    Timing,
)
from kembench.records.statistics import BLOCKS, LEAST_PROCESSES
from kembench.records.verdict import Verdict
from kembench.runner.counter import choose_counter
from kembench.stages.bench import instructions, permutations
from kembench.stages.bench.count_cache import CountCache
from kembench.stages.bench.profile import Profile, profile
from kembench.stages.bench.race import (
    BLOCK_SECONDS,
    PREPARED,
    FailureInRace,
    RaceRunner,
    SamplesByPlugin,
    in_blocks,
)

# Much of the variance lies between processes, so the time goes into many short ones.
FULL_SCHEDULE = Schedule(processes=100, rounds=20, block=5)
SECONDS_PER_PLUGIN = 4.0  # slower plug-ins get fewer samples, not a long wait
KERNEL_SCHEDULE = Schedule(processes=BLOCKS, rounds=6, block=5)  # one process after each block

# While its figures are unsettled, a race runs its schedule again, within these limits.
WIDEST_SETTLED = 1.02  # an interval's upper end over its lower
MOST_PASSES = 4
LATEST_PASS_SECONDS = 12.0


@dataclass
class BenchResult:
    """Plug-ins are numbered as they were given. Each has measurements or problems, or both."""

    race: Race | None = None
    measurements: dict[int, Measurements] = field(default_factory=dict)
    problems: dict[int, list[Verdict]] = field(default_factory=dict)

    def blame(self, plugin: int, name: str, error: PluginFault | ToolError) -> None:
        self.problems.setdefault(plugin, []).append(Verdict.of_error(name, error))

    def sum_up(
        self,
        operations: SamplesByPlugin,
        kernels: SamplesByPlugin,
        footprints: Mapping[int, Footprint],
        drift: float = statistics.DRIFT,
    ) -> None:
        for i in operations:
            timings = _timings(operations, i, drift)
            ratio = None
            if 0 in operations:
                subject = statistics.round_trip_times(operations[i])
                baseline = statistics.round_trip_times(operations[0])
                ratio = statistics.paired_ratio(subject, baseline, drift=drift)
            self.measurements[i] = Measurements(
                round_trip=round(sum(timings[op].median for op in OPERATIONS), 1),
                ratio=ratio,
                operations={op: timings[op] for op in OPERATIONS},
                prepared={
                    name.removeprefix(PREPARED): timing
                    for name, timing in timings.items()
                    if name.startswith(PREPARED)
                },
                kernels=_timings(kernels, i, drift),
                footprint=footprints[i],
            )


def plan(round_trip_seconds: Sequence[float], processes: int | None) -> Schedule:
    """Gives up rounds first, then processes unless their number is given, and last the block."""
    full = FULL_SCHEDULE
    trips = int(SECONDS_PER_PLUGIN * len(round_trip_seconds) / sum(round_trip_seconds))
    blocks = trips // (full.block + 1)
    rounds = min(max(blocks // full.processes, 2), full.rounds)
    affordable = min(max(blocks // rounds, LEAST_PROCESSES), full.processes)
    block = min(max(trips // (affordable * rounds) - 1, 1), full.block)
    return Schedule(processes=processes or affordable, rounds=rounds, block=block)


def is_settled(operations: SamplesByPlugin) -> bool:
    """Whether every ratio to the baseline has a narrow interval, from a mostly undisturbed core."""
    if 0 not in operations:
        return True
    baseline = statistics.round_trip_times(operations[0])
    for i in operations.keys() - {0}:
        subject = statistics.round_trip_times(operations[i])
        ratios = [statistics.paired_ratio(subject, baseline)]
        ratios += [
            statistics.paired_ratio([a], [b]) for a, b in zip(subject, baseline, strict=True)
        ]
        if any(ratio.high / ratio.low > WIDEST_SETTLED for ratio in ratios):
            return False
        if statistics.is_mostly_disturbed(subject, baseline):
            return False
    return True


@dataclass
class _Series:
    """The processes that time one subject, and the plug-ins that are still in them."""

    subject: str
    schedule: Schedule
    binaries: dict[int, Binary]
    round_trip_seconds: float = 0  # of all plug-ins together
    samples: SamplesByPlugin = field(default_factory=dict)
    processes: int = 0

    def remove(self, plugin: int) -> None:
        self.binaries.pop(plugin, None)
        self.samples.pop(plugin, None)

    def schedule_as_run(self) -> Schedule:
        return self.schedule.model_copy(update={"processes": self.processes})


class PairedRace:
    def __init__(self, workspace: Workspace, programs: Mapping[str, Path]) -> None:
        self._workspace, self._programs = workspace, programs
        self._counter = choose_counter(workspace, programs["calibrate"])
        self._runner = RaceRunner(workspace, programs["bench"], self._counter.name)
        self._counts = CountCache(workspace, programs)

    @staticmethod
    def programs() -> list[str]:
        return ["calibrate", "profile", "bench", *instructions.programs()]

    def run(
        self,
        binaries: Mapping[int, Binary],
        processes: int | None,
        most: int | None = None,
        *,
        kernels: bool,
    ) -> BenchResult:
        """Plug-in 0 is the baseline. If it cannot be timed, no other takes its place.

        `processes` fixes the length of the race; `most` limits each of its passes.
        """
        result = BenchResult()
        profiles = self._profiles(binaries, result)
        if not profiles:
            return result
        schedule = plan([each.round_trip_seconds for each in profiles.values()], processes)
        if most and not processes:
            schedule.processes = min(schedule.processes, most)
        seconds = sum(each.round_trip_seconds for each in profiles.values())
        working = {i: binaries[i] for i in profiles}
        offering = {i: each for i, each in working.items() if kernels and each.kernel_library}
        operation_series = _Series("operations", schedule, working, seconds)
        kernel_series = _Series("kernels", KERNEL_SCHEDULE, offering)
        passes = 1 if processes else MOST_PASSES
        self._race(operation_series, kernel_series, passes, profiles, result)

        footprints = {i: each.footprint for i, each in profiles.items()}
        result.sum_up(operation_series.samples, kernel_series.samples, footprints)
        result.race = Race(
            counter=self._counter, schedule=operation_series.schedule_as_run(), kernel_schedule=None
        )
        if kernel_series.binaries:
            result.race.kernel_schedule = kernel_series.schedule_as_run()
            for i, measured in result.measurements.items():
                measured.permutations = permutations.of_scheme(binaries[i].plugin.scheme)
        return result

    def _profiles(self, binaries: Mapping[int, Binary], result: BenchResult) -> dict[int, Profile]:
        profiles = {}

        def measure(i: int) -> None:
            try:
                profiles[i] = profile(self._workspace, self._programs["profile"], binaries[i])
            except (PluginFault, ToolError) as error:
                result.blame(i, "bench", error)

        self._workspace.in_turn("Measuring stack and hashing", measure, list(binaries))
        return profiles

    def _race(
        self,
        operations: _Series,
        kernels: _Series,
        most_passes: int,
        profiles: Mapping[int, Profile],
        result: BenchResult,
    ) -> None:
        """Kernels and instruction counts go between the blocks, which spreads the race for free."""
        uncounted = [(operations.binaries[i], profiles[i]) for i in profiles]
        at_once = max(machine.cores(), math.ceil(len(uncounted) / (BLOCKS - 1)))
        processes = operations.schedule.processes
        # A lone plug-in has no ratio, and the shortest race is for a quick look.
        pause = BLOCK_SECONDS if len(profiles) > 1 and processes > LEAST_PROCESSES else 0
        start = time.monotonic()
        with self._workspace.children.new_folder() as folder:
            for number in range(most_passes):
                if number > 0:
                    late = time.monotonic() - start > LATEST_PASS_SECONDS
                    if late or is_settled(operations.samples):
                        break
                title = "Timing further, as the samples disagree" if number > 0 else "Timing"
                with self._workspace.phase(title, processes) as advance:
                    for block in in_blocks(range(processes), pause):
                        for _ in block:
                            self._add_process(operations, Path(folder), result)
                            advance()
                        for i in kernels.binaries.keys() - operations.binaries.keys():
                            kernels.remove(i)
                        self._add_process(kernels, Path(folder), result)
                        self._count_instructions(uncounted[:at_once])
                        del uncounted[:at_once]

    def _add_process(self, series: _Series, folder: Path, result: BenchResult) -> None:
        """A plug-in that misbehaves loses its samples, and the process runs again without it."""
        while series.binaries:
            try:
                self._runner.run_process(
                    series.binaries,
                    series.subject,
                    series.schedule,
                    series.processes,
                    folder,
                    series.samples,
                    series.round_trip_seconds,
                )
                break
            except FailureInRace as failure:
                result.blame(failure.plugin, f"timing of {series.subject}", failure.cause)
                series.remove(failure.plugin)
        series.processes += 1

    def _count_instructions(self, plugins: Sequence[tuple[Binary, Profile]]) -> None:
        def count(plugin: tuple[Binary, Profile]) -> None:
            binary, found = plugin
            found.footprint.instructions = self._counts.count(binary, found)

        with self._workspace.silenced():
            self._workspace.in_parallel("Counting instructions", count, plugins)


def _timings(samples: SamplesByPlugin, plugin: int, drift: float) -> dict[str, Timing]:
    baseline = samples.get(0, {})
    return {
        name: statistics.timing(timed, baseline.get(name.removeprefix(PREPARED)), drift)
        for name, timed in samples.get(plugin, {}).items()
    }
