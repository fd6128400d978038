"""The two revisions, each as a catalog."""

import contextlib
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog import Catalog, Plugin
from kembench.catalog.catalog import MANIFEST_NAME, PROJECT, find_manifest
from kembench.errors import InputError, ToolError
from kembench.host.git import Repository
from kembench.host.paths import data_root, shown
from kembench.host.workspace import Workspace
from kembench.workflows.variants import load_catalog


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


def default_sources() -> list[Path]:
    """Without --from, a project file means its own repository, and not kembench's."""
    if PROJECT.is_file() and Repository.holding(PROJECT.resolve()) != Repository(data_root()):
        return [PROJECT]
    return []


class _BaseTree:
    """A commit's files, written anew each time, and arranged so that nothing leads to the head."""

    def __init__(self, repository: Repository, commit: str, parent: Path) -> None:
        self._repository, self._commit = repository, commit
        self.folder = parent / commit
        self.borrowed: list[Path] = []  # folders that the commit lacks, filled from the head
        shutil.rmtree(self.folder, ignore_errors=True)
        repository.check_out(commit, self.folder)
        for file in repository.files_mentioning(str(repository.root), commit):
            self._redirect(self.folder / file)
        for link in repository.links(commit):
            self._redirect(self.folder / link)

    def _redirect(self, file: Path) -> None:
        """An absolute path into the repository means the same place in this commit."""
        root = self._repository.root
        if file.is_symlink():
            if (target := file.readlink()).is_relative_to(root):
                file.unlink()
                file.symlink_to(self.folder / target.relative_to(root))
        elif file.is_file():
            whole_path = (
                rb"(?:(?<![\w.+~/-])|(?<=-[IL]))" + re.escape(os.fsencode(root)) + rb"(?![\w.+~-])"
            )
            text = re.sub(whole_path, lambda _: os.fsencode(self.folder), file.read_bytes())
            file.chmod(file.stat().st_mode | 0o200)  # a borrowed file may be read-only
            file.write_bytes(text)

    def counterpart(self, path: Path) -> Path | None:
        """Where a --from is in the commit. None if the code that it brings is new."""
        path = path.resolve()
        there = self.folder / path.relative_to(self._repository.root)
        manifest = find_manifest(path)
        if manifest is None:
            return there if there.exists() else self._before_renaming(path)
        target = self.folder / manifest.relative_to(self._repository.root)
        if target.exists():
            return there
        if moved := self._moved_manifest(manifest):
            return moved
        # A base without the manifest uses the head's, and the glue in a folder that is new too.
        if target.parent.exists():
            self._borrow(manifest)
        else:
            self.borrowed.append(target.parent)
            for file in (self._repository.root / name for name in self._repository.files()):
                if file.is_relative_to(manifest.parent):
                    self._borrow(file)
            if not target.exists():  # git ignores it
                self._borrow(manifest)
        return there

    def _borrow(self, file: Path) -> None:
        copy = self.folder / file.relative_to(self._repository.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy, follow_symlinks=False)
        self._redirect(copy)

    def _gone(self) -> list[Path]:
        """The commit's files that the working tree no longer has."""
        files = self._repository.files_of(self._commit)
        return [file for file in files if not os.path.lexists(self._repository.root / file)]

    def _moved_manifest(self, manifest: Path) -> Path | None:
        """Of the manifests that are gone, the one that has most of this one's plug-ins."""
        ids = {plugin.id for plugin in Catalog.load([manifest]).outside}
        shared: dict[Path, int] = {}
        for file in (self.folder / name for name in self._gone() if name.suffix.lower() == ".toml"):
            with contextlib.suppress(InputError):
                shared[file] = len(ids & {plugin.id for plugin in Catalog.load([file]).outside})
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and shared[best] else None

    def _before_renaming(self, folder: Path) -> Path | None:
        """Of the folders that are gone, the one that has most of the names of this one's files."""
        root, inside = self._repository.root, folder.relative_to(self._repository.root)
        names = {f.relative_to(inside) for f in self._repository.files() if inside in f.parents}
        shared: dict[Path, int] = {}
        for file in self._gone():
            for parent in file.parents:
                if file.relative_to(parent) in names and not (root / parent).exists():
                    shared[parent] = shared.get(parent, 0) + 1
        best = max(shared, key=shared.__getitem__, default=None)
        return self.folder / best if best else None


@dataclass(frozen=True)
class Trees:
    repository: Repository
    commit: str
    head: Catalog
    base: Catalog
    base_folder: Path
    borrowed: Sequence[Path]  # folders within that one

    @classmethod
    def open(
        cls, workspace: Workspace, revision: str, head: Catalog, sources: Sequence[Path]
    ) -> "Trees":
        repository = _repository(sources)
        commit = repository.resolve(revision)
        workspace.checked_out_from = repository.root
        try:
            tree = _BaseTree(repository, commit, workspace.revisions)
            if sources:
                project: Path | None = PROJECT
                if PROJECT.is_file() and PROJECT.resolve().is_relative_to(repository.root):
                    project = tree.counterpart(PROJECT)
                places = [place for place in map(tree.counterpart, sources) if place]
                base = load_catalog(places, project=project)
            else:
                base = Catalog(sorted(tree.folder.glob(f"schemes/*/{MANIFEST_NAME}")), tree.folder)
        except (InputError, ToolError) as error:
            raise InputError(f"the base {revision} cannot be used: {error}") from None
        return cls(repository, commit, head, base, tree.folder, tree.borrowed)

    def is_borrowed(self, plugin: Plugin) -> bool:
        """Whether a plug-in of the base has its whole folder from the head."""
        return plugin.manifest.parent in self.borrowed
