"""Cycles and memory, by paired comparison; docs/measuring.md gives the method."""

from collections.abc import Mapping

from kembench.bench.counting import CountingStage
from kembench.bench.jmh import JmhStage
from kembench.bench.stage import PROGRAMS, BenchStage
from kembench.targets import CORTEX_M4, JVM, NATIVE, Target

STAGES: Mapping[Target, type[BenchStage | CountingStage | JmhStage]] = {
    NATIVE: BenchStage,
    CORTEX_M4: CountingStage,
    JVM: JmhStage,
}

__all__ = ["PROGRAMS", "STAGES", "BenchStage"]
