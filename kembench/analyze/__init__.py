"""Sizes, failure probability and security, from a scheme's parameters."""

from kembench.analyze.figures import Analysis, Failure, Security
from kembench.analyze.stage import analyze

__all__ = ["Analysis", "Failure", "Security", "analyze"]
