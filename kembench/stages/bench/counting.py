"""`bench` by counting instructions, and the counts of the emulated Cortex-M4.

Those are instructions, stack and flash. None depends on the host.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kembench.build import Binary
from kembench.build.cross import counting_command
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.records.measurements import OPERATIONS, Counter, Footprint, Race, Samples, Schedule
from kembench.stages.bench import elf
from kembench.stages.bench.paired import BenchResult
from kembench.stages.bench.race import SamplesByPlugin

COUNTER = Counter(name="icount", unit="emulated instructions (not cycles)", per_second=1e9)
PROCESSES, CALLS = 8, 5  # only the coins make one call differ from another


Counts = dict[str, list[Samples]]  # by operation


class InstructionCount(ABC):
    """Counts do not disturb each other, so the plug-ins run in parallel."""

    def __init__(self, workspace: Workspace, _programs: Mapping[str, Path]) -> None:
        self._workspace = workspace

    @staticmethod
    def programs() -> list[str]:
        """None runs on the host."""
        return []

    def run(
        self,
        binaries: Mapping[int, Binary],
        processes: int | None,
        most: int | None = None,
        *,
        kernels: bool,
    ) -> BenchResult:
        """Kernels are not counted."""
        result, footprints = BenchResult(), dict[int, Footprint]()
        schedule = self._schedule(processes)
        samples: SamplesByPlugin = {}

        def measure(i: int) -> None:
            try:
                samples[i], footprints[i] = self._measure(binaries[i], schedule)
            except (PluginFault, ToolError) as error:
                result.blame(i, "bench", error)

        self._workspace.in_parallel("Counting instructions", measure, list(binaries))
        if samples:
            result.sum_up(samples, {}, footprints, drift=0)  # counts do not drift
            method = (
                f"{COUNTER.unit}, {self._how()}; "
                f"{schedule.processes * schedule.block} calls, on the same coins for all"
            )
            result.race = Race(
                counter=COUNTER, schedule=schedule, kernel_schedule=None, method=method
            )
        return result

    @abstractmethod
    def _schedule(self, processes: int | None) -> Schedule: ...

    @abstractmethod
    def _measure(self, binary: Binary, schedule: Schedule) -> tuple[Counts, Footprint]: ...

    @abstractmethod
    def _how(self) -> str:
        """The words that state the method."""


class BoardCount(InstructionCount):
    def _schedule(self, processes: int | None) -> Schedule:
        return Schedule(processes=processes or PROCESSES, rounds=1, block=CALLS)

    def _measure(self, binary: Binary, schedule: Schedule) -> tuple[Counts, Footprint]:
        counts = [self._count(binary, each) for each in range(schedule.processes)]
        samples = {
            op: [Samples(batch=1, overhead=0, readings=c[op]["readings"]) for c in counts]
            for op in OPERATIONS
        }
        return samples, _footprint(binary, counts)

    def _how(self) -> str:
        return "in steps of 40, on QEMU's mps2-an386"

    def _count(self, binary: Binary, process: int) -> dict[str, Any]:
        seed = self._workspace.seed_for("count", process)
        command = counting_command(binary.library, [seed, CALLS])
        finished = self._workspace.children.run(command, self._workspace.deadline)
        finished.require_success()
        try:
            counts: dict[str, Any] = json.loads(finished.output.splitlines()[-1])
        except (IndexError, ValueError):
            raise PluginFault("ended the process") from None
        return counts


def _footprint(binary: Binary, counts: list[dict[str, Any]]) -> Footprint:
    stack, coins = (
        {op: max(each[op][figure] for each in counts) for op in OPERATIONS}
        for figure in ("stack", "coins")
    )
    buffers = sum(binary.plugin.scheme.lengths.values())
    heap = max(each["heap"] for each in counts)
    return Footprint(
        stack_bytes=stack,
        coin_bytes=coins,
        code_bytes=elf.code_bytes(binary.library),
        hash_share=None,
        ram_bytes=max(stack.values()) + elf.writable_bytes(binary.library) + heap + buffers,
    )
