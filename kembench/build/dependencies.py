"""The further libraries that a plug-in loads, which are as much its code as its own file is."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build.binary import Binary, Dependency
from kembench.errors import ToolError
from kembench.host.children import Children, Command
from kembench.host.dynamic import DynamicNames, dynamic_names
from kembench.host.files import file_sha256
from kembench.host.paths import shown
from kembench.host.workspace import Workspace

PROGRAM = "dependencies"


def may_have_any(binary: Binary) -> bool:
    plugin = binary.plugin
    if binary.launch or (plugin.built_in and not plugin.entry.libraries and not plugin.library):
        return False
    names = dynamic_names(binary.library)
    return bool(names.unusual_libraries or names.opens_libraries)


def find(workspace: Workspace, program: Path, binary: Binary) -> tuple[Dependency, ...]:
    """As the loader finds them now. A plug-in that does not load has none; the stages say why."""
    with workspace.children.new_folder() as folder:
        listing = Path(folder, "libraries")
        workspace.children.run([program, listing, *binary.arguments()], workspace.deadline)
        lists = [part.split("\0") for part in os.fsdecode(listing.read_bytes()).split("\0\0")]
    added = {Path(name) for later in lists[1:] for name in later if name and name not in lists[0]}
    return tuple(
        Dependency(path, _version(workspace.children, path), file_sha256(path))
        for path in sorted(added - {binary.library, binary.adapter})
        if path.is_file()
    )


def _version(children: Children, library: Path) -> str | None:
    """That of its Debian package, or else the one in its file's name, as in liboqs.so.0.15.0."""
    file = library.resolve()
    if shutil.which("dpkg-query") and file.is_relative_to("/usr"):
        said = children.run(["dpkg-query", "--search", library, file], 60).output
        for line in said.splitlines():
            package, _, path = line.partition(": ")
            if path in (str(library), str(file)) and " " not in package:
                return children.output_of(["dpkg-query", "-Wf", "${Version}", package])
    return file.name.partition(".so.")[2] or None


@dataclass(frozen=True)
class SideBySide:
    binaries: dict[int, Binary]  # the copies
    prefix: Command  # goes before the command that loads them


def side_by_side(binaries: Mapping[int, Binary], folder: Path) -> SideBySide:
    """Copies plug-ins for one process, so that each gets its own code and its own dependencies.

    The loader takes a name for the library that first had it. Where plug-ins mean different files
    by one name, each therefore gets copies of its dependencies under names of its own.
    """
    copies = {number: _copy(binary, number, folder) for number, binary in binaries.items()}
    if not any(binary.dependencies for binary in binaries.values()):
        return SideBySide(copies, [])

    contested = _contested_names(binaries.values())
    for number, binary in binaries.items():
        if contested.intersection(each.path.name for each in binary.dependencies):
            _copy_renamed(binary, copies[number].library, number)
            continue
        for dependency in binary.dependencies:  # $ORIGIN now means this folder
            if not (link := folder / dependency.path.name).exists():
                link.symlink_to(dependency.path)
    path = ":".join(filter(None, (str(folder), os.environ.get("LD_LIBRARY_PATH"))))
    return SideBySide(copies, ["env", f"LD_LIBRARY_PATH={path}"])


def _copy(binary: Binary, number: int, folder: Path) -> Binary:
    copy = replace(binary, library=shutil.copyfile(binary.library, folder / f"{number}.so"))
    if binary.adapter:  # it holds the addresses of one library's functions
        adapter = shutil.copyfile(binary.adapter, folder / f"{number}-adapter.so")
        return replace(copy, adapter=adapter)
    return copy


def _contested_names(binaries: Iterable[Binary]) -> set[str]:
    digests: dict[str, set[str]] = defaultdict(set)
    for binary in binaries:
        digests[dynamic_names(binary.library).soname].add(binary.binary_sha256)
        for dependency in binary.dependencies:
            digests[dependency.path.name].add(dependency.sha256)
    return {name for name, files in digests.items() if len(files) > 1}


def _copy_renamed(binary: Binary, copy: Path, number: int) -> None:
    """A new name is as long as the old one, so that nothing in the file moves."""
    files = {each.path: dynamic_names(each.path) for each in binary.dependencies}
    files[copy] = dynamic_names(copy)
    needed = {Path(name).name for names in files.values() for name in names.needed}
    new_names = {}
    for path in (each.path for each in binary.dependencies):
        if path.name not in needed:
            raise ToolError(
                f"{binary.plugin.id} opens {shown(path)} while it runs, and another plug-in has "
                "other code under the name of one of its libraries; they cannot share a process"
            )
        mark = f"{number:03x}"
        new_names[path.name] = mark + path.name[len(mark) :]
    for path, names in files.items():
        target = copy if path == copy else copy.with_name(new_names[path.name])
        target.write_bytes(_renamed(path.read_bytes(), names, new_names))


def _renamed(library: bytes, names: DynamicNames, new_names: Mapping[str, str]) -> bytes:
    edited = bytearray(library)
    for name, offset in names.offsets.items():
        if name in new_names:
            new = os.fsencode(new_names[name])
            edited[offset : offset + len(new)] = new
    return bytes(edited)
