"""The sign test on neighbouring samples, which a drifting clock or load cannot mislead."""

import math

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]


def _differences(classes: Words, times: Words) -> NDArray[np.int64]:
    """Class 1 minus class 0, in those disjoint pairs of neighbours that hold one of each."""
    even = len(times) // 2 * 2
    order, pairs = (values[:even].astype(np.int64).reshape(-1, 2) for values in (classes, times))
    direction = order[:, 1] - order[:, 0]
    differences: NDArray[np.int64] = (direction * (pairs[:, 1] - pairs[:, 0]))[direction != 0]
    return differences


def sign_z(classes: Words, times: Words) -> float:
    """|z|, on the scale of Welch's t. Ties are left out."""
    signs = np.sign(_differences(classes, times))
    return abs(int(signs.sum())) / math.sqrt(max(int(np.count_nonzero(signs)), 1))


def smallest_delay(classes: Words, times: Words, z: float) -> float:
    """The steady delay of one class that would be expected to raise sign_z to `z`.

    A delay d moves the mean sign by 2 d f, where f is the differences' density at zero. Half of
    them lie within their median size h, so f is at least about 1 / 4h. Leaving out the ties keeps
    h at one step or more of a coarse counter.
    """
    sizes = np.abs(_differences(classes, times))
    spread = np.median(sizes[sizes > 0]) if sizes.any() else 1
    return float(2 * z * spread / np.sqrt(len(sizes)))
