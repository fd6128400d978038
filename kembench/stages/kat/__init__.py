"""Known answers, and agreement between implementations and the model."""

from kembench.stages.kat.comparisons import PROGRAMS, Comparisons

__all__ = ["PROGRAMS", "Comparisons"]
