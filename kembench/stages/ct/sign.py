"""The sign test on neighbouring samples, which a drifting clock or load cannot mislead."""

import math

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]


def _differences(classes: Words, times: Words, rounding: int) -> NDArray[np.int64]:
    """Class 1 minus class 0, in those disjoint pairs of neighbours that hold one of each.

    A difference of at most `rounding` is a tie.
    """
    even = len(times) // 2 * 2
    order, pairs = (values[:even].astype(np.int64).reshape(-1, 2) for values in (classes, times))
    direction = order[:, 1] - order[:, 0]
    differences = (direction * (pairs[:, 1] - pairs[:, 0]))[direction != 0]
    return np.where(np.abs(differences) > rounding, differences, 0)


def sign_z(classes: Words, times: Words, rounding: int = 0) -> float:
    """|z|, on the scale of Welch's t. Ties are left out."""
    signs = np.sign(_differences(classes, times, rounding))
    return abs(int(signs.sum())) / math.sqrt(max(int(np.count_nonzero(signs)), 1))


def smallest_delay(classes: Words, times: Words, z: float, rounding: int = 0) -> float:
    """The steady delay of one class that would be expected to raise sign_z to `z`.

    A delay d moves the sum of the signs by 2 d f, where f is the number of differences per count
    near zero. If m of them lie within h of zero, f is at least about m / 2h. Here h is the median
    size without the ties, which is one step or more of a coarse counter; those at h count half.
    """
    sizes = np.abs(_differences(classes, times, rounding))
    untied = sizes[sizes > 0]
    spread = np.median(untied) if len(untied) else rounding + 1
    below, up_to = np.sum(sizes < spread - rounding), np.sum(sizes <= spread + rounding)
    within = max((below + up_to) / 2, 1)
    return float(z * math.sqrt(max(len(untied), 1)) * spread / within)
