"""Number theory for a family's derivation.py."""

import math
from collections.abc import Iterable

from kembench.errors import InputError

_NEAREST = 8


def is_prime(x: int) -> bool:
    return x > 1 and all(x % divisor for divisor in range(2, math.isqrt(x) + 1))


def has_order(x: int, order: int, q: int) -> bool:
    factors = (p for p in range(2, order + 1) if order % p == 0 and is_prime(p))
    return pow(x, order, q) == 1 and all(pow(x, order // p, q) != 1 for p in factors)


def root_of_unity(order: int, q: int, preferred: int) -> int:
    """`preferred` if it has that order, and else the least that has. `order` divides q - 1."""
    return next(x for x in (preferred, *range(2, q)) if 0 < x < q and has_order(x, order, q))


def require_among(name: str, value: int, working: Iterable[int], why: str = "") -> None:
    """Refuses a value that the code cannot take, and names the nearest that it can."""
    values = list(working)
    if value in values:
        return
    nearest = sorted(sorted(values, key=lambda other: abs(other - value))[:_NEAREST])
    which = "these work" if len(nearest) == len(values) else "the nearest that work are"
    needs = f" {why};" if why else ""
    raise InputError(
        f"the code cannot take {name} = {value}:{needs} {which}: {', '.join(map(str, nearest))}"
    )
