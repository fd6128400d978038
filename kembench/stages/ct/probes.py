"""Where the taint program sets its breakpoints, and the files that tell it so."""

import os
import platform
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kembench.build import Binary
from kembench.host.children import Children
from kembench.host.dynamic import dynamic_names
from kembench.records.measurements import OPERATIONS
from kembench.runner.coverage import Coverage
from kembench.runner.disassembly import Division, divisions

SETS_STOPS = platform.machine() in ("x86_64", "aarch64")  # as in ctcheck/published.c

# A stop acts only when it is first reached, so those in inner loops would add nothing but time.
_MOST_VISITS = 8
_DIVIDING_IN_LIBC = ("div", "ldiv", "lldiv", "imaxdiv")


@dataclass(frozen=True)
class Stop:
    """An instruction at which an operation's memory is searched for the contents of pk."""

    library: Path
    offset: int
    operation: str = "keypair"


def stops(binary: Binary, coverage: Coverage, operation: str = "keypair") -> list[Stop]:
    """Each call, return, and start or end of a loop, in the outer parts of the operation."""
    found = []
    for library in _code_of(binary):
        if (executed := coverage.get(library)) is None:
            continue
        previous = -1
        for offset, count in sorted(executed.counts.items()):
            is_call = offset in executed.calls or previous in executed.calls
            if count <= _MOST_VISITS and (is_call or count != executed.counts[previous]):
                found.append(Stop(library, offset, operation))
            previous = offset
    return found


def may_divide_elsewhere(binary: Binary) -> bool:
    return bool(binary.dependencies or _dividing_system_libraries(binary))


def divisions_elsewhere(
    children: Children, binary: Binary, coverages: Iterable[Coverage]
) -> list[Division]:
    """Those that run in other libraries. What does not run may be a table among the code."""
    further, prefixes = _code_of(binary)[1:], _dividing_system_libraries(binary)
    offsets: dict[Path, set[int]] = {}
    for coverage in coverages:
        for library, executed in coverage.items():
            if library in further or library.name.startswith(prefixes):
                offsets.setdefault(library, set()).update(executed.counts)
    return [
        division
        for library in sorted(offsets)
        for division in divisions(children, library)
        if division.offset in offsets[library]
    ]


def _code_of(binary: Binary) -> list[Path]:
    """As valgrind names the files, with the plug-in's first."""
    paths = (binary.library, *(each.path for each in binary.dependencies))
    return list(dict.fromkeys(path.resolve() for path in paths))


def _dividing_system_libraries(binary: Binary) -> tuple[str, ...]:
    """The starts of their names."""
    prefixes = set()
    for library in _code_of(binary):
        needed = dynamic_names(library).needed
        for prefix in ("libm.", "libgcc_s."):
            if any(name.startswith(prefix) for name in needed):
                prefixes.add(prefix)
        if needed and _imports_any(library, _DIVIDING_IN_LIBC):
            prefixes.add("libc.")
    return tuple(prefixes)


def _imports_any(library: Path, names: Sequence[str]) -> bool:
    with library.open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym")
        return isinstance(symbols, SymbolTableSection) and any(
            symbols.get_symbol_by_name(name) for name in names
        )


def _address(library: Path, offset: int) -> bytes:
    return os.fsencode(f"{offset} {library}\0")


def stops_file(listed: Sequence[Stop]) -> bytes:
    return b"".join(
        b"%d " % OPERATIONS.index(stop.operation) + _address(stop.library, stop.offset)
        for stop in listed
    )


def divisions_file(listed: Sequence[Division]) -> bytes:
    return b"".join(
        b"%d %d %d %d %d " % (each.unit, each.length, each.is_relative, each.register, each.width)
        + _address(each.library, each.offset)
        for each in listed
    )
