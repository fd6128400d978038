"""How often g r + x r f + y f carries a block of the message past a wrong codeword.

This covers the three rings, both codes, and a public key with a mask or rounding error x. All
factors are taken as Gaussian. At one frequency, the powers rho of r and phi of f are exponential,
and given those the error is Gaussian, with a variance in proportion to

    strength = a rho + b rho phi + c phi.

The tail of rho phi is too heavy for a moment-generating function: a rare failure comes mostly from
one frequency at which r and f are both strong. So the event is split by the greatest strength of
all frequencies, and each part, in which no term is unbounded, gets a saddle-point approximation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kembench.analyze import log2_total
from kembench.analyze.laws import Reals

from . import spectrum
from .ring import Array

# Where the tail is computed, as fractions of n. x^n - x^(n/2) + 1 changes abruptly in the middle.
_POSITIONS = np.concatenate([np.linspace(0, 0.4999, 4), np.linspace(0.5, 0.9999, 4)])
_LEVEL_STEP = 0.12  # of the logarithm of the strength
_LEAST_LEVEL = 2  # the greatest of many strengths, of mean 1, is above it
_LEAST_LOG = -600  # of a level's probability
_GAIN_STEPS = 96
_THETA_STEP = 0.1  # of its logarithm
_THETAS = np.exp(np.arange(-4.2, 1.2, _THETA_STEP))  # relative to the saddle point of a Gaussian
_SCALES = np.arange(-2, 8.1, 1.0)  # of the weights of sparse factors, in standard deviations


@dataclass(frozen=True)
class Noise:
    """The variances of the coefficients of each factor."""

    g: float
    r: float
    f: float
    x: float
    y: float
    y_mean: float
    # A sparse factor's weight varies more than a Gaussian's squared norm. This is the relative
    # variance that is in excess, added up over the factors.
    weight_variance: float = 0


def _strengths(a: float, b: float, c: float) -> tuple[Reals, Reals]:
    """Levels of the strength, and the logarithms of their probabilities."""
    levels = np.exp(np.arange(-9, 12, _LEVEL_STEP))
    # Given rho, which is below level / a, the rest is exponential with the mean b rho + c.
    odds = np.linspace(-26, 14, 400)
    fraction = 1 / (1 + np.exp(-odds))
    rho = np.outer(levels / a, fraction)
    mean = b * rho + max(c, 1e-3)
    exponents = -rho - np.outer(levels, 1 - fraction) / mean + np.log(rho * (1 - fraction) / mean)
    logs = np.logaddexp.reduce(exponents, axis=1) + np.log(levels)
    logs -= np.logaddexp.reduce(logs)
    return levels[logs > _LEAST_LOG], logs[logs > _LEAST_LOG]


def _power(v: Array, omega: Reals) -> Reals:
    return np.asarray(abs(np.exp(1j * np.outer(omega, np.arange(len(v)))) @ v) ** 2)


class _Error:
    def __init__(self, ring: str, n: int, noise: Noise) -> None:
        self.ring, self.n, self.noise = ring, n, noise
        self.parts = np.array(
            [noise.g * noise.r, n * noise.x * noise.r * noise.f, noise.y * noise.f]
        )
        self.unit = 2 * float(self.parts.sum())  # the variance of a term of gain and strength 1

    def terms(self, v: Array, position: float) -> tuple[Reals, Reals]:
        """The gains of the terms of <v, error>, and how many have each."""
        omega, uneven = spectrum.FREQUENCIES, spectrum.UNEVENNESS[self.ring]
        triple = self.parts[1] / self.parts.sum()
        triple_gains = triple * spectrum.triple_gains(self.ring, position, omega)
        power = _power(v, omega)
        gains, counts = [], []
        for band in spectrum.bands(self.ring, position, omega):
            for factor in 1 - uneven.spread, 1 + uneven.spread:
                gains.append(power * ((1 - triple) * band.gains + factor * triple_gains))
                counts.append(np.full(len(omega), band.share * self.n / 4 / len(omega)))
        usual, usual_counts = np.concatenate(gains), np.concatenate(counts)
        peaks = uneven.peak * _power(v, np.array(uneven.real_frequencies if triple else ()))
        # The peaks take their variance from the other terms.
        usual_counts *= max(1 - peaks.sum() / (usual @ usual_counts), 0)
        return np.append(usual, peaks), np.append(usual_counts, np.ones(len(peaks)))

    def bias(self, v: Array, position: float, theta: Reals) -> Reals:
        """The cumulant of the mean of y times f, which lives at the frequency 0."""
        noise, total = self.noise, np.zeros_like(theta)
        for band in spectrum.bands(self.ring, position, np.zeros(1)):
            gain = band.gains[0] * float(v.sum()) ** 2 * noise.f * theta**2
            room = np.maximum(1 - noise.y * gain, 1e-6)  # at the pole, theta is of no use
            total += self.n * band.share * band.along * noise.y_mean**2 * gain / room / 2
        return total


def _binned(gains: Reals, counts: Reals, top: float) -> Reals:
    """The counts on an even grid of gains from 0 to `top`, with the same total gain."""
    place = gains / top * _GAIN_STEPS
    below = np.minimum(place.astype(int), _GAIN_STEPS - 1)
    upper = np.bincount(below + 1, counts * (place - below), _GAIN_STEPS + 1)
    lower = np.bincount(below, counts * (below + 1 - place), _GAIN_STEPS + 1)
    return np.asarray(lower + upper, np.float64)


def _cumulants(error: _Error, top: float, theta: Reals) -> tuple[Reals, Reals]:
    """For one term, by gain, level and theta: log E[exp(theta term); strength <= level], and how
    much of that the level itself adds."""
    levels, logs = _strengths(*error.parts / error.parts.sum())
    gains = np.linspace(0, top, _GAIN_STEPS + 1)
    exponents = np.multiply.outer(np.outer(gains, levels), error.unit * theta**2 / 2)
    exponents += logs[:, None]
    first = int(np.searchsorted(levels, _LEAST_LEVEL))
    lumped = np.logaddexp.reduce(exponents[:, :first], axis=1, keepdims=True)
    up_to = np.logaddexp.accumulate(np.append(lumped, exponents[:, first:], axis=1), axis=1)
    added = np.logaddexp(0, exponents[:, first:] - up_to[:, :-1])
    return up_to[:, 1:], added


def _saddle(cumulant: Reals, theta: Reals, thresholds: Reals) -> Reals:
    """The logarithm of the tail beyond each threshold. Theta runs along the last axis."""
    from scipy.special import erfcx  # slow to import

    exponents = cumulant[..., None, :] - np.outer(thresholds, theta)
    least = np.clip(exponents.argmin(axis=-1), 1, len(theta) - 2)[..., None]
    left, middle, right = (np.take_along_axis(exponents, least + i, -1)[..., 0] for i in (-1, 0, 1))
    # A parabola through the three refines the minimum, where they bracket it and are smooth.
    bend = np.maximum(left + right - 2 * middle, 1e-9)
    smooth = (middle <= np.minimum(left, right)) & (bend < 8)
    lowest = np.minimum(middle, np.minimum(left, right))
    exponent = np.where(smooth, middle - (right - left) ** 2 / (8 * bend), lowest)
    steepness = np.sqrt(np.minimum(bend, 8) / 2) / _THETA_STEP
    return np.asarray(exponent + np.log(erfcx(steepness) / 2))


def log2_failure(
    ring: str, n: int, noise: Noise, threshold: float, vectors: Sequence[Array], blocks: int
) -> float:
    """The union of <v, error> > `threshold`, over the vectors, their negatives and the blocks."""
    error = _Error(ring, n, noise)
    alike: dict[bytes, list[Array]] = {}
    for v in vectors:  # a tail depends only on the autocorrelation of v
        alike.setdefault(np.correlate(v, v, "full").tobytes(), []).append(v)
    terms = {key: [error.terms(alike[key][0], at) for at in _POSITIONS] for key in alike}
    everywhere = [each for listed in terms.values() for each in listed]
    top = max(gains.max() for gains, _ in everywhere)
    variance = error.unit * np.mean([gains @ counts for gains, counts in everywhere])
    theta = _THETAS * threshold / variance
    up_to, added = _cumulants(error, top, theta)

    # The weights scale the whole variance, by a factor that is taken as log-normal.
    scales = _SCALES if noise.weight_variance else np.zeros(1)
    deviation = math.sqrt(noise.weight_variance)
    thresholds = threshold * np.exp(noise.weight_variance / 4 - scales * deviation / 2)
    chances = -(scales**2) / 2 - np.logaddexp.reduce(-(scales**2) / 2)

    places = (np.arange(blocks) + 0.5) * len(vectors[0]) / n
    totals = []
    for key, group in alike.items():
        counts = np.array([_binned(*each, top) for each in terms[key]])
        at_level = -np.expm1(-np.maximum(np.tensordot(counts, added, 1), 1e-300))
        cumulant = np.tensordot(counts, up_to, 1) + np.log(at_level)
        cumulant += np.array([error.bias(group[0], at, theta) for at in _POSITIONS])[:, None]
        tails = np.logaddexp.reduce(_saddle(cumulant, theta, thresholds) + chances, axis=1)
        logs = np.interp(places, _POSITIONS, np.logaddexp.reduce(tails, axis=1))
        totals.append(math.log2(len(group)) + log2_total(logs / math.log(2)))
    # The strengths that were left out are a floor.
    return 1 + log2_total([*totals, math.log2(n) + _LEAST_LOG / math.log(2)])
