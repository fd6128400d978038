"""From an address in a library to a place in its source, with binutils."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from kembench.host.children import Children


@dataclass(frozen=True)
class Place:
    function: str
    file: str | None = None
    line: int | None = None
    callers: tuple[str, ...] = ()

    def __str__(self) -> str:
        where = f"{self.function} ({self.file}:{self.line})" if self.file else self.function
        return f"{where}, called from {self.callers[0]}" if self.callers else where


def locate(children: Children, library: Path, offset: int) -> Place:
    """The callers are the functions that the innermost one was inlined into."""
    lines = children.output_of(["addr2line", "-fie", library, hex(offset)]).splitlines()
    lines = [line for line in lines if not line.startswith("addr2line:")]  # its warnings
    frames = []
    for name, where in zip(lines[::2], lines[1::2], strict=False):
        function = f"address {offset:#x}" if name == "??" else name
        if known := re.match(r"(.+):([1-9]\d*)", where):
            frames.append(Place(function, posixpath.normpath(known[1]), int(known[2])))
        else:
            frames.append(Place(function))
    first, *rest = frames or [Place(f"address {offset:#x}")]
    return Place(first.function, first.file, first.line, tuple(map(str, rest)))
