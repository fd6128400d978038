"""Conformance: the GoogleTest suite of harness/conformance/, the sanitizers, and fuzzing."""

from kembench.check.extent import Extent
from kembench.check.stage import PROGRAMS, CheckStage, reference_of

__all__ = ["PROGRAMS", "CheckStage", "Extent", "reference_of"]
