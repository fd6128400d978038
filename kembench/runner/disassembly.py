"""A library's instructions, as objdump reads them."""

import platform
import re
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from kembench.errors import PluginFault, ToolError
from kembench.host.children import Children
from kembench.records.evidence import DIVISION, SQUARE_ROOT

ON_ARM = platform.machine() == "aarch64"
PROBES_DIVISIONS = ON_ARM or platform.machine() == "x86_64"  # as in ctcheck/divisions.c

_X86_DIVISION = re.compile(
    r"^ *(?P<offset>[0-9a-f]+):\t(?P<code>[0-9a-f ]+)\t(?:[\w.]+ )*?"
    r"(?P<mnemonic>i?div[bwlq]?|v?(?:div|sqrt)[sp][sd]|fi?divr?[psl]?|fsqrt|fprem1?)"
    r"(?: +(?P<operands>[^\s#]*).*)?$",
    re.MULTILINE,
)
# With the last operand. SVE's are left out, as valgrind stops at them anyway.
_ARM_DIVISION = re.compile(
    r"^ *(?P<offset>[0-9a-f]+):\t[0-9a-f ]+\t(?P<mnemonic>[usf]div|fsqrt)\t.*, "
    r"(?P<bank>[wxhsdv])(?P<register>\d+|zr)(?:\.(?P<lanes>\d)(?P<lane>[hsd]))?$",
    re.MULTILINE,
)
_ARM_BYTES = {"w": 4, "x": 8, "h": 2, "s": 4, "d": 8}
_ARM_ZERO_REGISTER = 31


class Unit(IntEnum):
    """As in ctcheck/division_probe.h."""

    INTEGER = 0
    VECTOR = 1
    X87 = 2


@dataclass(frozen=True)
class Division:
    """An instruction whose time depends on its operands: a division or a square root."""

    library: Path
    offset: int
    kind: str  # of the finding, should an operand be secret
    unit: Unit
    length: int
    is_relative: bool  # an operand is addressed from rip
    register: int = 0  # on x86-64 that of a floating-point result, and on Arm the last operand
    width: int = 8  # in bytes, of that result or operand


def divisions(children: Children, library: Path) -> list[Division]:
    if not PROBES_DIVISIONS:
        return []
    listing = bytearray()  # all of it, which can be more than a child's log keeps
    command = ["objdump", "-d", "--insn-width=15", str(library)]
    try:
        children.run(command, 600, listing.extend).require_success()
    except PluginFault as fault:
        raise ToolError(f"objdump: {fault}") from None
    read = read_arm_divisions if ON_ARM else read_x86_divisions
    return read(library, listing.decode(errors="replace"))


def read_arm_divisions(library: Path, listing: str) -> list[Division]:
    found = []
    for line in _ARM_DIVISION.finditer(listing):
        if line["bank"] == "v":
            width = int(line["lanes"]) * _ARM_BYTES[line["lane"]]
        else:
            width = _ARM_BYTES[line["bank"]]
        found.append(
            Division(
                library=library,
                offset=int(line["offset"], 16),
                kind=SQUARE_ROOT if line["mnemonic"] == "fsqrt" else DIVISION,
                unit=Unit.VECTOR if line["mnemonic"].startswith("f") else Unit.INTEGER,
                length=4,
                is_relative=False,
                register=_ARM_ZERO_REGISTER if line["register"] == "zr" else int(line["register"]),
                width=width,
            )
        )
    return found


def read_x86_divisions(library: Path, listing: str) -> list[Division]:
    found = []
    for line in _X86_DIVISION.finditer(listing):
        name, operands = line["mnemonic"], line["operands"] or ""
        unit, register, width = Unit.INTEGER, 0, 8
        if name.startswith("f"):
            unit = Unit.X87
            if stacked := re.search(r",%st\((\d)\)$", operands):
                register = int(stacked[1]) - 1 if name.endswith("p") else int(stacked[1])
        elif name.endswith(("ss", "sd", "ps", "pd")):
            vector = re.search(r"%([xy])mm(\d|1[0-5])$", operands)
            if not vector:  # AVX-512, at which valgrind stops anyway
                continue
            unit, register = Unit.VECTOR, int(vector[2])
            width = {"ss": 4, "sd": 8}.get(name[-2:], 32 if vector[1] == "y" else 16)
        found.append(
            Division(
                library=library,
                offset=int(line["offset"], 16),
                kind=SQUARE_ROOT if "sqrt" in name else DIVISION,
                unit=unit,
                length=len(line["code"].split()),
                is_relative="(%rip)" in operands,
                register=max(register, 0),
                width=width,
            )
        )
    return found


def mnemonic(children: Children, library: Path, offset: int) -> str | None:
    span = [f"--start-address={offset}", f"--stop-address={offset + 15}"]
    listing = children.output_of(["objdump", "-d", "--no-show-raw-insn", *span, library])
    found = re.search(rf"^ *{offset:x}:\t(\S+)", listing, re.MULTILINE)
    return found[1] if found else None
