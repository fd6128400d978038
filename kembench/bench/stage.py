"""The `bench` stage: profile each plug-in, race those that work, and sum up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kembench.bench import instructions, permutations, statistics
from kembench.bench.profile import Profile, profile
from kembench.bench.race import Disqualified, Racer, Results
from kembench.build import Binary
from kembench.counter import choose_counter
from kembench.errors import PluginFault, ToolError
from kembench.measurements import OPERATIONS, Footprint, Measurements, Race, Schedule, Timing
from kembench.verdict import Verdict
from kembench.workspace import Workspace

PROGRAMS = ("calibrate", "profile", "bench")

# Much of the variance lies between processes, so the time goes into many short ones.
FULL_SCHEDULE = Schedule(processes=100, rounds=20, block=5)
LEAST_PROCESSES = 8
SECONDS_PER_ENTRANT = 4.0  # slower plug-ins get fewer samples, not a long wait
KERNEL_SCHEDULE = Schedule(processes=10, rounds=6, block=5)


@dataclass
class Outcome:
    """Entrants are numbered as they were given. Each has measurements or problems, or both."""

    race: Race | None = None
    measurements: dict[int, Measurements] = field(default_factory=dict)
    problems: dict[int, list[Verdict]] = field(default_factory=dict)

    def blame(self, entrant: int, name: str, error: PluginFault | ToolError) -> None:
        self.problems.setdefault(entrant, []).append(Verdict.of_error(name, error))

    def sum_up(
        self, operations: Results, inner: Results, footprints: Mapping[int, Footprint]
    ) -> None:
        for i in operations:
            timings = _timings(operations, i)
            ratio = None
            if 0 in operations:
                own, baseline = (
                    [statistics.times(operations[each][op]) for op in OPERATIONS] for each in (i, 0)
                )
                ratio = statistics.paired_ratio(own, baseline)
            self.measurements[i] = Measurements(
                round_trip=round(sum(timings[op].median for op in OPERATIONS), 1),
                ratio=ratio,
                operations=timings,
                kernels=_timings(inner, i),
                footprint=footprints[i],
            )


def plan(round_trip_seconds: Sequence[float], processes: int | None) -> Schedule:
    """Gives up rounds first, then processes unless their number is given, and last the block."""
    full = FULL_SCHEDULE
    trips = int(SECONDS_PER_ENTRANT * len(round_trip_seconds) / sum(round_trip_seconds))
    blocks = trips // (full.block + 1)
    rounds = min(max(blocks // full.processes, 2), full.rounds)
    affordable = min(max(blocks // rounds, LEAST_PROCESSES), full.processes)
    block = min(max(trips // (affordable * rounds) - 1, 1), full.block)
    return Schedule(processes=processes or affordable, rounds=rounds, block=block)


class BenchStage:
    def __init__(self, workspace: Workspace, programs: Mapping[str, Path]) -> None:
        self._workspace, self._programs = workspace, programs
        self._counter = choose_counter(workspace, programs["calibrate"])
        self._racer = Racer(workspace, programs["bench"], self._counter.name)

    def run(
        self,
        entrants: Mapping[int, Binary],
        processes: int | None,
        most: int | None = None,
        *,
        kernels: bool,
    ) -> Outcome:
        """Entrant 0 is the baseline. If it cannot be timed, no other takes its place."""
        outcome = Outcome()
        profiles = self._profiles(entrants, outcome)
        if not profiles:
            return outcome
        schedule = plan([each.round_trip_seconds for each in profiles.values()], processes)
        if most and not processes:
            schedule.processes = min(schedule.processes, most)
        operations = self._race({i: entrants[i] for i in profiles}, "operations", schedule, outcome)
        offering = {i: entrants[i] for i in operations if kernels and entrants[i].kernel_library}
        inner = self._race(offering, "kernels", KERNEL_SCHEDULE, outcome)

        outcome.sum_up(operations, inner, {i: each.footprint for i, each in profiles.items()})
        for i, measured in outcome.measurements.items() if inner else ():
            measured.permutations = permutations.of_scheme(entrants[i].plugin.scheme)
        kernel_schedule = KERNEL_SCHEDULE if inner else None
        outcome.race = Race(
            counter=self._counter, schedule=schedule, kernel_schedule=kernel_schedule
        )
        return outcome

    def _profiles(self, entrants: Mapping[int, Binary], outcome: Outcome) -> dict[int, Profile]:
        profiles = {}

        def measure(i: int) -> None:
            try:
                profiles[i] = profile(self._workspace, self._programs["profile"], entrants[i])
            except (PluginFault, ToolError) as error:
                outcome.blame(i, "bench", error)

        self._workspace.in_turn("Measuring stack and hashing", measure, list(entrants))

        def count(i: int) -> None:
            program, own = self._programs.get(instructions.PROGRAM), profiles[i]
            own.footprint.instructions = instructions.count(
                self._workspace, program, entrants[i], own
            )

        self._workspace.in_parallel("Counting instructions", count, list(profiles))
        return profiles

    def _race(
        self, entrants: dict[int, Binary], subject: str, schedule: Schedule, outcome: Outcome
    ) -> Results:
        """Starts again without an entrant that misbehaves."""
        while entrants:
            try:
                results = self._racer.race(lambda *_: entrants, subject, schedule)
                return {i: results.get(i, {}) for i in entrants}
            except Disqualified as out:
                outcome.blame(out.entrant, f"timing of {subject}", out.cause)
                del entrants[out.entrant]
        return {}


def _timings(results: Results, entrant: int) -> dict[str, Timing]:
    baseline = results.get(0, {})
    return {
        name: statistics.timing(samples, baseline.get(name))
        for name, samples in results.get(entrant, {}).items()
    }
