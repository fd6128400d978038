"""The programs and libraries that a list of shell commands would compile and link."""

import glob
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kembench.catalog.importers.sources import COMPILED

_COMPILER = re.compile(r"(?:(?P<cross>[\w.-]+)-)?(gcc|cc|clang|g\+\+|c\+\+|clang\+\+|as)(-[\d.]+)?")
_ARCHIVER = re.compile(r"([\w.-]+-)?ar")
_PREAMBLE = re.compile(r"\w+=.*|ccache|sccache|env|time|then|else|do|[({]")
_DIRECTORY = re.compile(r"g?make(?:\[\d+\])?: (Entering|Leaving) directory [`'](.*)'")
_OPERATORS = ";&|<>"
_JOINED = ("-D", "-U", "-I", "-L", "-l", "-o", "-isystem", "-iquote", "-idirafter")
_WITH_VALUE = (*_JOINED, "-include", "-x", "-z", "-T", "-MF", "-MT", "-MQ", "-Xlinker", "-arch")
_SEARCH = ("-I", "-isystem", "-iquote", "-idirafter")
# They change what a program means. Optimisation and warnings are kembench's to choose.
_DIALECT = re.compile(r"-f(wrapv|no-strict-aliasing|common|(un)?signed-char|permissive)|-std=.+")


@dataclass(frozen=True)
class Options:
    macros: tuple[str, ...] = ()  # -D and -U
    include: tuple[Path, ...] = ()
    forced: tuple[Path, ...] = ()  # the headers of -include
    dialect: tuple[str, ...] = ()
    machine: tuple[str, ...] = ()  # -m
    cross: str = ""  # as in arm-none-eabi-gcc
    copied: tuple[tuple[Path, Path], ...] = ()  # each header that `ln` or `cp` made, and its source

    def flags_for(self, source: Path) -> tuple[str, ...]:
        """Those that decide what is computed, apart from the search path."""
        is_cxx = source.suffix in (".cc", ".cpp")
        dialect = [f for f in self.dialect if not f.startswith("-std=") or ("++" in f) == is_cxx]
        # A copy from an earlier run of make may be of another header, and would be found first.
        stale = [header for copy, header in self.copied if copy.exists()]
        headers = self.forced if source.suffix == ".S" else (*self.forced, *stale)
        forced = [word for header in headers for word in ("-include", str(header))]
        return (*self.macros, *dialect, *forced)


@dataclass(frozen=True)
class Program:
    """A program or a library."""

    name: str
    sources: dict[Path, Options]
    libraries: tuple[str, ...] = ()


@dataclass
class Commands:
    """`original` gives the path to report for one that the commands name."""

    original: Callable[[Path], Path]
    programs: list[Program] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)  # with `>`, by anything but a compiler
    _made: dict[Path, dict[Path, Options]] = field(default_factory=dict)
    _copied: dict[Path, Path] = field(default_factory=dict)
    _objects: dict[Path, Options] = field(default_factory=dict)

    @property
    def outputs(self) -> list[Program]:
        """Where nothing is linked, the objects count as one library."""
        return self.programs or ([Program("", self._objects)] if self._objects else [])

    def read(self, text: str, folder: Path) -> None:
        """`text` is what `make -n -w` prints there."""
        folders = [folder]
        for line in text.replace("\\\n", " ").splitlines():
            if moved := _DIRECTORY.fullmatch(line):
                entering = moved[1] == "Entering"
                folders = [*folders, Path(moved[2])] if entering else folders[:-1] or [folder]
                continue
            here = folders[-1]
            for words, redirected in _simple_commands(line):
                tool = Path(words[0]).name
                if tool == "cd" and len(words) == 2:
                    here = here / words[1]
                elif compiler := _COMPILER.fullmatch(tool):
                    self._compile(words[1:], here, compiler["cross"] or "", links=tool != "as")
                elif _ARCHIVER.fullmatch(tool):
                    self._archive(words[1:], here)
                elif tool in ("ln", "cp") and words[2:] and words[-1].endswith(".h"):
                    copy = self._path(here, words[-1])
                    self._copied[copy] = self._path(here, words[-2])
                elif redirected:
                    self.written.append(self._path(here, redirected))

    def _path(self, here: Path, name: str) -> Path:
        return self.original(Path(os.path.normpath(here / name)))

    def _inputs(self, here: Path, word: str) -> list[Path]:
        if "*" not in word:
            return [self._path(here, word)]
        made = [path for path in self._made if path.match(str(self._path(here, word)))]
        present = [self._path(here, name) for name in sorted(glob.glob(word, root_dir=here))]
        return [*made, *present]

    def _compile(self, words: Sequence[str], here: Path, cross: str, *, links: bool) -> None:
        flags, names = _flags_and_names(words)
        if any(flag in ("-E", "-M", "-MM") for flag, _ in flags):
            return

        def values(*wanted: str) -> list[str]:
            return [value for flag, value in flags if flag in wanted]

        options = Options(
            macros=tuple(flag + value for flag, value in flags if flag in ("-D", "-U")),
            include=tuple(self._path(here, name) for name in values(*_SEARCH)),
            forced=tuple(self._header(here, name) for name in values("-include")),
            dialect=tuple(flag for flag, _ in flags if _DIALECT.fullmatch(flag)),
            machine=tuple(flag for flag, _ in flags if flag.startswith("-m")),
            cross=cross,
            copied=tuple(self._copied.items()),
        )
        inputs = [path for name in names for path in self._inputs(here, name)]
        output = self._path(here, values("-o")[-1]) if values("-o") else None
        if values("-c", "-S") or not links:
            suffix = ".s" if values("-S") else ".o"
            for source in (file for file in inputs if file.suffix in COMPILED):
                made = self._sources_of([source], options)
                self._made[output or self._path(here, source.stem + suffix)] = made
                self._objects |= made
            return
        libraries = []
        for name in values("-l"):
            files = (f"{at}/lib{name}.{kind}" for at in values("-L") for kind in ("a", "so"))
            built = [self._path(here, file) for file in files]
            if built := [path for path in built if path in self._made]:
                inputs.append(built[0])
            else:
                libraries.append(name)
        self._link(output or self._path(here, "a.out"), inputs, options, libraries)

    def _header(self, here: Path, name: str) -> Path:
        """One that is not in this folder is left to the search path."""
        return self._path(here, name) if (here / name).exists() else Path(name)

    def _archive(self, words: Sequence[str], here: Path) -> None:
        files = [path for word in words for path in self._inputs(here, word)]
        if archive := next((file for file in files if file.suffix == ".a"), None):
            self._link(archive, files, Options(), [])

    def _link(
        self, output: Path, inputs: Sequence[Path], options: Options, libraries: Sequence[str]
    ) -> None:
        if sources := self._sources_of(inputs, options):
            self._made[output] = sources
            self.programs.append(Program(output.name, sources, tuple(libraries)))

    def _sources_of(self, inputs: Sequence[Path], options: Options) -> dict[Path, Options]:
        sources: dict[Path, Options] = {}
        for file in inputs:
            if file in self._made:
                sources |= self._made[file]
            elif file.suffix in COMPILED:
                sources[file] = options
        return sources


def _simple_commands(line: str) -> Iterator[tuple[list[str], str | None]]:
    """The words of each command on a line, and the file that takes its output."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        tokens = iter([*lexer, ";"])
    except ValueError:  # an open quote: a message, and no command
        return
    words: list[str] = []
    redirected = None
    for token in tokens:
        if not token or token.strip(_OPERATORS):
            if words or not _PREAMBLE.fullmatch(token):
                words.append(token)
        elif token.startswith((">", "<", "&>")):
            file = next(tokens, None)
            redirected = file if token in (">", ">>") else redirected
        else:
            if words:
                yield words, redirected
            words, redirected = [], None


def _flags_and_names(words: Sequence[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Each flag with its value, which may be empty; and the words that are no flag."""
    flags, names, rest = [], [], iter(words)
    for word in rest:
        if word in _WITH_VALUE:
            flags.append((word, next(rest, "")))
        elif flag := next((flag for flag in _JOINED if word.startswith(flag)), None):
            flags.append((flag, word.removeprefix(flag)))
        elif word.startswith("-"):
            flags.append((word, ""))
        else:
            names.append(word)
    return flags, names
