"""The three ways to multiply by a binary polynomial that Buchmann, Döring and Lindner compare.

Each takes ring elements c and a, the degrees of the monomials of b and a `Counter`, and returns
c + a b over the integers. All arithmetic on coefficients goes through the counter.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from .ring import Array

WINDOW = 5


class Counter:
    """Adds polynomials, and counts the additions of coefficients that this takes."""

    def __init__(self) -> None:
        self.additions = 0

    def add(self, a: Array, b: Array, degree: int) -> Array:
        """a + X^degree b."""
        self.additions += len(a)
        return a + np.roll(b, degree)


def bailey(c: Array, a: Array, degrees: Sequence[int], counter: Counter) -> Array:
    """Bailey et al.: one rotation of a for each monomial."""
    for degree in degrees:
        c = counter.add(c, a, degree)
    return c


def find_patterns(degrees: Sequence[int], longest: int) -> dict[int, list[int]]:
    """Algorithm 1: by length, the higher degree of each pair of neighbours; under 0, the rest.

    Neighbours more than `longest` apart are not paired, which gives Lee et al.'s sliding window.
    """
    D = sorted(degrees)
    L: dict[int, list[int]] = defaultdict(list)
    while D:
        high = D.pop()
        length = high - D.pop() if D and high - D[-1] <= longest else 0
        L[length].append(high)
    return dict(L)


def lee(c: Array, a: Array, degrees: Sequence[int], counter: Counter) -> Array:
    """Lee et al.: a table of all pattern polynomials up to the length WINDOW, used or not."""
    table = [a, *(counter.add(a, a, -length) for length in range(1, WINDOW + 1))]
    for length, locations in find_patterns(degrees, WINDOW).items():
        for degree in locations:
            c = counter.add(c, table[length], degree)
    return c


def pattern(c: Array, a: Array, degrees: Sequence[int], counter: Counter) -> Array:
    """Algorithm 2: patterns of any length, each computed only if it occurs."""
    for length, locations in find_patterns(degrees, len(a)).items():
        # A location is the higher degree of its pair, so the pattern is a + X^(-length) a.
        P = counter.add(a, a, -length) if length else a
        for degree in locations:
            c = counter.add(c, P, degree)
    return c


Multiplication = Callable[[Array, Array, Sequence[int], Counter], Array]
MULTIPLICATIONS: dict[str, Multiplication] = {"bailey": bailey, "lee": lee, "pattern": pattern}


def product_form(
    multiply: Multiplication, a: Array, factors: Sequence[Sequence[int]], counter: Counter
) -> Array:
    """a (f1 f2 + f3), as (a f1) f2 + a f3."""
    f1, f2, f3 = factors
    zero = np.zeros_like(a)
    return multiply(multiply(zero, a, f3, counter), multiply(zero, a, f1, counter), f2, counter)
