"""Conformance: the GoogleTest suite of harness/conformance.cc, one process for each test."""

from kembench.check.stage import PROGRAMS, CheckStage

__all__ = ["PROGRAMS", "CheckStage"]
