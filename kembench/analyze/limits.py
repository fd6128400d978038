"""The figures by which parameter sets are compared, and the limits that `--where` puts on them."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from kembench.analyze.figures import ESTIMATES, Analysis, Failure, cheapest_estimate
from kembench.errors import InputError, suggest


def _log2(failure: Failure | None) -> float | None:
    if failure is None:
        return None
    return -math.inf if failure.log2 is None else failure.log2


def _estimates_of(analysis: Analysis) -> dict[str, float | None]:
    """Rounded as a table shows them."""
    figures: dict[str, float | None] = {}
    for name in ESTIMATES if analysis.estimates else ():
        named = (each for each in analysis.estimates if each.name == name)
        cheapest = cheapest_estimate(each for each in named if each.method == "careful")
        figures[name] = round(cheapest.bits, 1) if cheapest and cheapest.bits else None
    return figures


def figures_of(analysis: Analysis) -> dict[str, float | None]:
    """None stands for a figure that the family does not give. Estimates come last, if any."""
    attacks = [attack for attack in analysis.security if attack.method == "careful"]
    if any(attack.overstretched for attack in attacks):
        attacks = []  # an upper bound must meet no limit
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
    } | _estimates_of(analysis)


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
        if figure not in (known := (*FIGURES, *ESTIMATES)):
            hint = f"{suggest(figure, known)} There are: {', '.join(known)}."
            raise InputError(f"--where {text!r}: there is no figure '{figure}'.{hint}")
        if figure.endswith("failure") and float(number) > 0:
            cause = "a failure rate is given as its log2, which is negative, as in 'failure<=-128'"
            raise InputError(f"--where {text!r}: {cause}")
        if power and figure in ("pk", "sk", "ct", "size"):
            raise InputError(f"--where {text!r}: a size is a plain number of bytes")
        return cls(figure, relation, float(number))

    def admits(self, analysis: Analysis) -> bool:
        value = figures_of(analysis).get(self.figure)
        return value is not None and _RELATIONS[self.relation](value, self.bound)

    def __str__(self) -> str:
        return f"{self.figure} {self.relation} {self.bound:g}"
