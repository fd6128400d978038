"""dudect's statistic: the largest Welch |t| over the raw times, 100 crops and the second moment."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Crop i keeps the times up to this quantile. Interrupts otherwise drown a small leak.
_QUANTILES = np.append(1 - 0.5 ** (np.arange(1, 101) / 10), 1.0)
_LEAST_PER_CLASS = 500
_LARGEST = 1e6  # stands for a difference between two constants


def _moments(values: Floats, limits: Floats) -> tuple[Floats, Floats, Floats]:
    """The count, mean and variance of the values up to each limit."""
    ordered = np.sort(values)
    counts = np.searchsorted(ordered, limits, side="right")
    sums, squares = (np.concatenate(([0.0], np.cumsum(ordered**power)))[counts] for power in (1, 2))
    n = np.maximum(counts, 2).astype(np.float64)
    means = sums / n
    return counts.astype(np.float64), means, np.maximum(squares - n * means**2, 0) / (n - 1)


def _largest_t(first: Floats, second: Floats, limits: Floats, margin: float) -> float:
    (n0, mean0, var0), (n1, mean1, var1) = _moments(first, limits), _moments(second, limits)
    usable = np.minimum(n0, n1) >= _LEAST_PER_CLASS
    error = np.sqrt(var0[usable] / n0[usable] + var1[usable] / n1[usable])
    difference = np.abs(mean0 - mean1)[usable] - margin
    return min(float(np.max(difference / np.maximum(error, 1e-9), initial=0.0)), _LARGEST)


def max_t(classes: NDArray[np.uint32], times: NDArray[np.uint32], margin: float = 0) -> float:
    """Of the part of a difference, in mean or in standard deviation, that exceeds `margin`."""
    # Whole numbers around zero keep the running sums exact.
    centred = times.astype(np.float64) - np.floor(np.median(times))
    first, second = centred[classes == 0], centred[classes == 1]
    if min(len(first), len(second)) < _LEAST_PER_CLASS:
        raise ValueError("too few samples in one class")
    cropped = _largest_t(first, second, np.quantile(centred, _QUANTILES), margin)
    spreads = ((values - values.mean()) ** 2 for values in (first, second))
    in_variance = margin * float(first.std() + second.std())
    return max(cropped, _largest_t(next(spreads), next(spreads), np.array([np.inf]), in_variance))
