"""The work of `profile`: the pass before a race with more samples, and a short race for times."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from kembench.build import Binary
from kembench.catalog import Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.records.measurements import Race
from kembench.records.statistics import LEAST_PROCESSES
from kembench.records.verdict import Verdict
from kembench.runner.counter import choose_counter
from kembench.stages.bench.paired import BenchResult, plan
from kembench.stages.bench.profile import Profile, profile
from kembench.stages.bench.race import FailureInRace, RaceRunner, SamplesByPlugin
from kembench.stages.protocol import Context, Needs, StageResult

_MILLISECONDS = 1000
_WANTED_SAMPLES = 9000  # a third for each operation; a free core gives 10,300 a second
_RACE_SHARE = 1 / 10  # of the time that `bench` allows a plug-in


def _sampled(workspace: Workspace, program: Path, binary: Binary) -> Profile:
    """On a busy core the samples are as good, but fewer, so the pass is repeated for longer."""
    longest = int(250 * workspace.deadline)  # a quarter of it, in milliseconds
    found = profile(workspace, program, binary, milliseconds=min(_MILLISECONDS, longest))
    assert found.footprint.profile is not None
    count = sum(each.samples for each in found.footprint.profile.operations.values())
    longer = min(_MILLISECONDS * _WANTED_SAMPLES // max(count, 1), longest)
    if count >= 0.75 * _WANTED_SAMPLES or longer <= _MILLISECONDS:
        return found
    return profile(workspace, program, binary, milliseconds=longer)


class ProfileStage:
    name = "bench"  # its problems are those that `bench` would meet

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        return Needs(["calibrate", "profile", "bench"])

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        workspace, programs = context.workspace, context.built.programs
        result, profiles = BenchResult(), dict[int, Profile]()

        def sample(place: int) -> None:
            try:
                profiles[place] = _sampled(workspace, programs["profile"], binaries[place])
            except (PluginFault, ToolError) as error:
                result.blame(place, "profile", error)

        workspace.in_turn("Sampling", sample, list(binaries))
        if result.problems:
            return StageResult(result.problems)

        counter = choose_counter(workspace, programs["calibrate"])
        runner = RaceRunner(workspace, programs["bench"], counter.name)
        trips = [each.round_trip_seconds for each in profiles.values()]
        schedule = plan([trip / _RACE_SHARE for trip in trips], LEAST_PROCESSES)
        samples: SamplesByPlugin = {}
        with workspace.children.new_folder() as folder:
            try:
                for process in range(schedule.processes):
                    runner.run_process(
                        binaries, "operations", schedule, process, Path(folder), samples, sum(trips)
                    )
            except FailureInRace as failure:
                result.blame(failure.plugin, "timing of operations", failure.cause)
                return StageResult(result.problems)
        result.sum_up(samples, {}, {place: each.footprint for place, each in profiles.items()})
        race = Race(counter=counter, schedule=schedule, kernel_schedule=None)
        return StageResult(measurements=result.measurements, race=race)

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        return None
