"""Code that brings a language's run time, and what the checks then cannot tell about it."""

from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile

from kembench.build import Binary
from kembench.records.properties import SETS_UP, WIPES_SECRETS

_OWN_STACKS = "Go runs on stacks of its own, which this test does not see"
_OWN_GLOBALS = "Go's run time keeps writing to its globals, which hides those of the scheme"

# By the name of a test of `check`, or of a check of `ct`.
BEYOND_GO = {
    "failed allocations": "Go has its own allocator, and stops the process if memory runs out",
    "writable globals": _OWN_GLOBALS,
    "stale stack": _OWN_STACKS,
    SETS_UP: _OWN_GLOBALS,
    WIPES_SECRETS: _OWN_STACKS,
    "taint": "Go moves its stacks and collects garbage in threads of its own, so neither "
    "valgrind nor the trace can follow a secret",
    "memcheck": "valgrind takes Go's changes of stack for memory errors",
}


def has_go_runtime(binary: Binary) -> bool:
    if binary.launch:
        return False
    libraries = [binary.library, *(each.path for each in binary.dependencies)]
    return any(map(_is_from_go, libraries))


def _is_from_go(library: Path) -> bool:
    """Go's linker writes this section, and `strip` leaves it."""
    try:
        with library.open("rb") as file:
            return ELFFile(file).get_section_by_name(".go.buildinfo") is not None
    except (ELFError, OSError):  # the loader says what is wrong with it
        return False
