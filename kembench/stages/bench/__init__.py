"""Cycles and memory, by paired comparison; docs/measuring.md gives the method."""

from collections.abc import Mapping

from kembench.host.targets import CORTEX_M4, JVM, NATIVE, Target
from kembench.stages.bench.counting import BoardCount
from kembench.stages.bench.jmh import JmhRace
from kembench.stages.bench.paired import PROGRAMS, PairedRace

STAGES: Mapping[Target, type[PairedRace | BoardCount | JmhRace]] = {
    NATIVE: PairedRace,
    CORTEX_M4: BoardCount,
    JVM: JmhRace,
}

__all__ = ["PROGRAMS", "STAGES", "PairedRace"]
