"""The figures by which parameter sets are compared, and the limits that `--where` puts on them."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from kembench.analyze.figures import Analysis, Failure
from kembench.errors import InputError, suggest


def _log2(failure: Failure | None) -> float | None:
    if failure is None:
        return None
    return -math.inf if failure.log2 is None else failure.log2


def figures_of(analysis: Analysis) -> dict[str, float | None]:
    """None stands for a figure that the family does not give."""
    attacks = [attack for attack in analysis.security if attack.method == "careful"]
    sizes = analysis.sizes
    return {
        "pk": sizes.pk,
        "sk": sizes.sk,
        "ct": sizes.ct,
        "size": sizes.pk + sizes.ct,
        "failure": _log2(analysis.best_failure),
        "paper_failure": _log2(analysis.failure("paper")),
        "security": min((attack.classical for attack in attacks), default=None),
        "quantum": min((attack.quantum for attack in attacks), default=None),
    }


FIGURES = ("pk", "sk", "ct", "size", "failure", "paper_failure", "security", "quantum")

_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_LIMIT = re.compile(r"(\w+)(<=|>=|<|>)(2\^)?([+-]?\d{1,9}(?:\.\d{1,9})?)", re.ASCII)


@dataclass(frozen=True)
class Limit:
    figure: str
    relation: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Limit":
        match = _LIMIT.fullmatch("".join(text.lower().split()))
        if not match:
            example = "as in 'failure<=-128'. Quote it, since the shell reads < and >."
            raise InputError(f"--where {text!r}: should compare a figure with a number, {example}")
        figure, relation, power, number = match.groups()
        if figure not in FIGURES:
            hint = f"{suggest(figure, FIGURES)} There are: {', '.join(FIGURES)}."
            raise InputError(f"--where {text!r}: there is no figure '{figure}'.{hint}")
        if figure.endswith("failure") and float(number) > 0:
            cause = "a failure rate is given as its log2, which is negative, as in 'failure<=-128'"
            raise InputError(f"--where {text!r}: {cause}")
        if power and figure in ("pk", "sk", "ct", "size"):
            raise InputError(f"--where {text!r}: a size is a plain number of bytes")
        return cls(figure, relation, float(number))

    def admits(self, analysis: Analysis) -> bool:
        value = figures_of(analysis)[self.figure]
        return value is not None and _RELATIONS[self.relation](value, self.bound)

    def __str__(self) -> str:
        return f"{self.figure} {self.relation} {self.bound:g}"
