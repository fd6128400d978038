"""Coefficients as bytes: as many bits each as q has, or five in 48 bits (section 6.5).

Decoding accepts any string of the right length and reduces modulo q.
"""

import numpy as np

from .ring import Array

GROUP, GROUP_BYTES = 5, 6
BASE = 97

_PLACES = BASE ** np.arange(GROUP, dtype=np.int64)
_LOW_SHIFTS = 1 + 3 * np.arange(GROUP, dtype=np.int64)


def to_fields(width: int, b: bytes) -> Array:
    """Little-endian fields; bits that do not fill one are dropped."""
    bits = np.unpackbits(np.frombuffer(b, np.uint8), bitorder="little")
    whole = bits[: len(bits) - len(bits) % width].reshape(-1, width)
    return whole.astype(np.int64) @ (1 << np.arange(width, dtype=np.int64))


def from_fields(width: int, fields: Array) -> bytes:
    """The last byte is padded with zeros."""
    bits = fields[..., None] >> np.arange(width) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


class Codec:
    """For n coefficients. Those outside the groups, which may be all, take a field each."""

    def __init__(self, n: int, q: int, compressed: bool) -> None:
        if compressed and q > 8 * BASE:
            raise ValueError(f"q = {q} needs packing = uncompressed, as it is above {8 * BASE}")
        self._q, self._width = q, (q - 1).bit_length()
        self._groups = n // GROUP if compressed else 0
        self.length = (
            GROUP_BYTES * self._groups + (self._width * (n - GROUP * self._groups) + 7) // 8
        )

    def encode(self, coefficients: Array) -> bytes:
        """A group is bit 32 of its base-97 number, five low parts, and the number's other bits."""
        grouped, tail = np.split(coefficients.ravel() % self._q, [GROUP * self._groups])
        high, low = np.divmod(grouped.reshape(-1, GROUP), 8)
        top, rest = np.divmod(high @ _PLACES, 2**32)
        words = top + (low << _LOW_SHIFTS).sum(axis=1) + (rest << 16)
        return from_fields(8 * GROUP_BYTES, words) + from_fields(self._width, tail)

    def decode(self, b: bytes) -> Array:
        if len(b) != self.length:
            raise ValueError(f"a ring element must be {self.length} bytes long, not {len(b)}")
        end = GROUP_BYTES * self._groups
        words = to_fields(8 * GROUP_BYTES, b[:end])[:, None]
        high = ((words & 1) << 32 | words >> 16) // _PLACES
        high[:, :-1] %= BASE  # the leading digit of a non-canonical number is 97
        grouped = 8 * high + (words >> _LOW_SHIFTS & 7)
        return np.append(grouped, to_fields(self._width, b[end:])) % self._q
