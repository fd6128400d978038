"""The command `regress`: build both revisions, and compare what differs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kembench.build import Binary, Builder, BuildFailure, Toolchain
from kembench.build.macros import MacroScan
from kembench.catalog import Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.progress import say
from kembench.host.workspace import Workspace
from kembench.records import Run
from kembench.records.request import Request
from kembench.records.run import Regression
from kembench.records.verdict import Status, Verdict
from kembench.runner.counter import choose_counter
from kembench.stages import basis, bench, ct, kat
from kembench.stages.bench import instructions
from kembench.stages.bench.paired import plan
from kembench.stages.bench.profile import profile
from kembench.stages.bench.race import FailureInRace, RaceRunner
from kembench.workflows import provenance
from kembench.workflows.regress import gates, sameness, speed
from kembench.workflows.regress.trees import Trees

STAGE = "regress"


@dataclass(frozen=True)
class Limits:
    time: float  # in percent
    stack: float


def _identical(what: str) -> list[Verdict]:
    return [Verdict(name="identical", status=Status.UNCHANGED, summary=f"skipped: {what}")]


def _unbuilt(side: str, failure: BuildFailure) -> list[Verdict]:
    summary, details = f"the {side} does not build", failure.message.splitlines()
    return [Verdict(name="build", status=Status.NOT_CHECKED, summary=summary, details=details)]


def _not_compared(why: str) -> list[Verdict]:
    return [Verdict(name="build", status=Status.NOT_CHECKED, summary=why)]


def _answers_differ(base: Plugin, head: Plugin) -> bool:
    return basis.expected_answers(base) != basis.expected_answers(head)


class _Comparer:
    def __init__(
        self, workspace: Workspace, plugins: Sequence[Plugin], toolchain: Toolchain, limits: Limits
    ) -> None:
        self._workspace, self._limits = workspace, limits
        self._builder = Builder(workspace)
        programs = [*kat.PROGRAMS, *ct.PROGRAMS, *bench.PROGRAMS, *instructions.programs()]
        needed = [*plugins, *ct.control_plugins().values()]
        self.built = self._builder.build(needed, [toolchain], programs)
        self._programs = self.built.programs
        self._kat = kat.Comparisons(workspace, self._programs)
        self._ct = ct.ConstantTimeChecks(workspace, self.built, toolchain)
        self.counter = choose_counter(workspace, self._programs["calibrate"])
        self._runner = RaceRunner(workspace, self._programs["bench"], self.counter.name)

    def compare(self, base: Binary, head: Binary, plugins: int) -> list[Verdict]:
        gates_of: dict[str, Callable[[], list[Verdict]]] = {
            "kat": lambda: [self._answers(base, head)],
            "ct": lambda: [self._leaks(base, head)],
            "bench": lambda: self._resources(base, head, plugins),
        }
        verdicts = []
        for stage, gate in gates_of.items():
            try:
                verdicts += gate() if stage not in head.plugin.entry.left_out_of else []
            except (PluginFault, ToolError) as error:
                verdicts.append(Verdict.of_error(stage, error))
        return verdicts

    def stored_answers(self, head: Binary) -> list[Verdict]:
        """For code that is the same on both sides."""
        if "kat" in head.plugin.entry.left_out_of:
            return _identical("the loaded code and data are identical")
        return [gates.answers(self._kat.stored_answers(head), None, new_answers=False)]

    def _answers(self, base: Binary, head: Binary) -> Verdict:
        known = self._kat.stored_answers(head)
        difference = self._kat.difference(head, base)
        return gates.answers(known, difference, new_answers=gates.has_new_answers(base, head))

    def _leaks(self, base: Binary, head: Binary) -> Verdict:
        ours = self._ct.taint([head])
        found = any(verdict.data.get("findings") for verdict in ours)
        return gates.leaks(ours, self._ct.taint([base]) if found else None)

    def _resources(self, base: Binary, head: Binary, plugins: int) -> list[Verdict]:
        after = profile(self._workspace, self._programs["profile"], head)
        try:
            before = profile(self._workspace, self._programs["profile"], base)
        except PluginFault as fault:
            raise ToolError(f"the base does not work: {fault}") from None
        counter = self._programs.get(instructions.PROGRAM)
        counts = self._workspace.in_parallel(
            "Counting instructions",
            lambda side: instructions.count(self._workspace, counter, *side),
            [(base, before), (head, after)],
        )
        schedule = plan([before.round_trip_seconds, after.round_trip_seconds], None)
        gate = speed.SpeedGate(
            self._workspace, self._runner, self._builder.relink, base, head, schedule
        )
        try:
            timed = gate.verdict(self._limits.time, plugins)
        except FailureInRace as out:
            cause = out.cause if out.plugin else ToolError(f"the base does not work: {out.cause}")
            timed = Verdict.of_error(speed.NAME, cause)
        stack = gates.stack(before.footprint, after.footprint, self._limits.stack)
        return [timed, stack, gates.instructions(*counts)]


def regress(
    workspace: Workspace,
    trees: Trees,
    plugins: Sequence[Plugin],
    toolchain: Toolchain,
    limits: Limits,
    command: Sequence[str],
    request: Request,
    removed: Sequence[str],
    peers: int,
) -> Run:
    """`plugins` are the head's. `peers` is how many are compared in all shards together."""
    scan = MacroScan()
    pairs = {p.id: (trees.base.plugins[p.id], p) for p in plugins if p.id in trees.base.plugins}
    changed = {
        id: (replace(base, kernels=None), replace(head, kernels=None))
        for id, (base, head) in pairs.items()
        if base.origin == head.origin
        or sameness.source_key(base, scan) != sameness.source_key(head, scan)
        or _answers_differ(base, head)
    }
    entries = {id: provenance.describe(head, toolchain, id) for id, (_, head) in pairs.items()}
    verdicts = {id: _identical("the sources are identical") for id in pairs}
    if changed:
        sides = [plugin for pair in changed.values() for plugin in pair]
        comparer = _Comparer(workspace, sides, toolchain, limits)
    for number, (id, pair) in enumerate(changed.items(), 1):
        base, head = (comparer.built.outcomes[plugin, toolchain] for plugin in pair)
        if isinstance(head, BuildFailure):
            verdicts[id] = _unbuilt("head", head)
            continue
        entries[id] = provenance.new_entry(head, id)
        if isinstance(base, BuildFailure):
            verdicts[id] = _unbuilt("base", base)
        elif why := sameness.why_not_the_base(trees, base, head):
            verdicts[id] = _not_compared(why)
        elif sameness.loaded_key(base) != sameness.loaded_key(head):
            say(f"Comparing {id} ({number} of {len(changed)})")
            with workspace.silenced():
                verdicts[id] = comparer.compare(base, head, peers)
        elif trees.is_borrowed(base.plugin):  # it would be the head against itself
            del entries[id]
        elif why := sameness.why_sameness_says_nothing(trees, base):
            verdicts[id] = _not_compared(why)
        elif _answers_differ(base.plugin, head.plugin):
            verdicts[id] = comparer.stored_answers(head)
        else:
            verdicts[id] = _identical("the loaded code and data are identical")

    for id, entry in entries.items():
        entry.verdicts = {STAGE: verdicts[id]}
    regression = Regression(
        base=trees.commit,
        head=provenance.commit_of(trees.repository),
        threshold=limits.time,
        stack_threshold=limits.stack,
        added=[plugin.id for plugin in plugins if plugin.id not in entries],
        removed=list(removed),
    )
    return provenance.new_run(workspace, command, request, list(entries.values()), regression)
