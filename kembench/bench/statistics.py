"""From samples to quartiles, and to a paired ratio with its interval."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from kembench.measurements import Ratio, Samples, Timing

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
TRIM = 0.2  # of the processes, at each end
_LEAST_TIME = 1e-3  # a reading at or below the overhead; keeps ratios finite


def times(samples: Sequence[Samples], block: int) -> Floats:
    """The time of one call, indexed by process, round and place in the block."""
    per_call = [(np.array(s.readings, dtype=np.float64) - s.overhead) / s.batch for s in samples]
    return np.maximum(np.array(per_call), _LEAST_TIME).reshape(len(samples), -1, block)


def middle_mean(values: Floats) -> Floats:
    """The mean of the middle half along the last axis. Unlike the median, it is finer than the
    counter's step."""
    count = values.shape[-1]
    return np.asarray(np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1))


def trimmed_interval(values: Floats) -> tuple[float, float]:
    """The trimmed mean and the half-width of its interval, after Tukey and McLaughlin.

    Now and then a process is far off, through an unlucky placement of code. Trimming keeps it from
    moving the estimate; the winsorised variance keeps the interval honest.
    """
    ordered, count = np.sort(values), len(values)
    cut = int(TRIM * count)
    kept = ordered[cut : count - cut]
    winsorised = np.clip(ordered, kept[0], kept[-1])
    error = np.sqrt(winsorised.var() * count / (len(kept) * (len(kept) - 1)))
    return float(kept.mean()), float(stdtrit(len(kept) - 1, (1 + CONFIDENCE) / 2) * error)


def paired_ratio(blocks: Floats, baseline: Floats) -> Ratio:
    """Both hold one time for each process and round. The processes are the independent units."""
    centre, half_width = trimmed_interval(middle_mean(np.log(blocks / baseline)))
    value, low, high = np.exp([centre, centre - half_width, centre + half_width])
    return Ratio(value=value, low=low, high=high)


def timing(samples: list[Samples], baseline: list[Samples] | None, block: int) -> Timing:
    own = times(samples, block)
    q1, median, q3 = np.quantile(own, [0.25, 0.5, 0.75]).round(1)
    ratio = baseline and paired_ratio(middle_mean(own), middle_mean(times(baseline, block)))
    mean = round(float(own.mean()), 1)
    return Timing(median=median, q1=q1, q3=q3, mean=mean, ratio=ratio or None, samples=samples)


def round_trip_blocks(operations: Sequence[list[Samples]], block: int) -> Floats:
    return np.sum([middle_mean(times(samples, block)) for samples in operations], axis=0)
