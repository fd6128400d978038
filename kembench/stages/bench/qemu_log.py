"""Exact instruction counts from the log of qemu-aarch64, which needs no plug-in of QEMU's.

QEMU lists the instructions of each block when it translates it, and writes a line whenever a block
runs. harness/emulated_count.c marks the stretches to count.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kembench.build.cross import qemu_aarch64
from kembench.errors import ToolError
from kembench.host.children import Children, Command

KNOWN_INSTRUCTIONS = 1000

_MARK = b"] count_mark\n"
_ADDRESS = re.compile(rb"0x([0-9a-f]+): +([0-9a-f]{8} )?")
_RAW_BYTES = b"OBJD-T: "  # how a QEMU without a disassembler lists instructions

Stretch = Counter[int]  # the instructions that ran in each block, by its address


def read_stretches(log: Iterable[bytes]) -> list[Stretch]:
    sizes: dict[int, int] = {}
    block = None  # the one that is being listed
    runs: Counter[bytes] = Counter()
    between_marks: list[Counter[bytes]] = []
    for line in log:
        if line.endswith(_MARK):
            between_marks.append(runs)
            runs = Counter()
        elif line.startswith(b"Trace"):
            runs[line] += 1
        elif line.startswith(b"IN:"):
            block = None
        elif listed := _ADDRESS.match(line):
            if block is None:
                block = int(listed[1], 16)
                sizes[block] = 0
            if listed[2]:
                sizes[block] += 1
        elif line.startswith(_RAW_BYTES) and block is not None:
            sizes[block] += len(line.removeprefix(_RAW_BYTES).strip()) // 8

    stretches = []
    for runs in between_marks[1::2]:
        stretch = Stretch()
        for line, times in runs.items():
            address = int(line.split(b"/")[1], 16)
            stretch[address] += times * sizes.get(address, 0)
        stretches.append(stretch)
    return stretches


def counted_calls(children: Children, command: Command, deadline: float) -> list[int]:
    """The instructions of each call that this command of `emulated-count` makes."""
    with children.new_folder() as folder, ThreadPoolExecutor(1) as pool:
        # A pipe, since the log of a slow scheme has gigabytes.
        pipe = Path(folder, "log")
        os.mkfifo(pipe)
        # While this end is open, the reader neither waits for QEMU to start nor stops early.
        with open(os.open(pipe, os.O_RDWR), "wb") as held_open, pipe.open("rb") as log:
            reading = pool.submit(read_stretches, log)
            # Relative, as QEMU would expand a % in the path.
            options = ["-d", "in_asm,exec,nochain", "-D", f"{Path(folder).name}/log"]
            try:
                finished = children.run([*qemu_aarch64(), *options, *command], deadline)
            finally:
                held_open.close()
                totals = [stretch.total() for stretch in reading.result()]
    if finished.hung:
        raise ToolError(f"too slow to count within {deadline:g} s; a longer --deadline may do")
    finished.require_success()
    if len(totals) < 2 or totals[1] - totals[0] != KNOWN_INSTRUCTIONS:
        raise ToolError("the log of this qemu-aarch64 does not give a loop's known length")
    return [total - totals[0] for total in totals[2:]]
