"""Sizes, failure probability and security, from a scheme's parameters.

`analyze` and `family_figure` are for callers; the rest is for a family's analysis.py.
docs/analyze.md is the manual.
"""

from kembench.analyze.family_figures import family_figure
from kembench.analyze.figures import Analysis, Failure, Security
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Law, Sum, log2_total
from kembench.analyze.parameters import Parameters, choice, integer
from kembench.analyze.stage import analyze

__all__ = [
    "Analysis",
    "Failure",
    "Instance",
    "Law",
    "Parameters",
    "Security",
    "Sum",
    "analyze",
    "choice",
    "family_figure",
    "integer",
    "log2_total",
]
