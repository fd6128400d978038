"""One job: build the selection, pass it through the stages, and return the run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from kembench.build import Binary, Builder, BuildFailure, Toolchain
from kembench.build.builder import Built, in_order
from kembench.catalog import Plugin
from kembench.errors import ToolError
from kembench.host.workspace import Workspace
from kembench.records import Entry, Run
from kembench.records.measurements import Race
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.stages import basis
from kembench.stages.protocol import Context, Stage, StageResult
from kembench.workflows import provenance
from kembench.workflows.replay import add_replay
from kembench.workflows.variants import explained


@dataclass(frozen=True)
class Job:
    stages: Sequence[Stage]
    plugins: Sequence[Plugin]
    toolchains: Sequence[Toolchain]
    request: Request
    insisted: Collection[str] = ()  # plug-ins that also get the stages they ask to be left out of
    chosen: Mapping[Plugin, Toolchain] | None = None  # one of the toolchains for each, not all

    def wants(self, plugin: Plugin, stage: Stage) -> bool:
        return stage.name not in plugin.entry.left_out_of or plugin.id in self.insisted


@dataclass(frozen=True)
class BuiltJob:
    job: Job
    context: Context
    outcomes: Sequence[Binary | BuildFailure]
    entries: list[Entry]  # one for each outcome; the stages fill them in

    def has_code_of(self, run: Run) -> bool:
        """Whether that run was about these binaries, answers and waivers."""
        ours, theirs = (
            [(entry.label, entry.loaded_code, entry.basis) for entry in entries]
            for entries in (self.entries, run.entries)
        )
        return ours == theirs


def _build_with(
    builder: Builder, job: Job, plugins: Sequence[Plugin], toolchains: Sequence[Toolchain]
) -> Built:
    needs = [stage.needs(plugins) for stage in job.stages]
    return builder.build(
        [*plugins, *(plugin for each in needs for plugin in each.plugins)],
        toolchains,
        [program for each in needs for program in each.programs],
        kernels=any(each.kernels for each in needs),
    )


def _build_chosen(builder: Builder, job: Job, chosen: Mapping[Plugin, Toolchain]) -> Built:
    built = Built()
    for toolchain in dict.fromkeys([job.toolchains[0], *chosen.values()]):
        plugins = [plugin for plugin in job.plugins if chosen[plugin] == toolchain]
        part = _build_with(builder, job, plugins, [toolchain])
        built.outcomes |= part.outcomes
        built.programs |= part.programs
    return built


def build(workspace: Workspace, job: Job) -> BuiltJob:
    """Builds the plug-ins and all that the stages need, in one go."""
    builder = Builder(workspace)
    if job.chosen:
        built = _build_chosen(builder, job, job.chosen)
    else:
        built = _build_with(builder, job, job.plugins, job.toolchains)
    outcomes = in_order(built, job.plugins, job.toolchains, job.chosen)
    labelled = [(label, explained(outcome)) for label, outcome in outcomes]
    return BuiltJob(
        job,
        Context(workspace, builder, built, job.toolchains[0]),
        [outcome for _, outcome in labelled],
        [provenance.new_entry(outcome, label) for label, outcome in labelled],
    )


def run_stages(built: BuiltJob) -> Race | None:
    """Fills in the entries. Returns how they were timed, if they were."""
    race = None
    for stage in built.job.stages:
        binaries = {
            place: outcome
            for place, outcome in enumerate(built.outcomes)
            if isinstance(outcome, Binary) and built.job.wants(outcome.plugin, stage)
        }
        if not binaries:
            continue
        try:
            result = stage.run(built.context, binaries)
        except ToolError as error:
            result = StageResult(
                {place: [Verdict.of_error(stage.name, error)] for place in binaries}
            )
        race = result.race or race
        for place, binary in binaries.items():
            _enter(built, stage, result, place, binary)
    return race


def _enter(built: BuiltJob, stage: Stage, result: StageResult, place: int, binary: Binary) -> None:
    entry, request = built.entries[place], built.job.request
    if place in result.verdicts:
        entry.verdicts[stage.name] = result.verdicts[place]
    if place in result.partial:
        entry.partial[stage.name] = result.partial[place]
    if place in result.measurements:
        entry.bench = result.measurements[place]
    if request.record:  # there are more answers now
        entry.basis = basis.of_plugin(binary.plugin)
    for verdict in result.verdicts.get(place, []):
        if verdict.status is Status.FAIL and (options := stage.replay_options(verdict)):
            add_replay(verdict, stage.name, options, binary, request, built.context.workspace.seed)


def run(built: BuiltJob, command: Sequence[str]) -> Run:
    """`command` is the command line, which the run keeps for its reader."""
    made = provenance.new_run(built.context.workspace, command, built.job.request, built.entries)
    made.target = built.context.toolchain.target.name
    made.race = run_stages(built)
    return made
