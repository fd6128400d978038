"""Code size and the share of hashing, from a library's sections and symbols."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

HASH_SYMBOLS = (
    "*keccak*",
    "*fips202*",
    "*shake*",
    "*sha1*",
    "*sha2*",
    "*sha3*",
    "*sha512*",
    "*blake*",
    "*aes*",
)
_UNWINDING = (".eh_frame", ".gcc_except_table")


def code_bytes(library: Path) -> int:
    """Instructions and initialised data, without the loader's and the unwinder's tables."""
    with library.open("rb") as file:
        return sum(
            section["sh_size"]
            for section in ELFFile(file).iter_sections("SHT_PROGBITS")
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC and not section.name.startswith(_UNWINDING)
        )


def writable_bytes(library: Path) -> int:
    with library.open("rb") as file:
        sections = ELFFile(file).iter_sections()
        return sum(each["sh_size"] for each in sections if each["sh_flags"] & SH_FLAGS.SHF_WRITE)


def hash_share(library: Path, offsets: Sequence[int], patterns: Sequence[str]) -> float | None:
    """The share of samples within functions named like `patterns`; None if none is."""
    with library.open("rb") as file:
        elf = ELFFile(file)
        table = elf.get_section_by_name(".symtab")
        if not isinstance(table, SymbolTableSection) or not offsets:
            return None
        code = [
            range(segment["p_vaddr"], segment["p_vaddr"] + segment["p_memsz"])
            for segment in elf.iter_segments("PT_LOAD")
            if segment["p_flags"] & P_FLAGS.PF_X
        ]
        functions = sorted(
            (symbol["st_value"], symbol["st_size"], symbol.name.lower())
            for symbol in table.iter_symbols()
            if _is_function(symbol["st_info"]) and any(symbol["st_value"] in part for part in code)
        )
    # Assembly often states no size; it then reaches to the next function.
    starts = sorted({start for start, _, _ in functions} | {part.stop for part in code})
    hashing = [
        range(start, start + size if size else starts[starts.index(start) + 1])
        for start, size, name in functions
        if any(fnmatchcase(name, pattern.lower()) for pattern in patterns)
    ]
    if not hashing:
        return None
    return sum(any(offset in span for span in hashing) for offset in offsets) / len(offsets)


def _is_function(info: dict[str, str]) -> bool:
    """Assembly often gives no type. Its local labels are then places within a function."""
    return info["type"] == "STT_FUNC" or (info["type"], info["bind"]) == (
        "STT_NOTYPE",
        "STB_GLOBAL",
    )
