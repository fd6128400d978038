"""Which of a plug-in's macros a source file can read.

A file gets only those, so variants that differ in nothing that it reads share its object. The scan
errs towards more: it follows every #include, under any #if, to every place where it may lead.
"""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

_INCLUDE = re.compile(r'^\s*#\s*include\s*(?:["<]([^">]+))?', re.MULTILINE)
_STEM = re.compile(r"\b(?:PARAM|CRYPTO|FEATURE)\w*")


def _file_at(folder: Path, name: str) -> Path | None:
    place = folder / name
    return place.resolve() if place.is_file() else None


class MacroScan:
    """Each file is read once, so an instance serves one build."""

    def __init__(self) -> None:
        self._files: dict[Path, tuple[list[str], list[str]]] = {}
        self._included: dict[tuple[Path, ...], set[Path]] = {}
        self._file_at = functools.cache(_file_at)

    def needed(self, definitions: Sequence[str], source: Path, path: Sequence[Path]) -> list[str]:
        """Those -D flags that `source` may read, with `path` as its include path."""
        if (files := self.reached(source, path)) is None:
            return list(definitions)
        # The start of a name counts too, since ## can complete it.
        starts = tuple({f"-D{stem}" for file in files for stem in self._read(file)[0]})
        return [flag for flag in definitions if flag.startswith(starts)]

    def includes(self, header: str, source: Path, path: Sequence[Path]) -> bool:
        return any(header in self._read(file)[1] for file in self.reached(source, path) or ())

    def reached(self, source: Path, path: Sequence[Path]) -> set[Path] | None:
        """The source and all that it may include. None if a macro names a header."""
        seen, waiting = {source}, [source]
        while waiting:
            file = waiting.pop()
            if "" in (includes := self._read(file)[1]):
                return None
            key = file, *path
            if key not in self._included:
                folders = (file.parent, *path)
                found = (self._file_at(folder, name) for name in includes for folder in folders)
                self._included[key] = set(filter(None, found))
            waiting += self._included[key] - seen
            seen |= self._included[key]
        return seen

    def _read(self, file: Path) -> tuple[list[str], list[str]]:
        if file not in self._files:
            try:
                text = file.read_text("utf-8-sig", "replace").replace("\\\n", "")
            except OSError:  # the compiler will say what is wrong
                text = ""
            self._files[file] = _STEM.findall(text), _INCLUDE.findall(text)
        return self._files[file]
