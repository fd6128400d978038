"""This tree against a commit; docs/regress.md gives the rules."""

from kembench.regress.stage import Limits, regress
from kembench.regress.trees import Trees

__all__ = ["Limits", "Trees", "regress"]
