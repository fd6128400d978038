"""Running harness/bench.cc in fresh processes, and gathering its samples."""

import json
import random
import struct
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.build.dependencies import side_by_side
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.records.measurements import Samples, Schedule
from kembench.records.statistics import BLOCKS

# For each plug-in, by its number, and each operation or kernel: one Samples for each process.
SamplesByPlugin = dict[int, dict[str, list[Samples]]]

BLOCK_SECONDS = 0.25  # a shorter race may fall wholly into one burst of a neighbour's work
_VARIATION = 10  # of a key generation that retries
_NOBODY = 0xFFFFFFFF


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
            raise FailureInRace(order[position], error) from None

        output = json.loads(out.read_text())
        for comparison in output["comparisons"]:
            for position, readings in comparison["samples"].items():
                samples = Samples(
                    batch=comparison["batch"], overhead=output["overhead"], readings=readings
                )
                timed = results.setdefault(order[int(position)], {})
                timed.setdefault(comparison["name"], []).append(samples)
