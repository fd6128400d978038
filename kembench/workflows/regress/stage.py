"""The stage that compares each build of the head with the base's."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kembench.build import Binary, BuildFailure
from kembench.catalog import Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.progress import say
from kembench.records import regression
from kembench.records.verdict import Status, Verdict
from kembench.runner.counter import choose_counter
from kembench.stages.bench import instructions
from kembench.stages.bench.paired import PairedRace, plan
from kembench.stages.bench.profile import profile
from kembench.stages.bench.race import FailureInRace, RaceRunner
from kembench.stages.ct import checks
from kembench.stages.kat import comparisons
from kembench.stages.protocol import Context, Needs, StageResult
from kembench.workflows.regress import gates, sameness
from kembench.workflows.regress.speed import SpeedGate
from kembench.workflows.regress.trees import Trees

_SAME_CODE = "the loaded code and data are identical"


@dataclass(frozen=True)
class Limits:
    time: float  # in percent
    stack: float
    plugins: int  # that are compared in all shards together, and share the risk of a false alarm


def identical(what: str) -> list[Verdict]:
    summary = f"skipped: {what}"
    return [Verdict(name=regression.IDENTICAL, status=Status.UNCHANGED, summary=summary)]


def not_compared(why: str, details: Sequence[str] = ()) -> list[Verdict]:
    return [Verdict(name="build", status=Status.NOT_CHECKED, summary=why, details=list(details))]


class RegressStage:
    """A plug-in that turns out to be new gets no verdicts."""

    name = regression.STAGE

    def __init__(self, trees: Trees, limits: Limits) -> None:
        self._trees, self._limits = trees, limits

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        programs = [*comparisons.PROGRAMS, *checks.PROGRAMS, *PairedRace.programs()]
        bases = [self._trees.base.plugins[plugin.id] for plugin in plugins]
        return Needs(programs, [*bases, *checks.control_plugins().values()])

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        result, gate = StageResult(), _Gates(context, self._limits)
        for number, (place, head) in enumerate(binaries.items(), 1):
            plugin = self._trees.base.plugins[head.plugin.id]
            base = context.built.outcomes[plugin, context.toolchain]
            if isinstance(base, BuildFailure):
                verdicts = not_compared("the base does not build", base.message.splitlines())
            elif why := sameness.why_not_the_base(self._trees, base, head):
                verdicts = not_compared(why)
            elif sameness.loaded_key(base) != sameness.loaded_key(head):
                say(f"Comparing {plugin.id} ({number} of {len(binaries)})")
                with context.workspace.silenced():
                    verdicts = gate.compare(base, head)
            elif self._trees.is_borrowed(plugin):  # it would be the head against itself
                continue
            elif why := sameness.why_sameness_says_nothing(self._trees, base):
                verdicts = not_compared(why)
            elif sameness.answers_differ(plugin, head.plugin):
                verdicts = gate.stored_answers(head)
            else:
                verdicts = identical(_SAME_CODE)
            result.verdicts[place] = verdicts
        return result

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        return None


class _Gates:
    """Takes the measurements that gates.py and speed.py judge."""

    def __init__(self, context: Context, limits: Limits) -> None:
        self._context, self._limits = context, limits
        self._workspace, self._programs = context.workspace, context.built.programs
        self._kat = comparisons.Comparisons(self._workspace, self._programs)
        self._ct = checks.ConstantTimeChecks(context)

    def compare(self, base: Binary, head: Binary) -> list[Verdict]:
        gates_of: dict[str, Callable[[Binary, Binary], list[Verdict]]] = {
            "kat": self._answers,
            "ct": self._leaks,
            "bench": self._resources,
        }
        verdicts = []
        for stage, gate in gates_of.items():
            if stage in head.plugin.entry.left_out_of:
                continue
            try:
                verdicts += gate(base, head)
            except (PluginFault, ToolError) as error:
                verdicts.append(Verdict.of_error(stage, error))
        return verdicts

    def stored_answers(self, head: Binary) -> list[Verdict]:
        """For code that is the same on both sides."""
        if "kat" in head.plugin.entry.left_out_of:
            return identical(_SAME_CODE)
        return [gates.answers(self._kat.stored_answers(head), None, new_answers=False)]

    def _answers(self, base: Binary, head: Binary) -> list[Verdict]:
        known = self._kat.stored_answers(head)
        difference = self._kat.difference(head, base)
        return [gates.answers(known, difference, new_answers=gates.has_new_answers(base, head))]

    def _leaks(self, base: Binary, head: Binary) -> list[Verdict]:
        (in_head,) = self._ct.leaks([head])
        in_base = self._ct.leaks([base])[0] if gates.findings(in_head) else None
        return [gates.leaks(in_head, in_base)]

    @functools.cached_property
    def _runner(self) -> RaceRunner:
        counter = choose_counter(self._workspace, self._programs["calibrate"])
        return RaceRunner(self._workspace, self._programs["bench"], counter.name)

    def _resources(self, base: Binary, head: Binary) -> list[Verdict]:
        after = profile(self._workspace, self._programs["profile"], head)
        try:
            before = profile(self._workspace, self._programs["profile"], base)
        except PluginFault as fault:
            raise ToolError(f"the base does not work: {fault}") from None
        counts = self._workspace.in_parallel(
            "Counting instructions",
            lambda side: instructions.count(self._workspace, self._programs, *side),
            [(base, before), (head, after)],
        )
        schedule = plan([before.round_trip_seconds, after.round_trip_seconds], None)
        relink = self._context.builder.relink
        speed = SpeedGate(self._workspace, self._runner, relink, base, head, schedule)
        try:
            timed = speed.verdict(self._limits.time, self._limits.plugins)
        except FailureInRace as out:
            cause = out.cause if out.plugin else ToolError(f"the base does not work: {out.cause}")
            timed = Verdict.of_error(regression.SPEED, cause)
        stack = gates.stack(before.footprint, after.footprint, self._limits.stack)
        return [timed, stack, gates.instructions(*counts)]
