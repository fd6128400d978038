"""No error-correcting code: a bit of the message for every coefficient.

In a message of W little-endian 16-bit words, bit j of word i governs coefficient i + j W.
"""

from .encoding import pack, unpack
from .ring import Array


def encode(m: bytes) -> Array:
    return unpack(1, m).reshape(-1, 16).T.ravel()


def decode(v: Array, q2: int) -> bytes:
    """round(2 v / q2) modulo 2, with ties rounded up."""
    return pack(1, ((4 * v + q2) // (2 * q2) % 2).reshape(16, -1).T)
