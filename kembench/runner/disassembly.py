"""A library's instructions, as objdump reads them."""

import platform
import re
from pathlib import Path

from kembench.errors import PluginFault, ToolError
from kembench.host.children import Children

PROBES_DIVISIONS = platform.machine() == "x86_64"  # as in ctcheck/divisions.c

_DIVISION = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f ]+)\t(?:\S+ )*?i?div[bwlq]? ", re.MULTILINE)


def divisions(children: Children, library: Path) -> list[tuple[int, int]]:
    """The offset and length of each integer division."""
    if not PROBES_DIVISIONS:
        return []
    listing = bytearray()  # all of it, which can be more than a child's log keeps
    command = ["objdump", "-d", "--insn-width=15", str(library)]
    try:
        children.run(command, 600, listing.extend).require_success()
    except PluginFault as fault:
        raise ToolError(f"objdump: {fault}") from None
    found = _DIVISION.findall(listing.decode(errors="replace"))
    return [(int(offset, 16), len(code.split())) for offset, code in found]


def mnemonic(children: Children, library: Path, offset: int) -> str | None:
    span = [f"--start-address={offset}", f"--stop-address={offset + 15}"]
    listing = children.output_of(["objdump", "-d", "--no-show-raw-insn", *span, library])
    found = re.search(rf"^ *{offset:x}:\t(\S+)", listing, re.MULTILINE)
    return found[1] if found else None
