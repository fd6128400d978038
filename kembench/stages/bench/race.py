"""Running harness/bench.cc in fresh processes, and gathering its samples."""

import json
import random
import shutil
import struct
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.build.dependencies import side_by_side
from kembench.errors import PluginFault, ToolError
from kembench.host.files import MIB
from kembench.host.workspace import Workspace
from kembench.records.measurements import PARSING, Samples, Schedule
from kembench.records.statistics import BLOCKS

# For each plug-in, by its number, and each operation or kernel: one Samples for each process.
SamplesByPlugin = dict[int, dict[str, list[Samples]]]

BLOCK_SECONDS = 0.25  # a shorter race may fall wholly into one burst of a neighbour's work
_VARIATION = 10  # of a key generation that retries
_MOST_KEPT = 512 * MIB  # of copies; a libcrypto has 7 MiB, and a race up to 400 processes
_NOBODY = 0xFFFFFFFF
PREPARED = "prepared "  # before the names of the times of a plug-in that parses its keys


class FailureInRace(Exception):
    def __init__(self, plugin: int, cause: PluginFault | ToolError) -> None:
        self.plugin, self.cause = plugin, cause


def in_blocks(processes: range, block_seconds: float = BLOCK_SECONDS) -> Iterator[range]:
    """Yields the processes block by block, and pauses where a block would start early."""
    start, count = time.monotonic(), len(processes)
    for block in range(BLOCKS):
        time.sleep(max(start + block * block_seconds - time.monotonic(), 0))
        yield processes[count * block // BLOCKS : count * (block + 1) // BLOCKS]


class RaceRunner:
    def __init__(self, workspace: Workspace, program: Path, counter: str) -> None:
        self._workspace, self._program, self._counter = workspace, program, counter
        self._kept: deque[tuple[Path, int]] = deque()  # folders of copies, with their bytes

    def _keep(self, folder: Path, size: int) -> None:
        while self._kept and size + sum(size for _, size in self._kept) > _MOST_KEPT:
            oldest, _ = self._kept.popleft()
            shutil.rmtree(oldest, ignore_errors=True)
        self._kept.append((folder, size))

    def run_process(
        self,
        binaries: Mapping[int, Binary],
        subject: str,
        schedule: Schedule,
        process: int,
        race_folder: Path,
        results: SamplesByPlugin,
        round_trip_seconds: float = 0,
    ) -> None:
        """Adds one process's samples to `results`. `subject` is "operations" or "kernels".

        The caller keeps `race_folder` until the race ends. Otherwise the next copies of the
        libraries would get the same physical pages. `round_trip_seconds` is an estimate for all
        plug-ins together, which keeps slow code from counting as hung.
        """
        seed = self._workspace.seed_for("race", subject, process)
        folder = Path(tempfile.mkdtemp(dir=race_folder))
        order = random.Random(seed).sample(list(binaries), len(binaries))
        out, track = folder / "samples.json", folder / "track"
        track.write_bytes(struct.pack("<I", _NOBODY))
        if subject == "kernels":
            binaries = {i: binary.with_kernels() for i, binary in binaries.items()}
        # Loading one path twice would give the same code, so each plugin gets its own copy.
        copies = side_by_side(binaries, folder)
        self._keep(folder, sum(each.library.stat().st_size for each in binaries.values()))
        command = [*copies.prefix, self._program, out, track, self._counter, seed]
        command += [schedule.rounds, schedule.block, subject]
        for plugin in order:
            command += copies.binaries[plugin].arguments()

        expected = round_trip_seconds * schedule.rounds * (schedule.block + 1)
        seconds = max(self._workspace.deadline * len(binaries), round(_VARIATION * expected))
        finished = self._workspace.children.run(command, seconds)
        try:
            finished.require_success()
            if not out.exists():
                raise finished.fault("ended the process")
        except (PluginFault, ToolError) as error:
            (position,) = struct.unpack("<I", track.read_bytes())
            if position == _NOBODY:
                raise ToolError(f"the timing harness failed: {error}") from None
            raise FailureInRace(order[position % len(order)], error) from None

        output = json.loads(out.read_text())
        for comparison in output["comparisons"]:
            for position, readings in comparison["samples"].items():
                samples = Samples(
                    batch=comparison["batch"], overhead=output["overhead"], readings=readings
                )
                form, place = divmod(int(position), len(order))
                timed = results.setdefault(order[place], {})
                timed.setdefault(_name_of(comparison["name"], form), []).append(samples)


def _name_of(operation: str, form: int) -> str:
    """`form` is a Form of harness/bench.cc."""
    if form == 0:
        return operation
    return PREPARED + (operation if form == 1 else PARSING[operation])
