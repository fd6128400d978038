"""From samples to quartiles, and to a paired ratio with its interval. See docs/measuring.md."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from kembench.errors import InputError
from kembench.records.measurements import OPERATIONS, Race, Ratio, Samples, Timing
from kembench.records.run import Entry, Run

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
TRIM = 0.2  # of the processes, at each end
BLOCKS = 10  # of consecutive processes
DRIFT = 0.004  # allowed for changes of the machine that are too slow to show within a race
INTERRUPTED = 8  # times the median. Retries reach it rarely; a lost time slice is far beyond it.
DISTURBED = 1.1  # times the undisturbed time. A busy hyperthread costs 1.3 to 2.
LEAST_PROCESSES = 8
_LEAST_CALLS = 10  # in a process, to tell a slow machine from slow inputs
_MOST_CORRELATION = 0.8  # of neighbouring blocks; it widens an interval threefold
_LEAST_TIME = 1e-3  # a reading at or below the overhead; keeps ratios finite


def times(samples: Sequence[Samples]) -> Floats:
    """The time of each call, with a row for each process."""
    per_call = [(np.array(s.readings, dtype=np.float64) - s.overhead) / s.batch for s in samples]
    return np.maximum(np.array(per_call), _LEAST_TIME)


def round_trip_times(operations: Mapping[str, Sequence[Samples]]) -> list[Floats]:
    return [times(operations[name]) for name in OPERATIONS]


def middle_mean(values: Floats) -> Floats:
    """The mean of the middle half along the last axis. Unlike the median, it is finer than the
    counter's step."""
    count = values.shape[-1]
    return np.asarray(np.sort(values)[..., count // 4 : count - count // 4].mean(axis=-1))


def means(values: Floats) -> Floats:
    """The mean of each process, without the calls in which the system ran something else."""
    usual = values <= INTERRUPTED * np.median(values, axis=-1, keepdims=True)
    return np.asarray(values.mean(axis=-1, where=usual))


def _slowdown(calls: Floats) -> Floats:
    """Each process's time over that of a fast process.

    It is 1 where the time follows the input, as with retries. Leaving out slow processes would then
    leave out slow inputs.
    """
    q1, q3 = np.quantile(calls, [0.25, 0.75], axis=-1)
    if calls.shape[-1] < _LEAST_CALLS or np.quantile(q3 / q1, 0.1) > DISTURBED:
        return np.ones(len(calls))
    typical = middle_mean(calls)
    return np.asarray(typical / np.quantile(typical, 0.05))


def _disturbance(subject: Sequence[Floats], baseline: Sequence[Floats]) -> Floats:
    """For each process, the factor by which both sides were slow in their worst operation.

    What slows one side alone, such as its place in memory, belongs to the code and does not count.
    """
    pairs = zip(subject, baseline, strict=True)
    return np.asarray(np.max([np.minimum(_slowdown(a), _slowdown(b)) for a, b in pairs], axis=0))


def is_mostly_disturbed(subject: Sequence[Floats], baseline: Sequence[Floats]) -> bool:
    return bool(np.median(_disturbance(subject, baseline)) > DISTURBED)


def _least_disturbed(subject: Sequence[Floats], baseline: Sequence[Floats]) -> NDArray[np.bool_]:
    """Unlike code suffers unequally on a shared core, so a ratio that included those processes
    would follow the share of the time for which the neighbour was busy."""
    factors = _disturbance(subject, baseline)
    return np.asarray(factors <= max(DISTURBED, np.sort(factors)[:LEAST_PROCESSES][-1]))


def _student(degrees: int, confidence: float) -> float:
    from scipy.special import stdtrit  # slow to import, and the checks never need it

    return float(stdtrit(degrees, (1 + confidence) / 2))


def _error_of_mean(series: Floats) -> float:
    """The standard error, with neighbours correlated as in an autoregression of order one."""
    count, deviations = len(series), series - series.mean()
    squares = deviations @ deviations
    if squares == 0:
        return 0.0
    measured = deviations[1:] @ deviations[:-1] / squares
    # A short series understates its correlation by about (1 + 3 r) / n.
    correlation = np.clip(measured + (1 + 3 * measured) / count, 0, _MOST_CORRELATION)
    return math.sqrt(squares / (count * (count - 1)) * (1 + correlation) / (1 - correlation))


def trimmed_interval(values: Floats, confidence: float = CONFIDENCE) -> tuple[float, float]:
    """The trimmed mean of values in the order of time, and the half-width of its interval.

    Now and then a process is far off, through an unlucky placement of code. Trimming keeps it from
    moving the estimate, whose error is then that of the winsorised values (Tukey and McLaughlin).
    Neighbouring processes share the state of the machine, so the error is also taken from the means
    of blocks, and the larger counts.
    """
    count = len(values)
    cut = int(TRIM * count)
    kept = np.sort(values)[cut : count - cut]
    winsorised = np.clip(values, kept[0], kept[-1])
    error = math.sqrt(winsorised.var() * count / (len(kept) * (len(kept) - 1)))
    half_width = _student(len(kept) - 1, confidence) * error
    if count >= BLOCKS:
        blocks = np.array([block.mean() for block in np.array_split(winsorised, BLOCKS)])
        error = _error_of_mean(blocks) * count / len(kept)
        half_width = max(half_width, _student(BLOCKS - 1, confidence) * error)
    return float(kept.mean()), half_width


def paired_ratio(
    subject: Sequence[Floats],
    baseline: Sequence[Floats],
    confidence: float = CONFIDENCE,
    *,
    drift: float = DRIFT,
) -> Ratio:
    """The ratio of the total times of some operations, given the `times` of each.

    A call is divided by the baseline's call in the same round with the same coins. That gives one
    ratio for each process.
    """
    pairs = zip(subject, baseline, strict=True)
    ratios = np.exp([middle_mean(np.log(ours / theirs)) for ours, theirs in pairs])
    weights = np.array([middle_mean(theirs) for theirs in baseline])
    totals = np.average(ratios, axis=0, weights=weights)
    return _over_processes(totals[_least_disturbed(subject, baseline)], confidence, drift)


def ratio_of_means(
    subject: Sequence[Floats], baseline: Sequence[Floats], *, drift: float = DRIFT
) -> Ratio:
    """For papers that print means. Slow calls, such as retries, count in full."""
    ours, theirs = (np.sum([means(op) for op in each], axis=0) for each in (subject, baseline))
    return _over_processes((ours / theirs)[_least_disturbed(subject, baseline)], CONFIDENCE, drift)


def _over_processes(ratios: Floats, confidence: float, drift: float) -> Ratio:
    if np.all(ratios == 1):  # the baseline against its own readings
        return Ratio(value=1, low=1, high=1)
    centre, half_width = trimmed_interval(np.log(ratios), confidence)
    half_width = math.hypot(half_width, drift)
    value, low, high = np.exp([centre, centre - half_width, centre + half_width]).round(6)
    return Ratio(value=value, low=low, high=high)


def drift_in(race: Race | None) -> float:
    """An emulator's count of instructions does not drift."""
    return 0 if race and race.counter.name == "icount" else DRIFT


def round_trip_ratio(run: Run, entry: Entry) -> Ratio | None:
    """From the samples, so that every run gets today's method, whichever release stored it."""
    baseline = run.entries[0].bench
    if entry.bench is None or baseline is None:
        return None
    try:
        sides = [
            round_trip_times({name: t.samples for name, t in side.operations.items()})
            for side in (entry.bench, baseline)
        ]
        return paired_ratio(sides[0], sides[1], drift=drift_in(run.race))
    except (ValueError, IndexError, ZeroDivisionError):
        raise InputError(f"run {run.id}: a damaged run: its samples do not pair up") from None


def timing(samples: list[Samples], baseline: list[Samples] | None, drift: float = DRIFT) -> Timing:
    calls = times(samples)
    q1, median, q3 = np.quantile(calls, [0.25, 0.5, 0.75]).round(1)
    ratio = paired_ratio([calls], [times(baseline)], drift=drift) if baseline else None
    return Timing(
        median=median, q1=q1, q3=q3, mean=means(calls).mean().round(1), ratio=ratio, samples=samples
    )
