"""`bench` on emulated 64-bit Arm: instructions, stack and code size. None depends on the host."""

from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.build.cross import aarch64_programs, qemu_aarch64
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.records.measurements import OPERATIONS, Footprint, Race, Samples, Schedule
from kembench.stages.bench.counting import COUNTER
from kembench.stages.bench.paired import BenchResult
from kembench.stages.bench.profile import profile
from kembench.stages.bench.qemu_log import counted_calls
from kembench.stages.bench.race import SamplesByPlugin

TRIPS = 9  # only the coins make one differ from another


class EmulatorCount:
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
        """Kernels are not counted. Each round trip stands for a process of the paired race."""
        result, footprints = BenchResult(), dict[int, Footprint]()
        schedule = Schedule(processes=processes or TRIPS, rounds=1, block=1)
        samples: SamplesByPlugin = {}

        def measure(i: int) -> None:
            try:
                footprint = self._footprint(binaries[i])
                calls = self._count(binaries[i], schedule.processes)
            except (PluginFault, ToolError) as error:
                result.blame(i, "bench", error)
                return
            samples[i] = {
                op: [Samples(batch=1, overhead=0, readings=[count]) for count in calls[op]]
                for op in OPERATIONS
            }
            means = {op: round(sum(calls[op]) / len(calls[op])) for op in OPERATIONS}
            footprints[i] = footprint.model_copy(update={"instructions": means})

        self._workspace.in_parallel("Counting instructions", measure, list(binaries))
        if samples:
            result.sum_up(samples, {}, footprints, drift=0)  # counts do not drift
            method = (
                f"{COUNTER.unit}, counted exactly under qemu-aarch64, the C library's included; "
                f"{schedule.processes} calls, on the same coins for all"
            )
            result.race = Race(
                counter=COUNTER, schedule=schedule, kernel_schedule=None, method=method
            )
        return result

    def _program(self, binary: Binary, name: str) -> Path:
        assert binary.toolchain is not None
        return self._workspace.root / aarch64_programs(binary.toolchain) / name

    def _footprint(self, binary: Binary) -> Footprint:
        """Without the share of hashing, which would be one of the emulator's time."""
        program = self._program(binary, "profile")
        found = profile(self._workspace, program, binary, qemu_aarch64(), milliseconds=0)
        return found.footprint.model_copy(update={"hash_share": None, "profile": None})

    def _count(self, binary: Binary, trips: int) -> dict[str, list[int]]:
        program = self._program(binary, "emulated-count")
        seed = self._workspace.seed_for("count")
        # The log slows a call down many times over, so each trip has the whole deadline.
        calls = counted_calls(
            self._workspace.children,
            [program, seed, trips, *binary.arguments()],
            self._workspace.deadline * trips,
        )
        if len(calls) != trips * len(OPERATIONS):
            raise PluginFault("ended the process")
        return {op: calls[i :: len(OPERATIONS)] for i, op in enumerate(OPERATIONS)}
