"""Known answers, and agreement between implementations and the model."""

from kembench.kat.stage import PROGRAMS, KatStage

__all__ = ["PROGRAMS", "KatStage"]
