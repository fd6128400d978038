"""Cycles and memory, by paired comparison; docs/measuring.md gives the method."""

from kembench.bench.stage import PROGRAMS, BenchStage

__all__ = ["PROGRAMS", "BenchStage"]
