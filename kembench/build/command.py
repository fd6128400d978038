"""A manifest's own build command. It runs in a copy, so that the user's folder is only read.

It runs anew, from nothing, for each kembench command. What it reads is unknown: a makefile may lack
a dependency, and may use any header, library or program of the machine. Only the crates of a
plain cargo command are kept, since what they read is known.
"""

import os
import re
import shutil
import weakref
from pathlib import Path

from kembench.build import cargo
from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.host.files import MIB
from kembench.host.git import Repository
from kembench.host.paths import Output, short_digest, shown
from kembench.host.workspace import Workspace

LIMIT = 2048 * MIB
_SECONDS = 3600
_MESSAGE_LINES = 30


class CommandFailed(Exception):
    pass


# For each workspace, by manifest and command: the copy in which it ran.
_OUTCOMES = weakref.WeakKeyDictionary[Workspace, dict[tuple[Path, str], Path | CommandFailed]]()


def library(workspace: Workspace, plugin: Plugin) -> Path:
    command = plugin.entry.build
    assert command is not None
    assert plugin.library is not None
    root = _tree_of(workspace, plugin.manifest)
    if not plugin.library.is_relative_to(root):
        raise CommandFailed(f"with 'build', the library must lie within {shown(root)}")
    outcomes, key = _OUTCOMES.setdefault(workspace, {}), (plugin.manifest, command)
    if key not in outcomes:
        try:
            outcomes[key] = _run(workspace, root, plugin.manifest.parent, command)
        except CommandFailed as failure:
            outcomes[key] = failure
    if isinstance(copy := outcomes[key], CommandFailed):
        raise copy
    if not (made := copy / plugin.library.relative_to(root)).is_file():
        raise CommandFailed(f"`{command}` did not make {plugin.entry.library}")
    return made


def _tree_of(workspace: Workspace, manifest: Path) -> Path:
    """The whole repository, since a command may reach above its manifest."""
    revisions = workspace.revisions
    if manifest.is_relative_to(revisions):
        return revisions / manifest.relative_to(revisions).parts[0]
    repository = Repository.holding(manifest)
    tracked = repository and manifest.relative_to(repository.root) in repository.files()
    return repository.root if repository and tracked else manifest.parent


def _files(workspace: Workspace, root: Path) -> list[Path]:
    if (root / ".git").exists():
        files = Repository(root).files()
    else:
        found = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
        files = [path.relative_to(root) for path in found]
    outputs = [
        each for each in (workspace.root, Output.under(None).results) if root in each.parents
    ]
    return sorted(file for file in files if not any(map((root / file).is_relative_to, outputs)))


def _redirected_variables(repository: Path, copy: Path) -> list[str]:
    """For another commit, $GITHUB_WORKSPACE or CPATH must not lead into the working tree."""
    path = re.compile(
        rf"(?:(?<![\w.+~/-])|(?<=-[IL])){re.escape(str(repository))}(/[^:\s]*|(?![^:\s]))"
    )

    def redirect(match: re.Match[str]) -> str:
        counterpart = f"{copy}{match[1]}"
        return (
            counterpart if os.path.exists(counterpart) else match[0]
        )  # as a tool that git ignores

    changed = {name: path.sub(redirect, value) for name, value in os.environ.items()}
    return [f"{name}={value}" for name, value in changed.items() if value != os.environ[name]]


def _run(workspace: Workspace, root: Path, folder: Path, command: str) -> Path:
    files = _files(workspace, root)
    if sum((root / file).lstat().st_size for file in files) > LIMIT:
        raise InputError(f"{shown(root)}: too large to copy for a build ({LIMIT // MIB} MiB)")
    copy = workspace.root / "commands" / short_digest(str(folder), command)
    shutil.rmtree(copy, ignore_errors=True)
    for file in files:
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(root / file, copy / file, follow_symlinks=False)
    variables = []
    if workspace.checked_out_from and root.is_relative_to(workspace.revisions):
        variables = _redirected_variables(workspace.checked_out_from, copy)
    place = copy / folder.relative_to(root)
    with workspace.phase(f"Running `{command}`", None), cargo.cached(command, place, copy) as cache:
        shell = ["env", "-C", str(place), *variables, *cache, "sh", "-c", command]
        finished = workspace.children.run(shell, _SECONDS)
    if finished.status != 0:
        how = finished.limit or f"exited with status {finished.status}"
        tail = finished.output.splitlines()[-_MESSAGE_LINES:]
        raise CommandFailed("\n".join([f"`{command}` {how}", *tail]))
    return copy
