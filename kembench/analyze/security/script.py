"""Lattice problems as a script for lattice-estimator, with which anybody can check our figures."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from kembench.analyze.instance import Instance
from kembench.analyze.laws import Law

_HEAD = """\
# The lattice problems that kembench analysed, for https://github.com/malb/lattice-estimator
# Run this file with Sage's Python, with the estimator's folder in PYTHONPATH.
import sage.all
from estimator import LWE, ND, NTRU

PROBLEMS = [
"""
_TAIL = """\
]

for problem in PROBLEMS:
    print(problem)
    if isinstance(problem, NTRU.Parameters):
        attacks = [NTRU.primal_usvp, NTRU.primal_bdd]
    else:
        attacks = [LWE.primal_usvp, LWE.primal_bdd, LWE.dual_hybrid]
    # LWE.estimate(problem) and NTRU.estimate(problem) try every attack, and take far longer.
    for name, attack in zip(["usvp", "bdd", "dual_hybrid"], attacks):
        print(f"    {name:12} {attack(problem)!r}", flush=True)
"""


def _is_like(law: Law, other: Law) -> bool:
    return np.array_equal(law.values, other.values) and np.allclose(law.logs, other.logs)


def _distribution(law: Law | None, variance: float, length: int) -> str:
    """The estimator's name for the law. One that it lacks becomes a Gaussian of that variance."""
    gaussian = f"ND.DiscreteGaussian({math.sqrt(variance):.8g})"
    if law is None:
        return gaussian
    least, most = int(law.values[0]), int(law.values[-1])
    if _is_like(law, Law.of(np.arange(least, most + 1))):
        return f"ND.Uniform({least}, {most})"
    if most > 0 and math.isclose(variance, most / 2) and _is_like(law, Law.binomial(most)):
        return f"ND.CenteredBinomial({most})"
    if least < -1 or most > 1:
        return gaussian
    # The estimator has the other ternary laws only with fixed weights, so these are the mean ones.
    ones, minus_ones = (round(length * law.probabilities[law.values == v].sum()) for v in (1, -1))
    return f"ND.SparseTernary({ones}, {minus_ones}, {length})"


def _problem(label: str, instance: Instance) -> str:
    view = ", paper's method" if instance.method == "paper" else ""
    tag = f"{label}: {instance.problem}, {instance.target}{view}"
    arguments = [
        f"n={instance.n}",
        f"q={instance.q}",
        f"Xs={_distribution(instance.secret, instance.secret_variance, instance.n)}",
        f"Xe={_distribution(instance.error, instance.error_variance, instance.samples)}",
        f"m={instance.samples}",
        f"tag={tag!r}",
    ]
    module = "NTRU" if instance.problem == "NTRU" else "LWE"
    lines = "".join(f"        {argument},\n" for argument in arguments)
    return f"    {module}.Parameters(\n{lines}    ),\n"


def estimator_script(problems: Mapping[str, Sequence[Instance]]) -> str:
    """The problems are given by the label of their scheme."""
    listed = (_problem(label, each) for label, instances in problems.items() for each in instances)
    return _HEAD + "".join(listed) + _TAIL
