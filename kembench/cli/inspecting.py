"""The command `list`."""

import click

from kembench.catalog import Catalog, Plugin
from kembench.cli import options
from kembench.cli.common import print_json
from kembench.host.targets import NATIVE, OTHER_TARGETS
from kembench.report.formats.terminal import Terminal
from kembench.report.tables.table import Table
from kembench.workflows.selection import Selection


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


@click.command("list")
@options.bundled(
    "selection", Selection, options.selectors, options.sources, options.symmetric, options.target
)
@options.destination
def list_plugins(selection: Selection, destination: options.Destination) -> int:
    """List the plug-ins, with their sizes.

    \b
    Examples:
      kembench list
      kembench list 'nev*' --json
      kembench list --target cortex-m4
    """
    catalog, plugins = selection.catalog, selection.plugins()
    if destination.json:
        print_json([_describe(plugin, catalog) for plugin in plugins])
        return selection.exit_status(0)
    columns = ["plug-in", "level", "pk", "sk", "ct", "ss or m", "sets", "available"]
    table = Table("Plug-ins, with sizes in bytes", columns, range(1, 6))
    for plugin in plugins:
        level = "unknown" if plugin.claims.level is None else str(plugin.claims.level)
        sizes = map(str, plugin.scheme.lengths.values())
        available = "yes" if plugin.available else f"no: {plugin.why_unavailable}"
        table.add([plugin.id, level, *sizes, ", ".join(_sets(plugin, catalog)), available])
    if selection.target is NATIVE and not selection.words and not selection.sources:
        table.notes.append(f"For other plug-ins, add --target {', '.join(OTHER_TARGETS)}.")
    Terminal().table(table)
    return selection.exit_status(0)
