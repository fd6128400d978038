"""From an address in a library to a place in its source, with binutils."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kembench.host.children import Children

_NAMELESS = re.compile(r"(.+)\+0x[0-9a-f]+")


@dataclass(frozen=True)
class Place:
    function: str  # without a symbol, the library and the offset: libkem.so+0x1a2b
    file: str | None = None
    line: int | None = None
    callers: tuple[str, ...] = ()  # their frames, from the nearest outwards

    @property
    def frame(self) -> str:
        return f"{self.function} ({self.file}:{self.line})" if self.file else self.function

    @property
    def names(self) -> list[str]:
        """Of the function and its callers. A compiler's clone, f.constprop.0, counts as f."""
        functions = [self.function, *(caller.partition(" (")[0] for caller in self.callers)]
        return [name if _NAMELESS.fullmatch(name) else name.partition(".")[0] for name in functions]

    @property
    def routine(self) -> str:
        """Equal for places in one function. Without a symbol, the call tells which that is."""
        if _NAMELESS.fullmatch(self.function) and self.callers:
            return f"called from {self.callers[0]}"
        return f"{self.function} in {self.file}"

    def called_from(self, callers: Sequence["Place"]) -> "Place":
        """Each caller comes with the functions that it was inlined into."""
        frames = [frame for caller in callers for frame in (caller.frame, *caller.callers)]
        return replace(self, callers=(*self.callers, *frames))

    def __str__(self) -> str:
        if not self.callers:
            return self.frame
        text = f"{self.frame}, called from {self.callers[0]}"
        if _NAMELESS.fullmatch(self.callers[0]):
            named = [caller for caller in self.callers if not _NAMELESS.fullmatch(caller)]
            if named:
                text += f", within {named[0]}"
        return text


NOWHERE = Place("an unknown place")


def nameless(library: Path, offset: int) -> Place:
    return Place(f"{library.resolve().name}+{offset:#x}")


def of_stack(frames: Sequence[Place]) -> Place:
    """The frames go from the innermost outwards. An intrinsic counts as the line that uses it."""
    first, *callers = frames
    if callers and first.file and first.file.endswith(("intrin.h", "/arm_neon.h")):
        return of_stack(callers)
    return first.called_from(callers)


def locate(children: Children, library: Path, offset: int) -> Place:
    """The callers are the functions that the innermost one was inlined into."""
    lines = children.output_of(["addr2line", "-fie", library, hex(offset)]).splitlines()
    lines = [line for line in lines if not line.startswith("addr2line:")]  # its warnings
    frames = []
    for name, where in zip(lines[::2], lines[1::2], strict=False):
        known = re.match(r"(.+):([1-9]\d*)", where)
        is_named = name != "??" and (known or _may_hold(library, name, offset))
        function = name if is_named else nameless(library, offset).function
        if known:
            frames.append(Place(function, posixpath.normpath(known[1]), int(known[2])))
        else:
            frames.append(Place(function))
    return of_stack(frames or [nameless(library, offset)])


def _may_hold(library: Path, function: str, offset: int) -> bool:
    """In a stripped library, addr2line names the nearest exported function, however far it is."""
    with library.open("rb") as file:
        elf = ELFFile(file)
        exported = elf.get_section_by_name(".dynsym")
        if elf.get_section_by_name(".symtab") or not isinstance(exported, SymbolTableSection):
            return True
        symbols = exported.get_symbol_by_name(function) or []
        return any(0 <= offset - each["st_value"] < each["st_size"] for each in symbols)
