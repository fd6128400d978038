"""Constant time: taint tracking under valgrind, and dudect's timing statistics."""

from kembench.ct.stage import PROGRAMS, CtStage, control_plugins

__all__ = ["PROGRAMS", "CtStage", "control_plugins"]
