"""Where a public key holds coefficients modulo q, learnt from valid keys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Order = Literal["little", "big"]

_ORDERS: tuple[Order, ...] = ("little", "big")
_WIDTHS = range(5, 17)
_CERTAINTY_BITS = 30  # against taking a field of random bits for a coefficient
_SIGHTINGS = 12  # of the greatest value, before it is taken for q - 1


@dataclass(frozen=True)
class Coefficients:
    order: Order
    width: int
    positions: Sequence[int]  # of the first bit of each
    bound: int  # a value that is too great
    bound_is_q: bool

    def with_value(self, key: bytes, position: int, value: int) -> bytes:
        start, end = position // 8, (position + self.width + 7) // 8
        shift = position % 8 if self.order == "little" else 8 * end - position - self.width
        word = int.from_bytes(key[start:end], self.order) & ~((1 << self.width) - 1 << shift)
        return key[:start] + (word | value << shift).to_bytes(end - start, self.order) + key[end:]


def _windows(keys: Sequence[bytes], order: Order) -> NDArray[np.uint16]:
    """For each key, the 16 bits that start at each of its bits."""
    padded = np.array([np.frombuffer(key + bytes(2), np.uint8) for key in keys], np.uint32)
    first, second, third = padded[:, :-2], padded[:, 1:-1], padded[:, 2:]
    if order == "little":
        words, shifts = first | second << 8 | third << 16, range(8)
    else:
        words, shifts = first << 16 | second << 8 | third, range(8, 0, -1)
    shifted = [(words >> shift).astype(np.uint16) for shift in shifts]
    return np.stack(shifted, axis=2).reshape(len(keys), -1)


def _bounded_fields(
    values: NDArray[np.uint16], greatest: NDArray[np.uint16], order: Order, width: int, phase: int
) -> Coefficients | None:
    """The fields on one grid, if most of them stay below a common bound."""
    keys, bits = values.shape
    positions = np.arange(phase, bits - width + 1, width)
    if len(positions) == 0:
        return None
    # The median of the greatest of k values that are uniform modulo q is about q (1 - 0.7 / k).
    typical = float(np.median(greatest[positions]))
    limit = typical * (1 + 2 / keys) + 1
    if keys * math.log2(2**width / limit) < _CERTAINTY_BITS:
        return None
    alike = positions[(greatest[positions] < limit) & (greatest[positions] > 0.75 * typical)]
    if len(alike) < 0.75 * len(positions):
        return None
    top = int(greatest[alike].max())
    exact = bool(np.count_nonzero(values[:, alike] == top) >= _SIGHTINGS)
    return Coefficients(order, width, alike.tolist(), top + 1 if exact else 2**width - 1, exact)


def learn(keys: Sequence[bytes]) -> Coefficients | None:
    """None if no packing shows, as when q is a power of two or the keys are too few."""
    best, best_spare_bits = None, 0.0
    for order in _ORDERS:
        windows = _windows(keys, order)
        for width in _WIDTHS:
            if order == "little":
                values = windows & np.uint16(2**width - 1)
            else:
                values = windows >> np.uint16(16 - width)
            greatest = values.max(axis=0)
            for phase in range(0, width, math.gcd(8, width)):  # a polynomial starts at a byte
                if found := _bounded_fields(values, greatest, order, width, phase):
                    # A grid that is a bit off is bounded too, but less tightly.
                    top = int(greatest[list(found.positions)].max())
                    spare_bits = len(found.positions) * math.log2(2**width / (top + 1))
                    if spare_bits > best_spare_bits:
                        best, best_spare_bits = found, spare_bits
    return best
