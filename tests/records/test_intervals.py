"""Ratios and their intervals, on seeded synthetic races and on stored ones."""

import numpy as np
import pytest
from conftest import ROOT
from scipy import signal, stats

from kembench.errors import InputError
from kembench.records import load_run
from kembench.records.measurements import OPERATIONS, Ratio, Samples
from kembench.records.statistics import (
    DRIFT,
    paired_ratio,
    ratio_of_means,
    timing,
    trimmed_interval,
)
from kembench.report.archive import Archive
from kembench.report.document import newest_runs
from kembench.stages.bench.paired import is_settled
from kembench.workflows import agreement
from kembench.workflows.regress import speed

COSTS = (20_000, 30_000, 50_000)
CALLS = 20
RELEASED_RACE = ROOT / "tests/data/race-format-1.json.gz"  # from the first release; never edit it


def autoregression(rng, count, correlation):
    """A stationary series of variance 1."""
    shocks = rng.normal(0, np.sqrt(1 - correlation**2), count)
    shocks[0] = rng.normal()
    return signal.lfilter([1], [1, -correlation], shocks)


def simulated_side(rng, factors):
    """Interrupts, a coarse counter, and now and then a badly placed copy. `factors` has one
    value for each process."""
    shape, operations = (len(factors), CALLS), []
    for cost in COSTS:
        placement = 1 + 0.004 * rng.standard_t(3, len(factors))
        calls = (cost * factors * placement)[:, None] * rng.normal(1, 0.01, shape)
        calls += (rng.random(shape) < 0.02) * rng.exponential(1e5, shape)
        operations.append(calls // 26 * 26 + 13)
    return operations


def simulated_race(rng, ratio, processes=100, *, wander=0.0, correlation=0.0, busy=0.0):
    """The ratio wanders from process to process. For a share `busy` of the time, in bursts, a
    neighbour slows the subject by 80 % and the baseline by 50 %."""
    state = np.exp(wander * autoregression(rng, processes, correlation))
    shared = autoregression(rng, processes, 0.9) < stats.norm.ppf(busy)
    subject = simulated_side(rng, ratio * state * np.where(shared, 1.8, 1))
    return subject, simulated_side(rng, np.where(shared, 1.5, 1))


def as_samples(subject, baseline):
    def side(operations):
        return {
            name: [Samples(batch=1, overhead=0, readings=row.astype(int).tolist()) for row in calls]
            for name, calls in zip(OPERATIONS, operations, strict=True)
        }

    return {0: side(baseline), 1: side(subject)}


def coverage(ratios, truth):
    return np.mean([ratio.low <= truth <= ratio.high for ratio in ratios])


def width(ratios):
    return np.median([ratio.high / ratio.low - 1 for ratio in ratios])


@pytest.mark.parametrize(
    ("processes", "correlation", "least"),
    [
        (8, 0, 0.93),
        (24, 0, 0.95),
        (100, 0, 0.95),
        (24, 0.5, 0.9),
        (100, 0.8, 0.92),
        (100, 0.9, 0.9),
    ],
)
def test_blocks_keep_the_interval_honest_when_neighbours_correlate(processes, correlation, least):
    rng = np.random.default_rng(1)
    found = [trimmed_interval(autoregression(rng, processes, correlation)) for _ in range(1000)]
    assert least <= np.mean([abs(centre) <= half for centre, half in found]) <= 0.99


@pytest.mark.parametrize(
    ("machine", "widest"),
    [
        ({}, 0.01),
        ({"wander": 0.01, "correlation": 0.9}, 0.025),
        ({"busy": 0.3}, 0.01),
        ({"busy": 0.6}, 0.01),
    ],
)
def test_the_interval_holds_the_ratio_of_an_undisturbed_core(machine, widest):
    rng = np.random.default_rng(2)
    ratios = [paired_ratio(*simulated_race(rng, 2, **machine)) for _ in range(150)]
    assert coverage(ratios, 2) >= 0.92
    assert width(ratios) < widest


def test_drift_between_races_is_allowed_for():
    rng = np.random.default_rng(3)
    races = [simulated_race(rng, 2 * np.exp(rng.normal(0, DRIFT / 2))) for _ in range(150)]
    assert coverage([paired_ratio(*each) for each in races], 2) >= 0.92
    assert coverage([paired_ratio(*each, drift=0) for each in races], 2) < 0.6


def test_a_trend_within_a_race_widens_its_interval():
    rng = np.random.default_rng(4)
    trend = np.linspace(0.98, 1.02, 100)
    ratio = paired_ratio(simulated_side(rng, trend), simulated_side(rng, np.ones(100)))
    assert ratio.low < 0.98 < 1.02 < ratio.high


def test_operations_are_weighted_by_the_baselines_times():
    subject, baseline = simulated_race(np.random.default_rng(5), 1)
    subject = [calls * factor for calls, factor in zip(subject, (2, 1, 0.5), strict=True)]
    assert paired_ratio(subject, baseline).value == pytest.approx(0.95, rel=0.002)


def test_what_slows_one_side_alone_counts():
    rng = np.random.default_rng(6)
    unlucky = np.where(rng.random(100) < 0.85, 1.5, 1)
    ratio = paired_ratio(simulated_side(rng, unlucky), simulated_side(rng, np.ones(100)))
    assert ratio.value == pytest.approx(1.5, rel=0.01)


def test_retries_are_not_taken_for_a_busy_machine():
    """Both sides retry on the same coins, but a retry costs them differently."""
    tries = np.random.default_rng(7).geometric(0.4, (100, CALLS))
    ratio = ratio_of_means([1000.0 * tries], [1000.0 + 500 * tries])
    assert ratio.low <= 2500 / 2250 <= ratio.high


def test_only_the_baseline_and_exact_counts_have_no_width():
    baseline = [np.full((8, 5), 1000.0)]
    assert paired_ratio(baseline, baseline) == Ratio(value=1, low=1, high=1)
    assert paired_ratio([2 * baseline[0]], baseline, drift=0) == Ratio(value=2, low=2, high=2)
    assert paired_ratio([2 * baseline[0]], baseline).high == pytest.approx(2 * np.exp(DRIFT))


def test_the_estimate_is_scipys_trimmed_mean():
    values = np.random.default_rng(1).standard_t(2, 50)
    assert trimmed_interval(values)[0] == pytest.approx(stats.trim_mean(values, 0.2))


def test_overhead_and_batch_are_removed():
    samples = [Samples(batch=4, overhead=40, readings=[440, 840, 1240, 1640, 8040])] * 8
    result = timing(samples, None)
    assert (result.q1, result.median, result.q3, result.mean) == (200, 300, 400, 600)


@pytest.mark.parametrize(
    ("machine", "settled"),
    [({}, True), ({"wander": 0.03, "correlation": 0.9}, False), ({"busy": 0.75}, False)],
)
def test_a_race_is_unsettled_where_blocks_disagree_or_the_core_is_shared(machine, settled):
    race = simulated_race(np.random.default_rng(8), 2, **machine)
    assert is_settled(as_samples(*race)) is settled


@pytest.mark.parametrize(("ratio", "least", "most"), [(1.03, 19, 20), (1, 0, 0), (1.02, 0, 0)])
def test_the_speed_gate_suspects_only_what_is_beyond_its_limit(ratio, least, most):
    rng = np.random.default_rng(9)
    races = [simulated_race(rng, ratio, 96, wander=0.002, correlation=0.8) for _ in range(20)]
    looks = [speed.look_at(as_samples(*each), 1.02, 0.995) for each in races]
    assert least <= sum(bool(look.slower) for look in looks) <= most


def test_reproduce_compares_intervals_from_the_stored_samples():
    before = load_run(RELEASED_RACE)
    after = before.model_copy(deep=True)

    def agrees():
        return list(agreement.compare(before, after))[1][1][-1].agrees

    assert agrees()
    for operation in after.entries[1].bench.operations.values():
        for samples in operation.samples:
            samples.readings = [round(1.05 * reading) for reading in samples.readings]
    assert not agrees()
    after.entries[1].bench.operations["enc"].samples.pop()
    with pytest.raises(InputError, match="its samples do not pair up"):
        agrees()


def test_the_full_report_widens_the_intervals_of_an_older_run():
    archive = Archive.load([RELEASED_RACE])
    (stored,), (shown,) = archive.runs, newest_runs(archive)
    before, after = stored.entries[1].bench.ratio, shown.entries[1].bench.ratio
    assert before.high / before.low < 1.009 < 1.011 <= after.high / after.low
    assert after.low < before.value < after.high
