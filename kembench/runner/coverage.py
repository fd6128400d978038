"""Which instructions a program runs under valgrind, and how often, by callgrind."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection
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
_ANONYMOUS_CODE = re.compile(r"kembench code (\d+) (\d+) (\d+) (.+)$", re.MULTILINE)


@dataclass
class Executed:
    """Of one library, by offset."""

    counts: Counter[int] = field(default_factory=Counter)
    calls: set[int] = field(default_factory=set)
    jumps: Counter[int] = field(default_factory=Counter)  # how often a conditional one was taken


Coverage = dict[Path, Executed]


@dataclass(frozen=True)
class AnonymousCode:
    """Code for which callgrind gives whole addresses; ctcheck/anonymous_code.h says why."""

    library: str
    base: int
    addresses: range


def cover(
    children: Children, command: Command, seconds: float, *, jumps: bool = False
) -> dict[str, Coverage]:
    """By the name that the program gave to each dump, or "" for the rest. A program that does not
    reach its end still gives the dumps so far."""
    parts: dict[str, Coverage] = {}
    with children.new_folder() as folder:
        # Relative, as valgrind would expand a % in the path.
        output = f"--callgrind-out-file={Path(folder).name}/dump"
        logging = f"--log-file={Path(folder).name}/log"
        options = [*_OPTIONS, output, logging, f"--collect-jumps={'yes' if jumps else 'no'}"]
        children.run(under_valgrind([*options, *command]), seconds)
        texts = {file.name: os.fsdecode(file.read_bytes()) for file in Path(folder).iterdir()}
    anonymous = read_anonymous_code(texts.pop("log", ""))
    for text in texts.values():
        trigger = _TRIGGER.search(text)
        parts[trigger[1] if trigger else ""] = read_dump(text, anonymous)
    return parts


def read_anonymous_code(log: str) -> set[AnonymousCode]:
    return {
        AnonymousCode(library, int(base), range(int(begin), int(end)))
        for base, begin, end, library in _ANONYMOUS_CODE.findall(log)
    }


def read_dump(text: str, anonymous: Collection[AnonymousCode] = ()) -> Coverage:
    libraries: dict[str, Executed] = defaultdict(Executed)
    library, is_call, taken = "???", False, 0

    def locate(position: str) -> tuple[Executed, int]:
        address = int(position, 16)
        for code in anonymous:
            if address in code.addresses:
                return libraries[code.library], address - code.base
        return libraries[library], address

    for line in text.split("\n"):
        if line.startswith("ob="):
            library = line.removeprefix("ob=")
        elif line.startswith("calls="):
            is_call = True  # the next line has the cost of the callee
        elif jump := re.match(r"jcnd=(\d+)/", line):
            taken = int(jump[1])  # the next line has the jump's own address
        elif taken and line.startswith("0x"):
            executed, offset = locate(line.split()[0])
            executed.jumps[offset] += taken
            taken = 0
        elif cost := re.fullmatch(r"(0x[0-9a-f]+) (\d+)", line):
            executed, offset = locate(cost[1])
            if is_call:
                executed.calls.add(offset)
            else:
                executed.counts[offset] += int(cost[2])
            is_call = False
    return {Path(name): executed for name, executed in libraries.items() if name != "???"}
