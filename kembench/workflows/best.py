"""`bench --best`: choose the fastest correct build of each plug-in, and race the winners afresh.

The least of several noisy times is too low, so no time of the choosing becomes a figure.
"""

import shlex
import shutil
from collections.abc import Sequence

from kembench.build import Binary, Builder, BuildFailure, Toolchain, toolchains
from kembench.build.toolchain import DEFAULT_COMPILER
from kembench.catalog import Plugin
from kembench.host.children import Children
from kembench.host.workspace import Workspace
from kembench.records import Run
from kembench.records.choice import Choice, TriedBuild
from kembench.records.verdict import Status, Verdict, overall
from kembench.stages.bench import trial
from kembench.stages.ct.matrix import installed_compilers
from kembench.stages.kat.stage import KatStage
from kembench.stages.registry import STAGES
from kembench.workflows import pipeline
from kembench.workflows.order import Order

SUPERCOP_FLAGS = tuple(f"-march=native {level}" for level in ("-O3", "-Os", "-O2", "-O1"))
FINAL_STAGES = ("kat", "ct", "bench")


def candidates(order: Order, children: Children) -> list[Toolchain]:
    """What --cc or --cflags does not give comes from SUPERCOP's list.

    The usual flags come first, since some code does not compile with -march=native.
    """
    clangs = [name for name in installed_compilers() if name.startswith("clang")]
    compilers = order.compilers or [DEFAULT_COMPILER, *clangs[:1]]
    if order.flag_sets:
        return toolchains(children, compilers, order.flag_sets)
    return toolchains(children, compilers[:1]) + toolchains(children, compilers, SUPERCOP_FLAGS)


def choose(order: Order, plugins: Sequence[Plugin], workspace: Workspace) -> list[Choice]:
    """One for each plug-in, whichever others are chosen for. It times, so it needs a quiet CPU."""
    chains = candidates(order, workspace.children)
    programs = Builder(workspace).build([], [], trial.PROGRAMS).programs
    timer = trial.Trial(workspace, programs)

    def choose_one(plugin: Plugin) -> Choice:
        with workspace.silenced():
            return _choose(order, plugin, chains, timer, workspace)

    return workspace.in_turn("Choosing the best builds", choose_one, plugins)


def _choose(
    order: Order,
    plugin: Plugin,
    chains: Sequence[Toolchain],
    timer: trial.Trial,
    workspace: Workspace,
) -> Choice:
    if plugin.library:
        return _choice(plugin, chains[0], [])
    outcomes = Builder(workspace).build([plugin], chains, [], kernels=False).outcomes
    builds = [outcomes[plugin, chain] for chain in chains]
    binaries = {i: build for i, build in enumerate(builds) if isinstance(build, Binary)}
    times, faults = timer.run(binaries)
    tried = [TriedBuild(label=chain.label) for chain in chains]
    for i, build in enumerate(builds):
        if isinstance(build, BuildFailure):
            tried[i].problem = "it does not build"
        elif i in faults:
            tried[i].problem = f"in the race: {faults[i]}"
        else:
            tried[i].round_trip = round(times[i], 1)

    unchecked = []
    by_speed = sorted(times, key=times.__getitem__)
    for i in by_speed:
        verdicts = _kat(order, plugin, chains[i], workspace)
        if (status := overall(verdicts)) in (Status.PASS, Status.UNCHANGED):
            return _choice(plugin, chains[i], tried)
        why = next((verdict for verdict in verdicts if verdict.status is status), verdicts[0])
        tried[i].problem = f"kat: {status}: {why.name}: {why.summary}"
        if status is not Status.FAIL:
            unchecked.append(i)
    # With no build that passes, the final run shows the finding, or that nothing was checked.
    last_resort = next(iter([*unchecked, *by_speed, *binaries]), 0)
    return _choice(plugin, chains[last_resort], tried)


def _kat(order: Order, plugin: Plugin, chain: Toolchain, workspace: Workspace) -> list[Verdict]:
    stage = KatStage(order.selection.catalog, order.request)
    job = pipeline.Job([stage], [plugin], [chain], order.request, insisted=[plugin.id])
    built = pipeline.build(workspace, job)
    pipeline.run_stages(built)
    return [verdict for verdicts in built.entries[0].verdicts.values() for verdict in verdicts]


def _choice(plugin: Plugin, chain: Toolchain, tried: list[TriedBuild]) -> Choice:
    compiler = chain.compiler if shutil.which(chain.compiler) == chain.path else chain.path
    flags = shlex.join(chain.extra_flags)
    return Choice(plugin=plugin.id, compiler=compiler, flags=flags, tried=tried)


def final_job(
    order: Order, plugins: Sequence[Plugin], choices: Sequence[Choice], workspace: Workspace
) -> pipeline.Job:
    settings = {choice.plugin: (choice.compiler, choice.flags) for choice in choices}
    chains = {
        setting: Toolchain.find(workspace.children, *setting)
        for setting in dict.fromkeys(settings.values())
    }
    stages = [STAGES[name](order.selection.catalog, order.request) for name in FINAL_STAGES]
    first = next(iter(chains.values()))  # builds what a prebuilt library is compared with
    chosen = {
        plugin: first if plugin.library else chains[settings[plugin.id]] for plugin in plugins
    }
    return pipeline.Job(stages, plugins, list(chains.values()), order.request, chosen=chosen)


def race(
    order: Order, plugins: Sequence[Plugin], choices: Sequence[Choice], workspace: Workspace
) -> Run:
    """The winners, each with `kat` and `ct` on the very binary that is timed."""
    built = pipeline.build(workspace, final_job(order, plugins, choices, workspace))
    tried = {choice.plugin: choice.tried for choice in choices}
    for entry in built.entries:
        entry.tried = tried[entry.id]
    return pipeline.run(built, order.command_line)
