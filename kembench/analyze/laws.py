"""Distributions on the integers, and the far tails of their sums."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kembench.errors import InputError

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]

_WINDOW = 12  # standard deviations on either side
_MAX_WINDOW = 2**23
_ROUNDING = 1e-11  # of the transform and its powers, relative to the likeliest value
_MAX_TILT = 2.0**10


def log2_total(figures: Iterable[float]) -> float:
    """The sum of probabilities that are given, and returned, as logarithms to base 2."""
    return float(np.logaddexp2.reduce(np.fromiter(figures, np.float64)))


@dataclass(frozen=True, eq=False)
class Law:
    """Ascending values, and the natural logarithms of their probabilities."""

    values: Integers
    logs: Reals

    @classmethod
    def of(cls, values: ArrayLike, weights: ArrayLike = 1) -> "Law":
        """Values may repeat, and the weights need not add up to 1."""
        flat, heavy = (a.ravel() for a in np.broadcast_arrays(values, np.asarray(weights, float)))
        totals = np.bincount(flat - flat.min(), heavy)
        (places,) = totals.nonzero()
        return cls(places + flat.min(), np.log(totals[places] / totals.sum()))

    @classmethod
    def binomial(cls, eta: int) -> "Law":
        """The centred binomial distribution, of variance eta / 2."""
        weights = [float(math.comb(2 * eta, i)) for i in range(2 * eta + 1)]
        return cls.of(np.arange(-eta, eta + 1), weights)

    @property
    def probabilities(self) -> Reals:
        return np.exp(self.logs)

    @property
    def variance(self) -> float:
        return self.tilted(0)[2]

    @property
    def entropy(self) -> float:
        """In bits."""
        return float(-self.probabilities @ self.logs) / math.log(2)

    def __neg__(self) -> "Law":
        return Law(-self.values[::-1], self.logs[::-1])

    def __add__(self, other: "Law") -> "Law":
        """Of independent variables, as is the product."""
        return self._with(other, np.add.outer(self.values, other.values))

    def __mul__(self, other: "Law") -> "Law":
        return self._with(other, np.multiply.outer(self.values, other.values))

    def _with(self, other: "Law", values: Integers) -> "Law":
        return Law.of(values, np.outer(self.probabilities, other.probabilities))

    def above(self, least: int) -> "Law":
        """The outcomes from `least` on. Their probabilities stay, and so add up to less than 1."""
        kept = self.values >= least
        return Law(self.values[kept], self.logs[kept])

    def union(self, other: "Law") -> "Law":
        """The outcomes of two parts of a law, which exclude each other."""
        values = np.union1d(self.values, other.values)
        logs = np.full(len(values), -np.inf)
        for part in self, other:
            places = np.searchsorted(values, part.values)
            logs[places] = np.logaddexp(logs[places], part.logs)
        return Law(values, logs)

    def tilted(self, theta: float) -> tuple[float, float, float]:
        """log E exp(theta x), and the mean and the variance under the weights exp(theta x)."""
        logs = self.logs + theta * self.values
        weights = np.exp(logs - logs.max())
        total = weights.sum()
        mean = weights @ self.values / total
        variance = weights @ (self.values - mean) ** 2 / total
        return float(logs.max() + np.log(total)), float(mean), float(variance)


class Sum:
    """A sum of independent variables: `Sum((law, count), ...)`.

    A Fourier transform rounds away whatever is far rarer than the likeliest value. So the laws are
    first weighted by exp(theta x), with theta such that the place of interest becomes the mean,
    and the weights are taken out afterwards. That keeps eight digits at any depth.
    """

    def __init__(self, *terms: tuple[Law, int]) -> None:
        self.terms = [(law, count) for law, count in terms if count]
        self.largest = sum(count * int(law.values[-1]) for law, count in self.terms)

    def __neg__(self) -> "Sum":
        return Sum(*((-law, count) for law, count in self.terms))

    def log2_tail(self, least: int, chance: Callable[[Integers], Reals] | None = None) -> float:
        """log2 Pr[sum >= least]; with `chance`, each value counts with that probability."""
        if least > self.largest:
            return -math.inf
        tail = self.near(least).above(least)
        with np.errstate(divide="ignore"):
            logs = tail.logs + np.log(chance(tail.values)) if chance else tail.logs
        return float(np.logaddexp.reduce(logs)) / math.log(2)

    def near(self, place: float) -> Law:
        """The part of the sum's law that is within some seven standard deviations of `place`.

        For a place below the mean, it is the part around the mean.
        """
        theta = self._tilt(min(place, self.largest - 0.25))
        log_mgf, mean, variance = self._tilted(theta)
        reach = max(int(law.values[-1] - law.values[0]) for law, _ in self.terms)
        size = 1 << int(2 * (_WINDOW * math.sqrt(variance) + reach) + 16).bit_length()
        if size > _MAX_WINDOW:
            raise InputError("the noise is too wide to convolve")
        spectrum = np.ones(size // 2 + 1, dtype=np.complex128)
        for law, count in self.terms:
            weights = np.exp(law.logs + theta * law.values - law.tilted(theta)[0])
            spectrum *= np.fft.rfft(np.bincount(law.values % size, weights, size)) ** count
        values = np.arange(size, dtype=np.int64) + round(mean) - size // 2
        weights = np.fft.irfft(spectrum, size)[values % size]
        kept = weights > _ROUNDING * weights.max()
        return Law(values[kept], np.log(weights[kept]) + log_mgf - theta * values[kept])

    def _tilted(self, theta: float) -> tuple[float, float, float]:
        totals = sum(count * np.array(law.tilted(theta)) for law, count in self.terms)
        log_mgf, mean, variance = np.asarray(totals).tolist()
        return log_mgf, mean, variance

    def _tilt(self, place: float) -> float:
        """Newton's method within a bracket. Any theta is right, so it need only come close."""
        low, high, theta = 0.0, _MAX_TILT, 0.0
        for _ in range(100):
            _, mean, variance = self._tilted(theta)
            if abs(mean - place) <= 0.1 * math.sqrt(variance) or (theta == 0 and mean > place):
                break
            low, high = (theta, high) if mean < place else (low, theta)
            step = theta + (place - mean) / variance if variance else high
            theta = step if low < step < high else (low + high) / 2
        return theta
