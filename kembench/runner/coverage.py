"""Which instructions a program runs under valgrind, and how often, by callgrind."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from kembench.host.children import Children, Command
from kembench.host.prefixes import under_valgrind

_OPTIONS = (
    "--command-line-only=yes",
    "--tool=callgrind",
    "--dump-instr=yes",
    "--dump-line=no",
    "--compress-pos=no",
    "--compress-strings=no",
)
_TRIGGER = re.compile(r"^desc: Trigger: Client Request: (\w+)$", re.MULTILINE)


@dataclass
class Executed:
    """Of one library, by offset."""

    counts: Counter[int] = field(default_factory=Counter)
    calls: set[int] = field(default_factory=set)
    jumps: Counter[int] = field(default_factory=Counter)  # how often a conditional one was taken


Coverage = dict[Path, Executed]


def cover(
    children: Children, command: Command, seconds: float, *, jumps: bool = False
) -> dict[str, Coverage]:
    """By the name that the program gave to each dump, or "" for the rest. A program that does not
    reach its end still gives the dumps so far."""
    parts: dict[str, Coverage] = {}
    with children.new_folder() as folder:
        # Relative, as valgrind would expand a % in the path.
        output = f"--callgrind-out-file={Path(folder).name}/dump"
        options = [*_OPTIONS, output, f"--collect-jumps={'yes' if jumps else 'no'}"]
        children.run(under_valgrind([*options, *command]), seconds)
        for file in Path(folder).iterdir():
            text = os.fsdecode(file.read_bytes())
            trigger = _TRIGGER.search(text)
            parts[trigger[1] if trigger else ""] = read_dump(text)
    return parts


def read_dump(text: str) -> Coverage:
    libraries: dict[str, Executed] = defaultdict(Executed)
    library, is_call, taken = "???", False, 0
    for line in text.split("\n"):
        if line.startswith("ob="):
            library = line.removeprefix("ob=")
        elif line.startswith("calls="):
            is_call = True  # the next line has the cost of the callee
        elif jump := re.match(r"jcnd=(\d+)/", line):
            taken = int(jump[1])  # the next line has the jump's own address
        elif taken and line.startswith("0x"):
            libraries[library].jumps[int(line.split()[0], 16)] += taken
            taken = 0
        elif cost := re.fullmatch(r"(0x[0-9a-f]+) (\d+)", line):
            if is_call:
                libraries[library].calls.add(int(cost[1], 16))
            else:
                libraries[library].counts[int(cost[1], 16)] += int(cost[2])
            is_call = False
    return {Path(name): executed for name, executed in libraries.items() if name != "???"}
