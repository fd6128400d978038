"""Conformance: the GoogleTest suite of harness/conformance/, the sanitizers, and fuzzing."""

from kembench.stages.check.extent import Extent
from kembench.stages.check.suite import PROGRAMS, Suite, reference_of

__all__ = ["PROGRAMS", "Suite", "Extent", "reference_of"]
