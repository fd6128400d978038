"""The two revisions, each as a catalog, and what is the same in both."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from kembench.build import Binary, recipes
from kembench.build.macros import MacroScan
from kembench.catalog import Catalog, Plugin
from kembench.catalog.catalog import MANIFEST_NAME, find_manifest
from kembench.errors import InputError, ToolError
from kembench.git import Repository, snapshot
from kembench.paths import data_root, shown
from kembench.workspace import Workspace


def _repository(sources: Sequence[Path]) -> Repository:
    found = {path: Repository.holding(path.resolve()) for path in sources}
    for path, repository in found.items():
        if repository is None:
            raise InputError(f"{shown(path)}: no git repository holds it")
    if len(set(found.values())) > 1:
        raise InputError("every --from must be in the same git repository")
    if repository := next(iter(found.values()), None):
        return repository
    if not (data_root() / ".git").exists():
        raise InputError("outside a checkout of kembench, name your repository with --from")
    return Repository(data_root())


def _counterpart(path: Path, repository: Repository, base: Path) -> Path:
    """Where a --from is in the base. A base without the manifest uses the head's."""
    path = path.resolve()
    there = base / path.relative_to(repository.root)
    folder = path if path.is_dir() else path.parent
    try:
        manifest = find_manifest(path)
    except InputError:
        manifest = None
    if manifest is None:
        return there
    target = base / manifest.relative_to(repository.root)
    borrowed = target.with_name(f".{target.name}.borrowed")
    if not target.parent.exists() or borrowed.is_dir():
        # The manifest's whole folder is new, and may hold the glue that it names.
        for file in (repository.root / name for name in repository.files()):
            if file.is_relative_to(folder):
                (copy := target.parent / file.relative_to(folder)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copy2(file, copy)
        borrowed.mkdir(parents=True, exist_ok=True)
    elif not target.exists() or borrowed.exists():
        borrowed.touch()
    else:
        return there
    shutil.copy2(manifest, target)
    return there


@dataclass(frozen=True)
class Trees:
    repository: Repository
    commit: str
    head: Catalog
    base: Catalog

    @classmethod
    def open(cls, workspace: Workspace, revision: str, sources: Sequence[Path]) -> "Trees":
        head = Catalog.load(sources)
        repository = _repository(sources)
        commit = repository.resolve(revision)
        try:
            folder = snapshot(repository, commit, workspace.revisions)
            if sources:
                base = Catalog.load([_counterpart(path, repository, folder) for path in sources])
            else:
                base = Catalog(sorted(folder.glob(f"schemes/*/{MANIFEST_NAME}")), folder)
        except (InputError, ToolError) as error:
            raise InputError(f"the base {revision} cannot be used: {error}") from None
        return cls(repository, commit, head, base)


def source_key(plugin: Plugin, scan: MacroScan) -> object:
    """Equal for two built-in plug-ins only if they must compile to the same code."""
    root = plugin.scheme.root
    if plugin.library or not plugin.manifest.is_relative_to(root / "schemes"):
        return plugin
    read = {}
    for source in (*plugin.sources, *plugin.common):
        files = scan.reached(source, [root / "schemes", plugin.manifest.parent])
        if files is None or not all(file.is_relative_to(root) for file in files):
            return plugin
        read[source.relative_to(root)] = {f.relative_to(root): f.read_bytes() for f in files}
    return list(read.items()), recipes.definitions(plugin), plugin.entry


def loaded_key(binary: Binary) -> object:
    """Of the code and data that the loader maps, and of how the harness calls them."""
    digest = hashlib.sha256()
    try:
        with binary.library.open("rb") as file:
            for section in ELFFile(file).iter_sections():
                # The build ID is a digest of the debug information too.
                if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and section["sh_type"] != "SHT_NOTE":
                    digest.update(
                        repr((section.name, section["sh_addr"], section["sh_size"])).encode()
                    )
                    digest.update(section.data())
            if digest.digest() == hashlib.sha256().digest():  # no section headers
                return binary
    except ELFError:
        return binary
    return digest.digest(), binary.plugin.symbols, binary.plugin.scheme.lengths
