"""What BKZ does to a basis. A profile is the natural logarithms of its Gram-Schmidt lengths."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

from kembench.analyze.core_svp import LEAST_BLOCK, log_delta
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Reals

MOST_BLOCK = 2500  # some 700 bits; the costs of sieving were counted up to dimension 1024
# Tours converge in proportion to (dimension / block size)^2, and those of KEMs have a ratio of 2
# to 3. Beyond this ratio, the few tours that the simulated methods take fall far short.
MOST_BLOCKS_IN_BASIS = 5
_LLL_DELTA = 1.0219  # Gama and Nguyen, "Predicting lattice reduction"

TOO_HARD = f"No block size up to {MOST_BLOCK:,}, or up to the lattice's dimension, is enough."
TOO_LONG = (
    f"The lattice's dimension is over {MOST_BLOCKS_IN_BASIS} times the block size, where this "
    "method's few tours of BKZ do not converge."
)


def log_gaussian_heuristic(dimension: ArrayLike) -> Reals:
    """Of the shortest vector in a lattice of volume 1."""
    k = np.asarray(dimension)
    return np.asarray(gammaln(k / 2 + 1) / k - math.log(math.pi) / 2)


def dimensions_for_free(block: ArrayLike) -> Reals:
    """Ducas, "Shortest vector from lattice sieving: a few dimensions for free"."""
    b = np.asarray(block)
    return np.asarray(b * math.log(4 / 3) / np.log(b / (2 * math.pi * math.e)))


def lll_profile(dimension: int, log_volume: float) -> Reals:
    steps = dimension - 1 - 2 * np.arange(dimension)
    return np.asarray(steps * math.log(_LLL_DELTA) + log_volume / dimension)


@cache
def _hkz_profile(dimension: int) -> Reals:
    """Of volume 1: each vector is the shortest of the lattice that the earlier ones leave."""
    left = np.arange(dimension, 1, -1)
    above_mean = log_gaussian_heuristic(left)
    means = np.append(0, -np.cumsum(above_mean / (left - 1)))
    return np.asarray(means + np.append(above_mean, 0))


def tour(profile: Reals, block: int) -> Reals:
    """One tour of BKZ, after Chen and Nguyen, "BKZ 2.0: better lattice security estimates".

    From the first vector that it can shorten, each becomes the shortest of its block. With old and
    new the sums of the first k logarithms before and after the tour, that is the recurrence
    new[k + 1] = new[k] + (old[k + block] - new[k]) / block + the Gaussian heuristic.
    """
    full = len(profile) - block  # blocks before the last
    old = np.append(0, np.cumsum(profile))
    ends = old[block:-1] / block + log_gaussian_heuristic(block)
    shortened = ends - old[:full] / block < profile[:full]
    first = int(shortened.argmax()) if shortened.any() else full
    decay = (1 - 1 / block) ** np.arange(full - first + 1)
    new = decay * np.cumsum(np.append(old[first], ends[first:]) / decay)
    last_block = _hkz_profile(block) + (old[-1] - new[-1]) / block
    return np.concatenate([profile[:first], np.diff(new), last_block])


class Embedding:
    """Kannan's embedding, scaled so that every coordinate of the short vector has variance 1."""

    def __init__(self, instance: Instance) -> None:
        n = instance.n
        self.least, self.most = n + 2, n + instance.samples + 1
        self._log_room = math.log(instance.q) - math.log(instance.error_variance) / 2
        self._deficit = (n + 1) * self._log_room + n * math.log(instance.secret_variance) / 2

    def log_volume(self, dimension: ArrayLike) -> Reals:
        return np.asarray(np.asarray(dimension) * self._log_room - self._deficit)

    def best_dimension(self, block: ArrayLike) -> Reals:
        """The one whose last Gram-Schmidt vectors BKZ leaves longest."""
        best = np.rint(np.sqrt(max(self._deficit, 0) / log_delta(block)))
        return np.asarray(np.clip(best, np.maximum(block, self.least), self.most))

    def is_found(self, block: ArrayLike, dimension: ArrayLike) -> NDArray[np.bool_]:
        """Whether the short vector's projection is the shortest vector of the last block."""
        b, d = np.asarray(block), np.asarray(dimension)
        log_length = (2 * b - d - 1) * log_delta(b) + self.log_volume(d) / d
        return np.asarray(np.log(b) / 2 <= log_length)

    def least_block(self) -> int | None:
        """For a profile that follows the geometric series."""
        blocks = np.arange(LEAST_BLOCK, min(self.most, MOST_BLOCK) + 1)
        enough = blocks[self.is_found(blocks, self.best_dimension(blocks))]
        return int(enough[0]) if len(enough) else None
