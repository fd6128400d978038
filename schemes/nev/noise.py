"""Small polynomials from random bytes, and plaintexts as polynomials (sections 3.1 and 4.1).

Samplers fill one sub-polynomial after another. A plaintext's bits are placed likewise, in the
sub-polynomials of its 256 coefficients, which permutes the paper's order.
"""

import numpy as np

from .codec import from_fields, to_fields
from .ring import Array, Q, join

PLAINTEXT_BYTES = 32
PLAINTEXT_BITS = 8 * PLAINTEXT_BYTES
HALF = (Q + 1) // 2


def sample_binomial(b: bytes) -> Array:
    """B_1, from two bits a coefficient."""
    plus, minus = to_fields(1, b).reshape(-1, 2).T
    return join(plus - minus)


def sample_ternary(b: bytes) -> Array:
    """T_1/6, from the first four base-6 digits of each 32-bit fraction: 0 is 1, and 5 is -1."""
    digits = (to_fields(32, b)[:, None] * 6 ** np.arange(1, 5, dtype=np.int64) >> 32) % 6
    return join(np.array([1, 0, 0, 0, 0, -1], dtype=np.int64)[digits])


def pt2poly(M: bytes, n: int) -> Array:
    m = np.zeros(n, dtype=np.int64)
    m[_degrees(n)] = to_fields(1, M)
    return m


def poly2pt(w: Array) -> bytes:
    k = len(w) // PLAINTEXT_BITS
    centred = (w - HALF + Q // 2) % Q - Q // 2
    t = abs(centred).reshape(k, PLAINTEXT_BITS).sum(axis=0)
    return from_fields(1, t[_degrees(len(w))] < k * (Q - 1) // 4)


def pt2noise(M: bytes, s: bytes) -> Array:
    """For eta = 1, by the paper's formula: s is 2k - 1 blocks, and block 2i pairs with 2i + 1."""
    blocks = to_fields(1, s).reshape(-1, PLAINTEXT_BITS)
    blocks = np.vstack([blocks, (to_fields(1, M) + blocks.sum(axis=0)) % 2])
    m = np.zeros_like(blocks[::2])
    m[:, _degrees(m.size)] = blocks[::2] - blocks[1::2]
    return m.ravel()


def _degrees(n: int) -> Array:
    """For each bit of a plaintext, the power of x that Pt2poly gives it."""
    return np.arange(PLAINTEXT_BITS, dtype=np.int64).reshape(-1, n // 128).T.ravel()
