"""Ternary polynomials from bytes. Each has coefficients in {-1, 0, 1}, the last of them 0."""

import numpy as np

from .ring import Array, centred, unpack_bits

SORT_KEY_BITS = 30


def _ternary(digits: Array) -> Array:
    return np.append(centred(digits, 3), 0)


def binomial(b: bytes, n: int) -> Array:
    """The 2017 distribution: two bits minus two bits, mod 3."""
    bits = unpack_bits(b, 1, 4 * (n - 1)).reshape(n - 1, 4)
    return _ternary(bits @ np.array([1, 1, -1, -1]))


def iid(b: bytes, n: int) -> Array:
    """Round 3's Ternary: a byte mod 3."""
    return _ternary(unpack_bits(b, 8, n - 1))


def fixed_type(b: bytes, n: int, weight: int) -> Array:
    """Round 3's Fixed_Type: weight/2 ones and as many minus ones, shuffled by sorting."""
    digits = np.repeat([1, 2, 0], [weight // 2, weight // 2, n - 1 - weight])
    words = 4 * unpack_bits(b, SORT_KEY_BITS, n - 1) + digits
    return _ternary(np.sort(centred(words, 2**32)) % 4)  # the authors sort them as signed


def plus(v: Array, parity: int) -> Array:
    """Makes the sum of v[i] v[i+1] non-negative by negating the indices of this parity."""
    result = v.copy()
    if v[:-1] @ v[1:] < 0:
        result[parity::2] *= -1
    return result
