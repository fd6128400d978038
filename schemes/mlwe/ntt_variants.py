"""H-NTT(n, alpha, beta), butterfly by butterfly (Shen et al., "OSKR/OKAI", section 4).

It splits a polynomial into 2^alpha parts and crops beta layers from the transform of each. Pt-NTT
is the case beta = 0, T-NTT the case alpha = 0, and the classic NTT has both at 0.

Coefficients are objects that reduce themselves, such as counting.Counted.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations, count
from operator import add, mul

import numpy as np
from numpy.typing import NDArray

from .ring import bit_reverse

Vector = NDArray[np.object_]


def karatsuba(
    a: Sequence[Vector],
    b: Sequence[Vector],
    times: Callable[[Vector, Vector], Vector],
    times_y: Callable[[Vector], Vector],
    *,
    merge: bool,
) -> list[Vector]:
    """The product modulo X^len(a) - y, with one multiplication for each a_i b_j + a_j b_i.

    The paper multiplies every term that wraps around by y. `merge` first adds those of one degree.
    """
    size = len(a)
    diagonal = [times(a[i], b[i]) for i in range(size)]
    terms: list[list[Vector]] = [[] for _ in range(2 * size)]
    for i in range(size):
        terms[2 * i].append(diagonal[i])
    for i, j in combinations(range(size), 2):
        terms[i + j].append(times(a[i] + a[j], b[i] + b[j]) - diagonal[i] - diagonal[j])

    def coefficient(low: list[Vector], high: list[Vector]) -> Vector:
        wrapped = [reduce(add, high)] if merge and high else high
        return reduce(add, [*low, *map(times_y, wrapped)])

    return [coefficient(terms[i], terms[size + i]) for i in range(size)]


class HNtt:
    """A transform has the axes (part, slot, coefficient of the slot's residue)."""

    def __init__(
        self, n: int, q: int, alpha: int, beta: int, *, zeta: int | None = None, merge: bool = False
    ) -> None:
        """zeta has order 2n / 2^(alpha + beta). The product is the same for any such root."""
        if min(alpha, beta) < 0 or n & (n - 1) or n >> (alpha + beta) < 2:
            raise ValueError(f"n = {n} has no H-NTT with alpha = {alpha} and beta = {beta}")
        self.parts = 2**alpha
        self.slots = n >> (alpha + beta)
        self.layers = self.slots.bit_length() - 1
        self.merge = merge
        zeta = zeta or _root_of_unity(2 * self.slots, q)
        # Entry k serves node k of the tree of factors. The root is node 1, so entry 0 is spare.
        self.roots = [pow(zeta, bit_reverse(self.layers, k), q) for k in range(self.slots)]
        self.inverse_roots = [pow(root, -1, q) for root in self.roots]
        self.scale = pow(self.slots, -1, q)
        # The last layer splits X^2 - r^2 into X - r and X + r, so these need no table of their own.
        last = self.roots[self.slots // 2 :]
        self.gamma = np.array([sign * root for root in last for sign in (1, -1)], dtype=object)

    def forward(self, f: Vector) -> Vector:
        return np.array([self._cooley_tukey(f[i :: self.parts], 1) for i in range(self.parts)])

    def inverse(self, f_hat: Vector) -> Vector:
        parts = [self._gentleman_sande(part, 1) * self.scale for part in f_hat]
        return np.stack(parts, axis=-1).ravel()

    def multiply(self, f_hat: Vector, g_hat: Vector) -> Vector:
        return np.array(
            karatsuba(list(f_hat), list(g_hat), self._times, self._times_y, merge=self.merge)
        )

    def _cooley_tukey(self, f: Vector, node: int) -> Vector:
        if node >= self.slots:
            return f[None]
        low, high = np.split(f, 2)
        twisted = high * self.roots[node]
        left = self._cooley_tukey(low + twisted, 2 * node)
        right = self._cooley_tukey(low - twisted, 2 * node + 1)
        return np.concatenate([left, right])

    def _gentleman_sande(self, f_hat: Vector, node: int) -> Vector:
        if node >= self.slots:
            return f_hat.ravel()
        half = len(f_hat) // 2
        left = self._gentleman_sande(f_hat[:half], 2 * node)
        right = self._gentleman_sande(f_hat[half:], 2 * node + 1)
        return np.concatenate([left + right, (left - right) * self.inverse_roots[node]])

    def _times(self, a: Vector, b: Vector) -> Vector:
        """The product of two transformed parts: in slot i, modulo y^(2^beta) - gamma_i."""
        c = karatsuba(list(a.T), list(b.T), mul, lambda v: v * self.gamma, merge=self.merge)
        return np.stack(c, axis=-1)

    def _times_y(self, a: Vector) -> Vector:
        """A transformed part times its variable, y = X^(2^alpha)."""
        return np.column_stack([a[:, -1] * self.gamma, a[:, :-1]])


def _root_of_unity(order: int, q: int) -> int:
    """A primitive root of unity modulo the prime q, for an order that is a power of two."""
    if (q - 1) % order:
        raise ValueError(f"q = {q} has no root of unity of order {order}")
    non_square = next(x for x in count(2) if pow(x, (q - 1) // 2, q) != 1)
    return pow(non_square, (q - 1) // order, q)
