"""Writing plug-ins into a SUPERCOP tree, with their checksums."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.build import Builder, toolchains
from kembench.catalog import Plugin
from kembench.catalog.importers.names import implementation_name, plain
from kembench.catalog.importers.supercop import CHECKSUMS
from kembench.errors import InputError
from kembench.host import system
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.outputs import require_free, write_new_folder
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.workspace import Workspace
from kembench.records.verdict import Status
from kembench.stages.kat.comparisons import PROGRAMS, Comparisons
from kembench.workflows.supercop_folder import global_names, require_exportable, supercop_files


@dataclass(frozen=True)
class Exported:
    plugin: Plugin
    folder: Path
    checksums: Mapping[str, str]


def export(plugins: Sequence[Plugin], tree: Path) -> Iterator[Exported]:
    """A plug-in that fails `kat` is left out, as a checksum would make its answer look known."""
    places = {plugin: _place(tree, plugin) for plugin in plugins}
    for plugin, place in places.items():
        require_exportable(plugin)
        require_free(place)
    system.require(system.packages_for("export"))

    with Workspace(secrets.randbits(32)) as workspace, workspace.exclusive():
        builder, (toolchain,) = Builder(workspace), toolchains(workspace.children)
        built = builder.build(plugins, [toolchain], PROGRAMS)
        comparisons = Comparisons(workspace, built.programs)
        for plugin, place in places.items():
            binary = built.binary(plugin, toolchain)
            if failed := [v for v in comparisons.run(binary, []) if v.status is Status.FAIL]:
                say(f"{plugin.id} is not exported: {failed[0].name}: {failed[0].summary}")
                continue
            checksums = comparisons.checksums(binary)
            link = builder.graph.steps[str(binary.library.relative_to(workspace.root))]
            names = global_names(workspace.root / name for name in link.inputs)
            _store_checksums(place.parent, checksums)
            write_new_folder(place, supercop_files(plugin, names))
            yield Exported(plugin, place, checksums)


def _place(tree: Path, plugin: Plugin) -> Path:
    name = implementation_name([plugin.implementation]).replace("+", "plus")
    return tree / "crypto_kem" / plain(plugin.scheme.name) / name


def _store_checksums(primitive: Path, checksums: Mapping[str, str]) -> None:
    files = {primitive / CHECKSUMS[name]: value for name, value in checksums.items()}
    for file, value in files.items():
        if file.exists() and read_text(file, MIB).strip() != value:
            raise InputError(f"{shown(file)} holds another checksum, and is left as it is")
    for file, value in files.items():
        write_atomically(file, f"{value}\n")
