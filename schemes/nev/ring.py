"""The ring Z_q[x]/(x^n + 1) and its partial NTT (sections 6.1 and 6.2).

A polynomial is the array of its n coefficients, lowest degree first. With y = x^d for d = n/slots,
it splits as the sum of x^s a_s(y). Its NTT form has d rows: row s holds a_s at the roots of
y^slots + 1. Methods take any small representative of a coefficient, and return the one in [0, q).
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]


def slots_of(q: int) -> int:
    """The most that q allows, so that each slot is a field."""
    return ((q - 1) & (1 - q)) // 2


class Ring:
    def __init__(self, n: int, q: int, zeta: int) -> None:
        self.n, self.q, self.slots = n, q, slots_of(q)
        order = 2 * self.slots
        if self.slots not in (64, 128):
            raise ValueError(f"unknown q {q}; 128 must divide q - 1, and 512 must not")
        if pow(zeta, self.slots, q) != q - 1:
            raise ValueError(f"unknown zeta {zeta}; it must have order {order} modulo {q}")
        powers = np.array([pow(zeta, e, q) for e in range(order)], dtype=np.int64)
        bits = self.slots.bit_length() - 1
        root_exponents = [2 * int(f"{i:0{bits}b}"[::-1], 2) + 1 for i in range(self.slots)]
        exponents = np.outer(np.arange(self.slots), root_exponents)
        self._evaluation = powers[exponents % order]
        self._interpolation = powers[-exponents.T % order] * pow(self.slots, -1, q)
        self._roots = self._evaluation[1]

    def split(self, a: Array) -> Array:
        """The sub-polynomials a_s, one a row."""
        return a.reshape(self.slots, -1).T

    def join(self, rows: Array) -> Array:
        """The polynomial whose sub-polynomials are given, as rows or concatenated."""
        return rows.reshape(-1, self.slots).T.ravel()

    def multiply(self, a: Array, b: Array) -> Array:
        """The schoolbook product, which owes nothing to the NTT."""
        low, high = np.append(np.convolve(a, b), 0).reshape(2, -1)
        product: Array = (low - high) % self.q
        return product

    def ntt(self, a: Array) -> Array:
        return self.split(a) @ self._evaluation % self.q

    def inverse_ntt(self, a_hat: Array) -> Array:
        return self.join(a_hat @ self._interpolation % self.q)

    def base_multiply(self, a_hat: Array, b_hat: Array) -> Array:
        """In each slot, the product modulo x^d minus the slot's root."""
        d = len(a_hat)
        product = np.zeros((2 * d, self.slots), dtype=np.int64)
        for s, row in enumerate(a_hat):
            product[s : s + d] += row * b_hat
        reduced: Array = product[:d] + self._roots * product[d:]
        return reduced % self.q

    def base_invert(self, f_hat: Array) -> Array:
        """1 / f = f(-x) / (f(x) f(-x)), where the divisor is a polynomial in x^2.

        A slot that has no inverse comes out as zeros.
        """
        if len(f_hat) == 1:
            inverses = [pow(value, self.q - 2, self.q) for value in f_hat[0].tolist()]
            return np.array([inverses], dtype=np.int64)
        conjugate = f_hat.copy()
        conjugate[1::2] *= -1
        inverse_norm = np.zeros_like(f_hat)
        inverse_norm[::2] = self.base_invert(self.base_multiply(f_hat, conjugate)[::2])
        return self.base_multiply(conjugate, inverse_norm)

    def is_invertible(self, f_hat: Array) -> bool:
        return bool((f_hat % self.q).any(axis=0).all())
