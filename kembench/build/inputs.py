"""What a step of the build reads, and which other files could take their place."""

import functools
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.build.graph import Step
from kembench.build.toolchain import Toolchain
from kembench.host.children import Children

_HEADER_FLAGS = ("-I", "-iquote", "-isystem", "-idirafter")
_SEARCH_LIST = re.compile(r"^#include \"\.\.\.\" search.*?^End of search list", re.M | re.S)
# The compiler lists neither what the assembler includes nor the headers that it looked for in vain.
_ASSEMBLER_INCLUDE = re.compile(rb'\.inc(?:lude|bin)\s+\\?"([^"\\\n\0]+)')
_THIN_MEMBER = re.compile(rb"([^\n\0]+)/\n")
_HAS_INCLUDE = re.compile(rb'__has_include\w*\s*\(\s*["<]([^">\n\0]+)')


@dataclass(frozen=True)
class Contents:
    sha256: str  # empty for a file that cannot be read
    includes: Sequence[str] = ()  # for the assembler, or the members of a thin archive
    looks_for: Sequence[str] = ()


@dataclass(frozen=True)
class Setup:
    """A compiler as the environment, its wrapper and its spec files configure it."""

    description: str
    header_folders: Sequence[str]


class Inputs:
    """Each file and folder is read once, so an instance shows one moment.

    Paths are strings here: a build has some hundred thousand of them, and Path is slow.
    """

    def __init__(self, root: Path, children: Children) -> None:
        self._root, self._children = str(root), children
        self.seen: dict[str, Contents] = {}
        self.setup = functools.cache(self._ask_compiler)
        self._listing = functools.cache(_listing)
        self._precompiled = functools.cache(self._precompiled_in)
        self._is_file = functools.cache(os.path.isfile)
        self._real = functools.cache(os.path.realpath)

    def contents(self, file: str) -> Contents:
        if file not in self.seen:
            self.seen[file] = _read(file)
        return self.seen[file]

    def files(self, step: Step) -> list[str]:
        """All that the step read when it last ran, apart from the outputs of other steps."""
        named = [*step.inputs, *self._reported(step), *_named_in_flags(step.command)]
        files = [self._absolute(name) for name in dict.fromkeys(named) if name not in step.needs]
        for file in files:  # the list grows, as an included file may include others
            for name in self.contents(file).includes:
                places = (os.path.join(folder, name) for folder in self._folders(step, files))
                files += [place for place in places if self._is_file(place) and place not in files]
        if step.language:  # gcc takes x.h.gch for x.h, and lists neither
            for folder in self._folders(step, files):
                files += self._precompiled(folder)
        return files

    def _precompiled_in(self, folder: str) -> list[str]:
        if folder.startswith(f"{self._root}/headers/"):  # ours are steps
            return []
        return sorted(f"{folder}/{name}" for name in self._listing(folder) if name.endswith(".gch"))

    def rivals(self, step: Step, files: Sequence[str]) -> list[str]:
        """The files in the step's search path that have the name of one that it read or sought."""
        names = {name for file in files for name in _endings(file)}
        names.update(name for file in files for name in self.contents(file).looks_for)
        for library in _values(step.command, ["-l"]):
            names.update((f"lib{library}.so", f"lib{library}.a"))
        by_start: dict[str, list[str]] = {}
        for name in names:
            by_start.setdefault(name.partition("/")[0], []).append(name)
        places = (
            f"{folder}/{name}"
            for folder in self._folders(step, files)
            for start in self._listing(folder).intersection(by_start)
            for name in by_start[start]
        )
        return sorted(filter(self._is_file, places))

    def sources(self, step: Step) -> set[str]:
        """The real paths of the files that the step read, without the system's headers."""
        system: tuple[str, ...] = ()
        if step.toolchain and step.language:
            searched = self.setup(step.toolchain, step.language).header_folders
            chosen = [*_values(step.command, ["-I", "-iquote"]), *_variable("CPATH")]
            folders = set(map(self._real, searched)) - set(map(self._real, chosen))
            system = tuple(f"{folder}/" for folder in (*folders, f"{self._root}/headers"))
        files = (self._real(file) for file in self.files(step) if self._is_file(file))
        headers = {file for file in files if not file.startswith(system)}
        return headers | {self._real(self._absolute(name)) for name in step.inputs}

    def _absolute(self, name: str) -> str:
        return name if name.startswith("/") else f"{self._root}/{name}"

    def _reported(self, step: Step) -> list[str]:
        """From the list that the compiler or linker wrote. Plain assembly leaves none."""
        try:
            text = os.fsdecode(Path(self._root, step.dependency_file).read_bytes())
        except FileNotFoundError:
            return []
        # Each file has a line of its own, as GNU ld does not escape spaces.
        names = [line[:-1] for line in text.split("\n")[1:] if line.endswith(":")]
        return [_unescaped(name) if "\\" in name or "$" in name else name for name in names]

    def _folders(self, step: Step, files: Iterable[str]) -> list[str]:
        folders = [file.rpartition("/")[0] for file in files]
        if step.toolchain and step.language:
            folders += _values(step.command, _HEADER_FLAGS)
            folders += self.setup(step.toolchain, step.language).header_folders
        else:
            folders += [*_values(step.command, ["-L"]), *_variable("LIBRARY_PATH")]
        return [self._absolute(folder) for folder in dict.fromkeys(folders)]

    def _ask_compiler(self, toolchain: Toolchain, language: str) -> Setup:
        flags = [*toolchain.base_flags, *toolchain.extra_flags, "-v", "-E", "-x", language]
        command = ["env", "-C", self._root, toolchain.path, *flags, os.devnull, "-o", os.devnull]
        said = self._children.run(command, 60).output  # if it fails, so will the build, and say why
        lines = "".join(_SEARCH_LIST.findall(said)).splitlines()
        return Setup(said, [line[1:] for line in lines if line.startswith(" ")])


def _read(file: str) -> Contents:
    try:
        data = Path(file).read_bytes()
    except OSError:
        return Contents("")
    digest = hashlib.sha256(data).hexdigest()
    if data.startswith(b"!<thin>"):
        return Contents(digest, [os.fsdecode(name) for name in _THIN_MEMBER.findall(data)])
    if data.startswith((b"\x7fELF", b"!<arch>")):
        return Contents(digest)
    included = [os.fsdecode(name) for name in _ASSEMBLER_INCLUDE.findall(data)]
    return Contents(digest, included, [os.fsdecode(name) for name in _HAS_INCLUDE.findall(data)])


def _listing(folder: str) -> frozenset[str]:
    try:
        return frozenset((*os.listdir(folder), ".", ".."))
    except OSError:
        return frozenset()


@functools.cache
def _endings(file: str) -> list[str]:
    """Every name under which the file may have been included: c.h, b/c.h, and so on."""
    parts = file.split("/")[1:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _unescaped(name: str) -> str:
    return re.sub(r"\\([ #:])", r"\1", name).replace("$$", "$")


def _values(command: Sequence[str], flags: Sequence[str]) -> list[str]:
    """Of flags such as -I, whose value is attached or is the next word."""
    prefixes = tuple(flags)
    values = []
    for word, following in zip(command, (*command[1:], ""), strict=True):
        if word.startswith(prefixes):
            flag = next(flag for flag in flags if word.startswith(flag))
            values.append(word.removeprefix(flag) or following)
    return values


def _named_in_flags(command: Sequence[str]) -> list[str]:
    """As in @FILE, -specs=FILE and -fprofile-use=FILE."""
    return _values(command, ["@", "-specs=", "--specs=", "-fplugin=", "-fprofile-use="])


def _variable(name: str) -> list[str]:
    return [folder for folder in os.environ.get(name, "").split(":") if folder]
