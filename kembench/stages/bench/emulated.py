"""`bench` on emulated 64-bit Arm: instructions, stack and code size. None depends on the host."""

from pathlib import Path

from kembench.build import Binary
from kembench.build.cross import aarch64_programs, qemu_aarch64
from kembench.errors import PluginFault
from kembench.records.measurements import OPERATIONS, Footprint, Samples, Schedule
from kembench.stages.bench.counting import Counts, InstructionCount
from kembench.stages.bench.profile import profile
from kembench.stages.bench.qemu_log import counted_calls

TRIPS = 9  # only the coins make one differ from another


class EmulatorCount(InstructionCount):
    def _schedule(self, processes: int | None) -> Schedule:
        """Each round trip stands for a process of the paired race."""
        return Schedule(processes=processes or TRIPS, rounds=1, block=1)

    def _measure(self, binary: Binary, schedule: Schedule) -> tuple[Counts, Footprint]:
        footprint = self._footprint(binary)
        calls = self._count(binary, schedule.processes)
        samples = {
            op: [Samples(batch=1, overhead=0, readings=[count]) for count in calls[op]]
            for op in OPERATIONS
        }
        means = {op: round(sum(calls[op]) / len(calls[op])) for op in OPERATIONS}
        return samples, footprint.model_copy(update={"instructions": means})

    def _how(self) -> str:
        return "counted exactly under qemu-aarch64, the C library's included"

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
