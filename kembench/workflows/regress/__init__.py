"""This tree against a commit; docs/regress.md gives the rules."""

from kembench.workflows.regress.comparison import Limits, regress
from kembench.workflows.regress.trees import Trees

__all__ = ["Limits", "Trees", "regress"]
