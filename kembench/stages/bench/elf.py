"""Code size, from a library's sections."""

from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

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
