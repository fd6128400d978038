"""How the products of each ring amplify noise, by frequency and by position.

A linear form <v, a b> in a product is a sum of n / 2 independent terms, one for each pair of
conjugate frequencies omega. A term's variance is that of the ring x^n + 1, times the power of v at
omega, times a gain. The ring decides the gains, which also depend on where in the product v lies.
"""

import math
from dataclasses import dataclass

import numpy as np

from kembench.analyze.laws import Reals

FREQUENCIES = np.pi * (np.arange(24) + 0.5) / 24

PHI = (1 + math.sqrt(5)) / 2
# Each squared singular value of e8_tail's golden form, with the squared length of (1, 1) along its
# vector.
GOLDEN = [(x**2, (1 + x) ** 2 / (1 + x**2)) for x in (PHI, -1 / PHI)]


@dataclass(frozen=True)
class Band:
    """A share of the terms in a product of two factors."""

    share: float
    gains: Reals  # at each frequency asked for
    along: float = 1  # how much of a constant polynomial falls on these terms, relative to `share`


@dataclass(frozen=True)
class Unevenness:
    """Of the terms in a product of three factors.

    Half of them get 1 + `spread` times the mean gain, and half 1 - `spread` times. One more term
    at each of `real_frequencies` has the gain `peak`. Both numbers are chosen to reach the norm of
    the form <v, a b c>, as power iteration finds it.
    """

    spread: float
    peak: float = 0
    real_frequencies: tuple[float, ...] = ()


UNEVENNESS = {
    "nttru": Unevenness(0.5, 3.8, (0, math.pi)),
    "negacyclic": Unevenness(0),
    "ntruprime": Unevenness(0.2, 15, (0,)),
}
# The mean number of products in a coefficient of a b, over n.
MEAN_TERMS = {"nttru": 11 / 8, "negacyclic": 1, "ntruprime": 3 / 2}


def _wrap_gain(omega: Reals) -> Reals:
    """In x^n - x - 1, what wraps around is multiplied by 1 + x."""
    return np.asarray(2 + 2 * np.cos(omega))


def bands(ring: str, position: float, omega: Reals) -> list[Band]:
    """For the coefficients of a b near x^(`position` n)."""
    flat = np.ones_like(omega)
    if ring == "negacyclic":
        return [Band(1, flat)]
    if ring == "ntruprime":
        return [Band(position, flat), Band(1 - position, _wrap_gain(omega))]
    plain = 2 * position if position < 1 / 2 else 0  # the forms of e8_tail
    golden = [Band((1 - plain) / 2, square * flat, along) for square, along in GOLDEN]
    return [Band(plain, flat), *golden]


def triple_gains(ring: str, position: float, omega: Reals) -> Reals:
    """The mean gain in a b c. Its products wrap around no time, once or twice."""
    flat = np.ones_like(omega)
    if ring == "negacyclic":
        return flat
    s = position if ring == "ntruprime" else 2 * position % 1
    never, twice = s**2 / 2, (1 - s) ** 2 / 2
    once = 1 - never - twice
    if ring == "ntruprime":
        return never + once * _wrap_gain(omega) + twice * _wrap_gain(omega) ** 2
    # Here the wrap is at x^(n/2), a sixth root of unity, whose powers have 0, 1 and -1 as parts.
    return (5 + (once if position < 1 / 2 else never)) / 4 * flat
