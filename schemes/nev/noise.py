"""Small polynomials from random bytes, and plaintexts as polynomials (sections 3.1 and 4.1).

Samplers fill one sub-polynomial after another. A plaintext's bits are placed likewise, in the
sub-polynomials of its 256 coefficients, which permutes the paper's order.
"""

import numpy as np

from .codec import from_fields, to_fields
from .ring import Array, Ring

PLAINTEXT_BYTES = 32
PLAINTEXT_BITS = 8 * PLAINTEXT_BYTES


def sample_binomial(ring: Ring, b: bytes) -> Array:
    """B_eta, as a sum of polynomials from B_1. Each takes two bits a coefficient."""
    plus, minus = to_fields(1, b).reshape(-1, ring.n, 2).sum(axis=0).T
    return ring.join(plus - minus)


def sample_ternary(ring: Ring, b: bytes) -> Array:
    """T_1/6, from the first four base-6 digits of each 32-bit fraction: 0 is 1, and 5 is -1."""
    digits = (to_fields(32, b)[:, None] * 6 ** np.arange(1, 5, dtype=np.int64) >> 32) % 6
    return ring.join(np.array([1, 0, 0, 0, 0, -1], dtype=np.int64)[digits])


def pt2poly(ring: Ring, M: bytes) -> Array:
    m = np.zeros(ring.n, dtype=np.int64)
    m[_degrees(ring)] = to_fields(1, M)
    return m


def poly2pt(ring: Ring, w: Array) -> bytes:
    k, q = ring.n // PLAINTEXT_BITS, ring.q
    centred = (w - (q + 1) // 2 + q // 2) % q - q // 2
    t = abs(centred).reshape(k, PLAINTEXT_BITS).sum(axis=0)
    return from_fields(1, t[_degrees(ring)] < k * (q - 1) // 4)


def pt2noise(ring: Ring, M: bytes, s: bytes) -> Array:
    """By the paper's formula: 2 k eta blocks add up to M, and block 2i pairs with 2i + 1.

    s is 2k - 1 blocks, and then for each further term 2k - 1 blocks and the sum of all its 2k.
    """
    k = ring.n // PLAINTEXT_BITS
    given = to_fields(1, s).reshape(-1, PLAINTEXT_BITS)
    terms = np.insert(given, 2 * k - 1, 0, axis=0).reshape(-1, 2 * k, PLAINTEXT_BITS)
    terms[1:, -1] = terms[1:].sum(axis=1) % 2
    terms[0, -1] = (to_fields(1, M) + terms.sum(axis=(0, 1))) % 2
    m = np.zeros((k, PLAINTEXT_BITS), dtype=np.int64)
    m[:, _degrees(ring)] = (terms[:, ::2] - terms[:, 1::2]).sum(axis=0)
    return m.ravel()


def _degrees(ring: Ring) -> Array:
    """For each bit of a plaintext, the power of x that Pt2poly gives it."""
    return np.arange(PLAINTEXT_BITS, dtype=np.int64).reshape(-1, ring.n // ring.slots).T.ravel()
