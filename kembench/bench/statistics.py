"""From samples to quartiles, and to a paired ratio with its interval."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kembench.measurements import Ratio, Samples, Timing

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
TRIM = 0.2  # of the processes, at each end
INTERRUPTED = 8  # times the median. Retries reach it rarely; a lost time slice is far beyond it.
_LEAST_TIME = 1e-3  # a reading at or below the overhead; keeps ratios finite


def times(samples: Sequence[Samples]) -> Floats:
    """The time of each call, with a row for each process."""
    per_call = [(np.array(s.readings, dtype=np.float64) - s.overhead) / s.batch for s in samples]
    return np.maximum(np.array(per_call), _LEAST_TIME)


def middle_mean(values: Floats) -> Floats:
    """The mean of the middle half along the last axis. Unlike the median, it is finer than the
    counter's step."""
    count = values.shape[-1]
    return np.asarray(np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1))


def means(values: Floats) -> Floats:
    """The mean of each process, without the calls in which the system ran something else."""
    usual = values <= INTERRUPTED * np.median(values, axis=-1, keepdims=True)
    return np.asarray(values.mean(axis=-1, where=usual))


def trimmed_interval(values: Floats, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """The trimmed mean and the half-width of its interval, after Tukey and McLaughlin.

    Now and then a process is far off, through an unlucky placement of code. Trimming keeps it from
    moving the estimate; the winsorised variance keeps the interval honest.
    """
    from scipy.special import stdtrit  # slow to import, and the checks never need it

    ordered, count = np.sort(values), len(values)
    cut = int(TRIM * count)
    kept = ordered[cut : count - cut]
    winsorised = np.clip(ordered, kept[0], kept[-1])
    error = np.sqrt(winsorised.var() * count / (len(kept) * (len(kept) - 1)))
    return float(kept.mean()), float(stdtrit(len(kept) - 1, (1 + confidence) / 2) * error)


def paired_ratio(
    own: Sequence[Floats], baseline: Sequence[Floats], confidence: float = CONFIDENCE
) -> Ratio:
    """The ratio of the total times of some operations, given the `times` of each.

    A call is divided by the baseline's call in the same round with the same coins. That gives one
    ratio for each process, and the processes are the independent units of the interval.
    """
    pairs = zip(own, baseline, strict=True)
    ratios = np.exp([middle_mean(np.log(ours / theirs)) for ours, theirs in pairs])
    weights = np.array([middle_mean(theirs) for theirs in baseline])
    return _over_processes(np.average(ratios, axis=0, weights=weights), confidence)


def ratio_of_means(own: Sequence[Floats], baseline: Sequence[Floats]) -> Ratio:
    """For papers that print means. Slow calls, such as retries, count in full."""
    ours, theirs = (np.sum([means(op) for op in each], axis=0) for each in (own, baseline))
    return _over_processes(ours / theirs)


def _over_processes(ratios: Floats, confidence: float = CONFIDENCE) -> Ratio:
    centre, half_width = trimmed_interval(np.log(ratios), confidence)
    value, low, high = np.exp([centre, centre - half_width, centre + half_width]).round(6)
    return Ratio(value=value, low=low, high=high)


def timing(samples: list[Samples], baseline: list[Samples] | None) -> Timing:
    own = times(samples)
    q1, median, q3 = np.quantile(own, [0.25, 0.5, 0.75]).round(1)
    ratio = paired_ratio([own], [times(baseline)]) if baseline else None
    return Timing(
        median=median, q1=q1, q3=q3, mean=means(own).mean().round(1), ratio=ratio, samples=samples
    )
