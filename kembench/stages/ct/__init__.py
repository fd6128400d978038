"""Constant time: taint tracking under valgrind, and dudect's timing statistics."""

from kembench.stages.ct.checks import PROGRAMS, ConstantTimeChecks, control_plugins

__all__ = ["PROGRAMS", "ConstantTimeChecks", "control_plugins"]
