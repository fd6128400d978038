"""The commands `build` and `doctor`."""

from collections.abc import Sequence

import click

from kembench.build import Binary, Builder, toolchains
from kembench.build.builder import in_order
from kembench.catalog import Catalog
from kembench.cli import options
from kembench.cli.common import print_json
from kembench.cli.group import MAIN_JOB
from kembench.errors import ToolError
from kembench.host import system
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import OTHER_TARGETS
from kembench.host.workspace import Workspace
from kembench.report.formats.terminal import Terminal
from kembench.report.tables.table import Table
from kembench.runner.counter import UNITS, try_counter
from kembench.workflows.provenance import this_machine, tool_versions
from kembench.workflows.selection import Selection
from kembench.workflows.variants import explained


@click.command("build")
@options.bundled(
    "selection", Selection, options.selectors, options.sources, options.symmetric, options.target
)
@options.compilers
@options.destination
def build(
    selection: Selection,
    compilers: Sequence[str],
    flag_sets: Sequence[str],
    destination: options.Destination,
) -> int:
    """Build plug-ins, and print where their libraries are.

    \b
    Examples:
      kembench build mlkem768
      kembench build @covering --cc clang-19 --cflags=-Os
    """
    plugins = selection.runnable(selection.plugins())
    system.require(system.packages_for("build", selection.target.name))
    with Workspace() as workspace, workspace.exclusive():
        chains = toolchains(workspace.children, compilers, flag_sets, selection.target)
        outcomes = in_order(Builder(workspace).build(plugins, chains, []), plugins, chains)

    table = Table("Libraries", ["plug-in", "library"], range(0))
    objects = []
    for label, built in outcomes:
        outcome = explained(built)
        result: dict[str, str | None] = {"id": outcome.plugin.id, "label": label, "library": None}
        if isinstance(outcome, Binary):
            result["library"] = str(outcome.library)
            table.add([label, shown(outcome.library)])
        else:
            result["error"] = outcome.message
            table.add([label, "does not build"])
            say(f"{label} does not build:\n{outcome.message}")
        objects.append(result)
    if destination.json:
        print_json(objects)
    else:
        Terminal().table(table)
    status = 0 if all(result["library"] for result in objects) else 2
    return selection.exit_status(status)


def _counters(workspace: Workspace) -> dict[str, str]:
    if system.missing(system.packages_for("build")):
        return dict.fromkeys(UNITS, "unknown, without a compiler and Ninja")
    with workspace.exclusive():
        program = Builder(workspace).build([], [], ["calibrate"]).programs["calibrate"]
        counters = {}
        for name in UNITS:
            try:
                counters[name] = f"works, {try_counter(workspace, program, name):.3g} a second"
            except ToolError as error:
                counters[name] = f"unavailable: {error}"
    return counters


@click.command("doctor")
@options.destination
def doctor(destination: options.Destination) -> int:
    """Show what this machine can measure and check.

    \b
    Example:
      kembench doctor --json
    """
    packages = system.packages_for(MAIN_JOB)
    absent = system.missing(packages)
    plugins = Catalog.load().plugins.values()
    unavailable = {plugin.id: plugin.why_unavailable for plugin in plugins if not plugin.available}
    with Workspace(quiet=True) as workspace:
        machine, tools, counters = this_machine(), tool_versions(workspace), _counters(workspace)
    if destination.json:
        print_json(
            {
                "machine": machine.model_dump(),
                "tools": tools,
                "counters": counters,
                "missing_packages": [package.name for package in absent],
                "unavailable": unavailable,
                "targets": {name: t.missing_packages for name, t in OTHER_TARGETS.items()},
            }
        )
        return 2 if absent else 0

    table = Table("This machine", ["", ""], range(0))
    virtual = ", virtual" if machine.virtual else ""
    table.add(["CPU", f"{machine.cpu}, {machine.cores} cores{virtual}"])
    if machine.core_kind:
        table.add(["timing on", machine.core_kind])
    table.add(["features", " ".join(machine.features) or "none that a plug-in can ask for"])
    table.add(["system", machine.system])
    table.add(["governor", machine.governor or "not visible"])
    table.add(["plug-ins", f"{len(plugins) - len(unavailable)} of {len(plugins)} can run"])
    for name, state in counters.items():
        table.add([UNITS[name], state], "counters; the first that works is used")
    for package in packages:
        state = "MISSING" if package in absent else tools.get(package.program, "installed")
        table.add([package.name, f"{package.purpose}: {state}"], "packages")
    for name, target in OTHER_TARGETS.items():
        state = target.why_unavailable if target.missing_packages else "installed"
        table.add([name, f"{target.title}: {state}"], "other targets, all optional")
    if absent:
        table.notes.append(f"On Debian: apt-get install {' '.join(p.name for p in absent)}")
    Terminal().table(table)
    return 2 if absent else 0
