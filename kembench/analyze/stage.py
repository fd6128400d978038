"""A scheme's analysis."""

from collections.abc import Mapping

from kembench.analyze.figures import Analysis
from kembench.discover import Scheme


def analyze(scheme: Scheme, overrides: Mapping[str, int | str] | None = None) -> Analysis:
    """The figures of the scheme, with some of its parameters replaced."""
    parameters = {**scheme.parameters, **(overrides or {})}
    return Analysis(scheme=scheme.name, parameters=parameters, sizes=scheme.sizes)
