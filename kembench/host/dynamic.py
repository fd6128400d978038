"""What a shared library asks of the loader."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSegment
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

_OF_THE_LANGUAGE = ("libc.", "libm.", "libstdc++.", "libgcc_s.", "ld-linux")
_OF_THE_SANITIZERS = ("libasan.", "libubsan.")


@dataclass(frozen=True)
class DynamicNames:
    soname: str = ""
    needed: list[str] = field(default_factory=list)
    offsets: dict[str, int] = field(default_factory=dict)  # in the file: of all those names
    opens_libraries: bool = False

    @property
    def unusual_libraries(self) -> list[str]:
        usual = (*_OF_THE_LANGUAGE, *_OF_THE_SANITIZERS)
        return [name for name in self.needed if not name.startswith(usual)]


def dynamic_names(library: Path) -> DynamicNames:
    """Empty for a file that is no shared library; the loader says what is wrong with that."""
    try:
        with library.open("rb") as file:
            for segment in ELFFile(file).iter_segments():
                if isinstance(segment, DynamicSegment):
                    return _names(segment)
    except (ELFError, OSError):
        pass
    return DynamicNames()


def exported_among(library: Path, names: Iterable[str]) -> set[str]:
    """Those that it defines itself. Empty for a file that is no shared library."""
    try:
        with library.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".dynsym")
            if not isinstance(table, SymbolTableSection):
                return set()
            strings = table.stringtable.data()  # parsing every symbol of libcrypto takes long
            mentioned = {name for name in names if f"{name}\0".encode() in strings}
            symbols = table.iter_symbols() if mentioned else ()
            return {s.name for s in symbols if s["st_shndx"] != "SHN_UNDEF"} & mentioned
    except (ELFError, OSError):
        return set()


def _names(segment: DynamicSegment) -> DynamicNames:
    _, start = segment.get_table_offset("DT_STRTAB")
    (size,) = (tag["d_val"] for tag in segment.iter_tags("DT_STRSZ"))
    assert start is not None
    segment.stream.seek(start)
    strings = segment.stream.read(size)
    soname, needed, offsets = "", [], {}
    for tag in segment.iter_tags():
        if tag["d_tag"] in ("DT_NEEDED", "DT_SONAME"):
            name = os.fsdecode(strings[tag["d_val"] :].partition(b"\0")[0])
            offsets[name] = start + tag["d_val"]
            if tag["d_tag"] == "DT_NEEDED":
                needed.append(name)
            else:
                soname = name
    opens_libraries = b"dlopen\0" in strings or b"dlmopen\0" in strings
    return DynamicNames(soname, needed, offsets, opens_libraries)
