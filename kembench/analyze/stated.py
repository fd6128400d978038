"""The lattice problems that a manifest states, for a scheme without an analysis.py."""

import math

import numpy as np

from kembench.analyze.figures import Problem
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Law
from kembench.catalog.problems import NoiseEntry, ProblemEntry

_PROBLEMS: dict[str, Problem] = {"ntru": "NTRU", "lwe": "LWE", "lwr": "LWR"}
_MOST_VALUES = 2**12  # of a law worth listing: no attack guesses wider coefficients
_NOTE = "The problem is as the manifest states it, and was not checked against the code."


def _uniform(least: int, most: int) -> Law | float:
    count = most - least + 1
    if max(-least, most) > _MOST_VALUES:
        return (count**2 - 1) / 12
    return Law.of(np.arange(least, most + 1))


def _noise(entry: NoiseEntry, length: int, q: int) -> Law | float:
    """A law, or else a variance. A vector of fixed weight gives the law of one coefficient."""
    if entry.binomial:
        return Law.binomial(entry.binomial)
    if entry.uniform:
        return _uniform(*entry.uniform)
    if entry.weight:
        return Law.of([-1, 0, 1], [entry.weight / 2, length - entry.weight, entry.weight / 2])
    if entry.ones:
        return Law.of([0, 1], [length - entry.ones, entry.ones])
    if p := entry.rounding:
        if q % p == 0:
            least = -(q // p // 2)
            return _uniform(least, least + q // p - 1)
        # On the scale of q, the error is uniform on q / g values that lie g / p apart.
        return (q**2 - math.gcd(q, p) ** 2) / (12 * p**2)
    assert entry.gaussian
    return entry.gaussian**2


def instance_of(entry: ProblemEntry) -> Instance:
    n, samples, q = entry.n, entry.equations, entry.q
    secret, error = _noise(entry.secret, n, q), _noise(entry.error, samples, q)
    return Instance.of(_PROBLEMS[entry.problem], entry.target, n, samples, q, secret, error, _NOTE)
