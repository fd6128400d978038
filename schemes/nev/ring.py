"""The ring Z_769[x]/(x^n + 1) and its partial NTT (sections 6.1 and 6.2).

A polynomial is the array of its n coefficients, lowest degree first. With d = n / 128 and y = x^d,
it splits as the sum of x^s a_s(y). Its NTT form has d rows: row s holds a_s at the 128 roots of
y^128 + 1. Functions take any small representative of a coefficient, and return the one in [0, q).
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]

Q = 769
ZETA = 7  # of order 256
SLOTS = 128

_POWERS = np.array([pow(ZETA, e, Q) for e in range(2 * SLOTS)], dtype=np.int64)
_ROOT_EXPONENTS = np.array([2 * int(f"{i:07b}"[::-1], 2) + 1 for i in range(SLOTS)])
_EXPONENTS = np.outer(np.arange(SLOTS), _ROOT_EXPONENTS)
_EVALUATION = _POWERS[_EXPONENTS % (2 * SLOTS)]
_INTERPOLATION = _POWERS[-_EXPONENTS.T % (2 * SLOTS)] * pow(SLOTS, -1, Q)
_ROOTS = _EVALUATION[1]


def split(a: Array) -> Array:
    """The sub-polynomials a_s, one a row."""
    return a.reshape(SLOTS, -1).T


def join(rows: Array) -> Array:
    """The polynomial whose sub-polynomials are given, as rows or concatenated."""
    return rows.reshape(-1, SLOTS).T.ravel()


def multiply(a: Array, b: Array) -> Array:
    """The schoolbook product, which owes nothing to the NTT."""
    low, high = np.append(np.convolve(a, b), 0).reshape(2, -1)
    product: Array = (low - high) % Q
    return product


def ntt(a: Array) -> Array:
    return split(a) @ _EVALUATION % Q


def inverse_ntt(a_hat: Array) -> Array:
    return join(a_hat @ _INTERPOLATION % Q)


def base_multiply(a_hat: Array, b_hat: Array) -> Array:
    """In each slot, the product modulo x^d minus the slot's root."""
    d = len(a_hat)
    product = np.zeros((2 * d, SLOTS), dtype=np.int64)
    for s, row in enumerate(a_hat):
        product[s : s + d] += row * b_hat
    reduced: Array = product[:d] + _ROOTS * product[d:]
    return reduced % Q


def base_invert(f_hat: Array) -> Array:
    """1 / f = f(-x) / (f(x) f(-x)), where the divisor is a polynomial in x^2.

    A slot that has no inverse comes out as zeros.
    """
    if len(f_hat) == 1:
        return np.array([[pow(value, Q - 2, Q) for value in f_hat[0].tolist()]], dtype=np.int64)
    conjugate = f_hat.copy()
    conjugate[1::2] *= -1
    inverse_norm = np.zeros_like(f_hat)
    inverse_norm[::2] = base_invert(base_multiply(f_hat, conjugate)[::2])
    return base_multiply(conjugate, inverse_norm)


def is_invertible(f_hat: Array) -> bool:
    """A root has order 256 and 512 does not divide q - 1, so each slot is a field."""
    return bool((f_hat % Q).any(axis=0).all())
