"""Running harness/bench.cc in fresh processes, and gathering its samples."""

import json
import random
import shutil
import struct
from collections.abc import Callable, Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.measurements import Samples, Schedule
from kembench.workspace import Workspace

# For each entrant and each operation or kernel: one Samples for each process.
Results = dict[int, dict[str, list[Samples]]]
# The entrants of a process, given its number and its folder.
Field = Callable[[int, Path], Mapping[int, Binary]]

_NOBODY = 0xFFFFFFFF


class Disqualified(Exception):
    def __init__(self, entrant: int, cause: PluginFault | ToolError) -> None:
        self.entrant, self.cause = entrant, cause


class Racer:
    def __init__(self, workspace: Workspace, program: Path, counter: str) -> None:
        self._workspace, self._program, self._counter = workspace, program, counter

    def race(self, entrants: Field, subject: str, schedule: Schedule, first: int = 0) -> Results:
        """`subject` is "operations" or "kernels". Processes are numbered from `first`."""
        results: Results = {}
        with (
            self._workspace.phase(f"Timing {subject}", schedule.processes) as advance,
            self._workspace.children.new_folder() as folder,
        ):
            # The copies stay until the end; else the next ones would get the same physical pages.
            for process in range(first, first + schedule.processes):
                own = Path(folder, str(process))
                own.mkdir()
                seed = self._workspace.seed_for("race", subject, process)
                self._one_process(entrants(process, own), subject, schedule, seed, own, results)
                advance()
        return results

    def _one_process(
        self,
        entrants: Mapping[int, Binary],
        subject: str,
        schedule: Schedule,
        seed: int,
        folder: Path,
        results: Results,
    ) -> None:
        order = random.Random(seed).sample(list(entrants), len(entrants))
        out, track = folder / "samples.json", folder / "track"
        track.write_bytes(struct.pack("<I", _NOBODY))
        command: list[str | int | Path] = [self._program, out, track, self._counter, seed]
        command += [schedule.rounds, schedule.block, subject]
        for entrant in order:
            binary = entrants[entrant]
            source = binary.kernel_library if subject == "kernels" else binary.library
            assert source is not None
            # Loading one path twice would give the same code, so each entrant gets its own copy.
            command += binary.arguments(shutil.copyfile(source, folder / f"{entrant}.so"))

        finished = self._workspace.children.run(command, self._workspace.deadline * len(entrants))
        try:
            finished.require_success()
            if not out.exists():
                raise PluginFault("ended the process")
        except (PluginFault, ToolError) as error:
            (position,) = struct.unpack("<I", track.read_bytes())
            if position == _NOBODY:
                raise ToolError(f"the timing harness failed: {error}") from None
            raise Disqualified(order[position], error) from None

        output = json.loads(out.read_text())
        for comparison in output["comparisons"]:
            for position, readings in comparison["samples"].items():
                samples = Samples(
                    batch=comparison["batch"], overhead=output["overhead"], readings=readings
                )
                own = results.setdefault(order[int(position)], {})
                own.setdefault(comparison["name"], []).append(samples)
