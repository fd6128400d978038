"""Asking `make` what a folder's Makefile builds. It runs in a copy, so the folder is only read."""

import contextlib
import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.importers.commands import Commands, Program
from kembench.catalog.importers.sources import text_of, walk
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.children import Children, Finished
from kembench.host.files import MIB, file_sha256, replacing
from kembench.host.paths import cache_root, short_digest, shown
from kembench.host.progress import say

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_MAKE_TEXT = re.compile(r"(gnu)?makefile.*|make\.\w+|.*\.(mk|make|mak)", re.IGNORECASE)
_NOT_COPIED = (".rsp", ".req", ".int", ".pdf", ".zip", ".gz", ".json", ".o", ".d", ".a", ".so")
_LARGEST_FILE = 16 * MIB
_LARGEST_COPY = 512 * MIB
_DRY_SECONDS = 60
_REAL_SECONDS = 900
_TARGET = re.compile(r"^(\w[\w./+-]*)[ \t]*:(?!:?=)", re.MULTILINE)
_NO_BUILD = re.compile(r"clean|install|format|dist|flash|help", re.IGNORECASE)


@dataclass(frozen=True)
class DryRun:
    programs: Sequence[Program] = ()
    written: Sequence[Path] = ()  # files that its recipes would write with `>`
    error: str | None = None


def makefile_in(folder: Path) -> Path | None:
    return next((folder / name for name in _NAMES if os.path.isfile(folder / name)), None)


def dry_run(folder: Path, goals: str = "kat") -> DryRun:
    """For the default goal, and for the targets whose names match the pattern `goals`.

    If those build nothing, it is for all targets.
    """
    if (makefile := makefile_in(folder)) is None:
        return DryRun()
    targets = [name for name in _TARGET.findall(text_of(makefile)) if not _NO_BUILD.search(name)]
    named = [name for name in targets if re.search(goals, name, re.IGNORECASE)]
    with _copy_of(folder) as copy:
        commands = Commands(copy.original)

        def ask(wanted: Sequence[str]) -> Finished:
            # With .DEFAULT, a stale list of headers does not hide a rule.
            finished = copy.make(["-nBkw", "--eval=.DEFAULT: ;", *wanted], _DRY_SECONDS)
            if finished.limit:
                raise InputError(f"{shown(makefile)}: `make -n` {finished.limit}")
            commands.read(finished.output, copy.folder)
            return finished

        default = ask([])
        if named:
            ask(named)
        if targets and not commands.outputs:
            ask(targets)
        error = copy.last_words(default, 1) if default.status else None
        return DryRun(commands.outputs, commands.written, error)


def generate(folder: Path, files: Sequence[Path]) -> dict[Path, Path]:
    """Has make write these files of the folder, and says where each is kept.

    They are kept under a digest of all that was copied, since some generators take minutes.
    """
    names = [os.path.relpath(file, folder) for file in files]
    with _copy_of(folder) as copy:
        contents = (f"{os.path.relpath(file, folder)} {file_sha256(file)}" for file in copy.files)
        kept = cache_root() / "made" / short_digest(*names, *contents)
        places = {
            file: kept / name.replace("../", "up/") for file, name in zip(files, names, strict=True)
        }
        if all(place.is_file() for place in places.values()):
            return places
        say(f"Running make for the generated sources of {shown(folder)} ...")
        finished = copy.make([f"-j{machine.cores()}", "-s", "--", *names], _REAL_SECONDS)
        missing = [name for name in names if not (copy.folder / name).is_file()]
        if finished.status or missing:
            said = finished.limit or copy.last_words(finished, 3)
            raise InputError(f"{shown(folder)}: make did not write {(missing or names)[0]}: {said}")
        for name, place in zip(names, places.values(), strict=True):
            with replacing(place) as file:
                file.write((copy.folder / name).read_bytes())
    return places


class _Copy:
    """The folder, and what its Makefile names outside it, each under its full path.

    Links are copied as what they lead to, so that nothing in the copy leads back.
    """

    def __init__(self, folder: Path, children: Children) -> None:
        self._children, self._root = children, children.scratch.resolve()
        self._given, self._real = folder, folder.resolve()
        self.folder = self._inner(self._real)
        self.files = _needed_files(self._real)
        if sum(file.stat().st_size for file in self.files) > _LARGEST_COPY:
            cause = f"larger than the {_LARGEST_COPY // MIB} MiB that are copied for make"
            raise InputError(f"{shown(folder)}: {cause}")
        for parent in {self._real, *(file.parent for file in self.files)}:
            self._inner(parent).mkdir(parents=True, exist_ok=True)
        for file in self.files:
            with contextlib.suppress(PermissionError):  # if it matters, the compiler says so
                if _MAKE_TEXT.fullmatch(file.name):  # make cannot read Windows' line ends
                    self._inner(file).write_text(text_of(file), "utf-8")
                else:
                    shutil.copy2(file, self._inner(file))

    def _inner(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def original(self, path: Path) -> Path:
        if path.is_relative_to(self.folder):
            return self._given / path.relative_to(self.folder)
        return "/" / path.relative_to(self._root) if path.is_relative_to(self._root) else path

    def make(self, arguments: Sequence[str], seconds: float) -> Finished:
        """The caller's CFLAGS and the like stay out, so a folder builds alike for everybody."""
        kept = [f"{name}={os.environ[name]}" for name in ("PATH", "HOME") if name in os.environ]
        start = ["env", "-i", "-C", str(self.folder), *kept, "LC_ALL=C", f"PWD={self.folder}"]
        return self._children.run([*start, "make", *arguments], seconds)

    def last_words(self, finished: Finished, count: int) -> str:
        lines = finished.output.replace(str(self._root), "").splitlines()
        return " ".join([line.strip() for line in lines if "ing directory" not in line][-count:])


@contextlib.contextmanager
def _copy_of(folder: Path) -> Iterator[_Copy]:
    if not shutil.which("make"):
        cause = "its Makefile needs make, which is missing. On Debian: apt-get install make"
        raise InputError(f"{shown(folder)}: {cause}")
    with contextlib.closing(Children(Path(tempfile.gettempdir()))) as children:
        yield _Copy(folder, children)


def _needed_files(folder: Path) -> list[Path]:
    places, texts = [folder], []
    for place in places:  # it grows, as an included file names further places
        near = sorted(place.iterdir()) if place.is_dir() else [place]
        texts += [text_of(file) for file in near if _MAKE_TEXT.fullmatch(file.name)]
        places += sorted(_named_outside(folder, "\n".join(texts)).difference(places))
    files = [place for place in places if place.is_file()]
    files += [at / name for place in places for at, names in walk(place) for name in names]
    return [
        file
        for file in dict.fromkeys(files)
        if file.suffix not in _NOT_COPIED and file.stat().st_size <= _LARGEST_FILE
    ]


def _named_outside(folder: Path, text: str) -> set[Path]:
    """The files and folders beside the folder or its parents that paths with `..` lead into.

    A parent itself is never copied whole: it may be the user's home.
    """
    after_variables = set(re.findall(r"[)}]/([\w+*-][\w.+*-]*)", text))
    places = set()
    for path in set(re.findall(r"(?<![\w.])\.\.(?:/[\w.+*-]+)*", text)):
        reached = Path(os.path.normpath(folder / path))
        parent = next(up for up in (reached, *reached.parents) if folder.is_relative_to(up))
        # With ROOT = ../.., the name comes later, as in $(ROOT)/common.
        for name in reached.relative_to(parent).parts[:1] or after_variables:
            pattern = re.sub(r"\.o$", ".*", name)
            places |= {parent / found for found in glob.glob(pattern, root_dir=parent)}
    return {
        place for place in places if not folder.is_relative_to(place) and place.parent != folder
    }
