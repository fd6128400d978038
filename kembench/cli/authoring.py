"""The commands that write a folder for the user: new and export."""

import re
import secrets
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kembench.build import Builder, toolchains
from kembench.catalog import Catalog, Plugin, select
from kembench.catalog.importers.names import implementation_name, plain
from kembench.catalog.importers.supercop import CHECKSUMS
from kembench.cli.analyzing import parse_overrides
from kembench.cli.common import print_json, require_packages, runnable
from kembench.cli.parser import Options
from kembench.errors import InputError, suggest
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.workspace import Workspace
from kembench.records.verdict import Status
from kembench.stages import kat
from kembench.workflows import export, new


def _require_free(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{shown(folder)} exists already, and is left as it is")


def _write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """All of it or nothing. An empty folder is filled in place, as a shell may be in it."""
    _require_free(folder)
    partial = folder if folder.exists() else folder.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        for name, text in files.items():
            write_atomically(partial / name, text)
        if partial != folder:
            partial.rename(folder)
    finally:
        if partial != folder:
            shutil.rmtree(partial, ignore_errors=True)


def _parent(catalog: Catalog, like: str) -> list[Plugin]:
    """The plug-ins with sources that `--like` names."""
    named = [p for p in catalog.plugins.values() if like in (p.id, p.scheme.name)]
    if not named:
        hint = suggest(like, catalog.plugins if "/" in like else catalog.schemes)
        raise InputError(f"--like: there is no scheme or plug-in '{like}'.{hint}")
    if not (own := [plugin for plugin in named if plugin.sources and not plugin.entry.like]):
        raise InputError(f"--like: {like} does not list sources of its own in a manifest")
    return own


def _start(name: str, options: Options, catalog: Catalog) -> tuple[new.Files, list[str]]:
    """The files, and the plug-ins to compare first."""
    changes, like = parse_overrides(options.set), (options.like or "").strip().lower()
    if options.family == bool(like) or (options.family and options.kernel):
        raise InputError("new takes either --like SCHEME or --family; --kernel goes with --like")
    if "/" in like or options.kernel:
        original = _parent(catalog, like)[0]
        if changes:
            raise InputError("--set makes a new scheme; it goes with --like SCHEME and no --kernel")
        if (id := f"{original.scheme.name}/{name}") in catalog.plugins:
            raise InputError(f"there is a plug-in {id} already")
        return new.implementation(name, original, options.kernel), [original.id, id]
    if name in catalog.schemes:
        raise InputError(f"there is a scheme {name} already")
    if options.family:
        return new.family(name, changes), [f"{name}/ref"]
    plugins = _parent(catalog, like)
    shown_first = max(plugins, key=lambda plugin: _preference(plugin, catalog))
    ids = [shown_first.id, f"{name}/{shown_first.implementation}"]
    return new.variant(name, shown_first.scheme, changes), ids


def _preference(plugin: Plugin, catalog: Catalog) -> int:
    """Highest for the furthest back end that this machine can run."""
    backend = catalog.backends.get(plugin.implementation)
    return len(backend.chain) if backend and plugin.available else 0


def start(options: Options) -> int:
    if len(options.words) != 1:
        raise InputError("new takes one name, as in: new mine --like kyber768 --set dv=5")
    folder = (options.out or Path()) / options.words[0]
    if not re.fullmatch(r"[a-z0-9][a-z0-9._+-]{0,63}", name := folder.name.lower()):
        raise InputError(f"'{folder.name}' should be up to 64 of a-z, 0-9, '.', '_', '+', '-'")
    _require_free(folder)
    files, ids = _start(name, options, Catalog.load(options.sources))
    _write_folder(folder, files)
    if options.json:
        print_json({"folder": str(folder.resolve()), "files": [*files], "plugins": ids})
    else:
        print(f"Wrote {shown(folder)}: {', '.join(files)}")
        print(f"To check and time it: kembench {shlex.join(['--from', str(folder), *ids])}")
    return 0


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


def write_out(options: Options) -> int:
    if len(options.words) < (1 if options.sources else 2):
        raise InputError("export takes plug-ins and a folder, as in: export ctru768/avx2 out")
    *selectors, tree = options.words
    selected = select(Catalog.load(options.sources), selectors)
    plugins = runnable(selected, replace(options, words=selectors))
    places = {plugin: _place(Path(tree), plugin) for plugin in plugins}
    for plugin, place in places.items():
        export.require_exportable(plugin)
        _require_free(place)
    require_packages(options)

    written = []
    with Workspace(options.seed) as workspace, workspace.exclusive():
        builder, (toolchain,) = Builder(workspace), toolchains(workspace.children)
        built = builder.build(plugins, [toolchain], kat.PROGRAMS)
        stage = kat.Comparisons(workspace, built.programs)
        for plugin, place in places.items():
            binary = built.binary(plugin, toolchain)
            # A checksum would make a wrong answer look like a known one.
            if failed := [v for v in stage.run(binary, []) if v.status is Status.FAIL]:
                say(f"{plugin.id} is not exported: {failed[0].name}: {failed[0].summary}")
                continue
            checksums = stage.checksums(binary)
            link = builder.graph.steps[str(binary.library.relative_to(workspace.root))]
            names = export.global_names(workspace.root / name for name in link.inputs)
            _store_checksums(place.parent, checksums)
            _write_folder(place, export.supercop_files(plugin, names))
            written.append({"id": plugin.id, "folder": str(place.resolve()), **checksums})
            if not options.json:
                print(f"{plugin.id}: {shown(place)}")
    if options.json:
        print_json(written)
    return 0 if len(written) == len(places) else 1


def run(options: Options) -> int:
    return start(options) if options.command == "new" else write_out(options)
