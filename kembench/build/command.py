"""A manifest's own build command. It runs in a copy, so that the user's folder is only read."""

import hashlib
import os
import shutil
from pathlib import Path

from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.files import MIB
from kembench.git import Repository
from kembench.paths import Output, short_digest, shown
from kembench.workspace import Workspace

LIMIT = 2048 * MIB
_SECONDS = 3600
_MESSAGE_LINES = 30


class CommandFailed(Exception):
    pass


class Commands:
    """Each command runs once for each state of its tree."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._outcomes: dict[tuple[Path, str], Path | CommandFailed] = {}

    def library(self, plugin: Plugin) -> Path:
        assert plugin.entry.build is not None
        assert plugin.library is not None
        root = self._tree_of(plugin.manifest)
        if not plugin.library.is_relative_to(root):
            raise CommandFailed(f"with 'build', the library must lie within {shown(root)}")
        key = plugin.manifest, plugin.entry.build
        if key not in self._outcomes:
            try:
                self._outcomes[key] = self._run(root, plugin.manifest.parent, plugin.entry.build)
            except CommandFailed as failure:
                self._outcomes[key] = failure
        if isinstance(copy := self._outcomes[key], CommandFailed):
            raise copy
        if not (library := copy / plugin.library.relative_to(root)).is_file():
            raise CommandFailed(f"`{plugin.entry.build}` did not make {plugin.entry.library}")
        return library

    def _tree_of(self, manifest: Path) -> Path:
        """The whole repository, since a command may reach above its manifest."""
        revisions = self._workspace.revisions
        if manifest.is_relative_to(revisions):
            return revisions / manifest.relative_to(revisions).parts[0]
        repository = Repository.holding(manifest)
        tracked = repository and manifest.relative_to(repository.root) in repository.files()
        return repository.root if repository and tracked else manifest.parent

    def _files(self, root: Path) -> list[Path]:
        if (root / ".git").exists():
            files = Repository(root).files()
        else:
            found = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
            files = [path.relative_to(root) for path in found]
        usual = Output.under(None)
        ours = [own for own in (self._workspace.root, usual.results) if own.is_relative_to(root)]
        return sorted(f for f in files if not any((root / f).is_relative_to(own) for own in ours))

    def _run(self, root: Path, folder: Path, command: str) -> Path:
        files = self._files(root)
        stats = [(root / file).lstat() for file in files]
        if sum(stat.st_size for stat in stats) > LIMIT:
            raise InputError(f"{shown(root)}: too large to copy for a build ({LIMIT // MIB} MiB)")
        state = [(str(f), s.st_size, s.st_mtime_ns) for f, s in zip(files, stats, strict=True)]
        settings = [os.environ.get(name) for name in ("CC", "CXX", "CFLAGS", "CXXFLAGS", "PATH")]
        wanted = hashlib.sha256(repr((state, settings)).encode()).hexdigest()

        copy = self._workspace.root / "commands" / short_digest(str(folder), command)
        stamp = copy.with_suffix(".built")
        if stamp.is_file() and stamp.read_text() == wanted:
            return copy
        # From nothing, as a makefile with a missing dependency would leave a stale library.
        stamp.unlink(missing_ok=True)
        shutil.rmtree(copy, ignore_errors=True)
        for file in files:
            (copy / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / file, copy / file, follow_symlinks=False)
        shell = ["env", "-C", str(copy / folder.relative_to(root)), "sh", "-c", command]
        with self._workspace.phase(f"Running `{command}`", None):
            finished = self._workspace.children.run(shell, _SECONDS)
        if finished.status != 0:
            how = finished.limit or f"exited with status {finished.status}"
            tail = finished.output.splitlines()[-_MESSAGE_LINES:]
            raise CommandFailed("\n".join([f"`{command}` {how}", *tail]))
        stamp.write_text(wanted)
        return copy
