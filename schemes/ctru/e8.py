"""The scalable E8 lattice code: a nibble of the message for every eight coefficients."""

import numpy as np

from .encoding import pack, unpack
from .ring import Array

# The [8, 4, 4] extended Hamming code. Row i is chosen by bit i of the nibble.
GENERATOR = np.array(
    [
        [1, 0, 1, 0, 1, 0, 1, 0],
        [1, 1, 1, 1, 0, 0, 0, 0],
        [0, 0, 1, 1, 1, 1, 0, 0],
        [0, 0, 0, 0, 1, 1, 1, 1],
    ]
)


def encode(m: bytes) -> Array:
    """The polynomial of zeros and ones."""
    codewords: Array = unpack(1, m).reshape(-1, 4) @ GENERATOR % 2
    return codewords.ravel()


def decode(v: Array, q2: int) -> bytes:
    """For each octet, the nearest point of (q2 / 2) * code modulo q2.

    The code is two cosets, t = 0 and 1, of the words (u0, u0, .., u3, u3) with u of even parity.
    Ties go to u = 0, to the first pair and to t = 0.
    """
    # Doubled, so that half of an odd q2 is an integer.
    doubled = 2 * (v % q2).reshape(-1, 4, 2)
    distance = np.minimum(doubled, 2 * q2 - doubled) ** 2, (doubled - q2) ** 2
    totals, nibbles = [], []
    for t in (0, 1):
        zero, one = (distance[t ^ u][..., 0] + distance[u][..., 1] for u in (0, 1))
        u, gap = (one < zero).astype(np.int64), abs(one - zero)
        u[np.arange(len(u)), gap.argmin(axis=1)] ^= u.sum(axis=1) % 2
        totals.append(np.where(u, one, zero).sum(axis=1))
        nibbles.append(t + 2 * u[:, 0] + 4 * (u[:, 0] ^ u[:, 1]) + 8 * u[:, 3])
    return pack(4, np.where(totals[1] < totals[0], nibbles[1], nibbles[0]))
