"""The commands that measure nothing: list, build and doctor."""

from kembench.catalog import Catalog, Plugin
from kembench.cli.common import print_json, require_packages, runnable, selection, unless_left_out
from kembench.cli.parser import MAIN_JOB, Options
from kembench.errors import ToolError
from kembench.host import system
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import NATIVE, TARGETS
from kembench.host.workspace import Workspace
from kembench.report.formats.terminal import Terminal
from kembench.report.tables.table import Table
from kembench.runner.counter import UNITS, try_counter

_OTHER_TARGETS = {name: target for name, target in TARGETS.items() if target is not NATIVE}


def _sets(plugin: Plugin, catalog: Catalog) -> list[str]:
    return [name for name, members in catalog.sets.items() if plugin in members]


def _describe(plugin: Plugin, catalog: Catalog) -> dict[str, object]:
    return {
        "id": plugin.id,
        "scheme": plugin.scheme.name,
        "implementation": plugin.implementation,
        "family": plugin.scheme.family,
        "kind": plugin.scheme.entry.kind,
        "target": plugin.target.name,
        "available": plugin.available,
        "missing_packages": plugin.target.missing_packages,
        "missing_features": plugin.missing_features,
        **{f"{name}_bytes": size for name, size in plugin.scheme.sizes},
        **dict(plugin.claims),
        "rejection": plugin.scheme.entry.rejection,
        "constant_time": plugin.constant_time,
        "symmetric": plugin.symmetric,
        "sets": _sets(plugin, catalog),
    }


def list_plugins(options: Options) -> int:
    catalog = Catalog.load(options.sources, options.target)
    plugins = selection(options, catalog)
    if options.json:
        print_json([_describe(plugin, catalog) for plugin in plugins])
        return unless_left_out(0, options, catalog)
    columns = ["plug-in", "level", "pk", "sk", "ct", "ss or m", "sets", "available"]
    table = Table("Plug-ins, with sizes in bytes", columns, range(1, 6))
    for plugin in plugins:
        level = "unknown" if plugin.claims.level is None else str(plugin.claims.level)
        sizes = map(str, plugin.scheme.lengths.values())
        available = "yes" if plugin.available else f"no: {plugin.why_unavailable}"
        table.add([plugin.id, level, *sizes, ", ".join(_sets(plugin, catalog)), available])
    if options.target is NATIVE and not options.words and not options.sources:
        table.notes.append(f"For other plug-ins, add --target {', '.join(_OTHER_TARGETS)}.")
    Terminal().table(table)
    return unless_left_out(0, options, catalog)


def build(options: Options) -> int:
    # Imported here and below, so that `list` does not wait for them.
    from kembench.build import Binary, Builder, toolchains
    from kembench.build.builder import in_order

    catalog = Catalog.load(options.sources, options.target)
    plugins = runnable(selection(options, catalog), options)
    require_packages(options)
    with Workspace() as workspace, workspace.exclusive():
        chains = toolchains(workspace.children, options.cc, options.cflags, options.target)
        outcomes = in_order(Builder(workspace).build(plugins, chains, []), plugins, chains)

    table = Table("Libraries", ["plug-in", "library"], range(0))
    objects = []
    for label, outcome in outcomes:
        result: dict[str, str | None] = {"id": outcome.plugin.id, "label": label, "library": None}
        if isinstance(outcome, Binary):
            result["library"] = str(outcome.library)
            table.add([label, shown(outcome.library)])
        else:
            result["error"] = outcome.message
            table.add([label, "does not build"])
            say(f"{label} does not build:\n{outcome.message}")
        objects.append(result)
    if options.json:
        print_json(objects)
    else:
        Terminal().table(table)
    status = 0 if all(result["library"] for result in objects) else 2
    return unless_left_out(status, options, catalog)


def _counters(workspace: Workspace) -> dict[str, str]:
    from kembench.build import Builder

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


def doctor(options: Options) -> int:
    from kembench.workflows.provenance import this_machine, tool_versions

    packages = system.packages_for(MAIN_JOB)
    absent = system.missing(packages)
    plugins = Catalog.load().plugins.values()
    unavailable = {plugin.id: plugin.why_unavailable for plugin in plugins if not plugin.available}
    with Workspace(quiet=True) as workspace:
        machine, tools, counters = this_machine(), tool_versions(workspace), _counters(workspace)
    if options.json:
        print_json(
            {
                "machine": machine.model_dump(),
                "tools": tools,
                "counters": counters,
                "missing_packages": [package.name for package in absent],
                "unavailable": unavailable,
                "targets": {name: t.missing_packages for name, t in _OTHER_TARGETS.items()},
            }
        )
        return 2 if absent else 0

    table = Table("This machine", ["", ""], range(0))
    table.add(["CPU", f"{machine.cpu}, {machine.cores} cores{', virtual' * machine.virtual}"])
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
    for name, target in _OTHER_TARGETS.items():
        state = target.why_unavailable if target.missing_packages else "installed"
        table.add([name, f"{target.title}: {state}"], "other targets, all optional")
    if absent:
        table.notes.append(f"On Debian: apt-get install {' '.join(p.name for p in absent)}")
    Terminal().table(table)
    return 2 if absent else 0


COMMANDS = {"list": list_plugins, "build": build, "doctor": doctor}
