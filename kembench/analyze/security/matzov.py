"""Primal and dual attacks at the costs of MATZOV's "Report on the security of LWE".

A reduced basis follows the geometric series, and every cost is log2 of a number of gates.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from kembench.analyze.core_svp import LEAST_BLOCK, VECTORS, log_delta
from kembench.analyze.figures import Cost
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Integers, Reals
from kembench.analyze.security import reduction
from kembench.analyze.security.reduction import MOST_BLOCK, Embedding

# The least-squares line through the gate counts of Albrecht, Gheorghiu, Postlethwaite and Schanck
# for dimensions 64 to 1024, as they recounted them with MATZOV's faster decoder.
_SLOPE, _INTERCEPT = 0.296135, 20.3879
_LOG2_PROGRESSIVE = -math.log2(1 - 2**-_SLOPE)

# The report's gates for arithmetic on words of 32 bits
_ADDITION, _MULTIPLICATION = 5 * 32, 32 * 32
_FAILURE_CHANCE = 1 / 2

_MOST_ENUMERATED_STEPS, _MOST_FOURIER_STEPS = 32, 160  # of the grid that the dual attack searches


def _sieve(dimension: ArrayLike) -> Reals:
    return np.asarray(_LOG2_PROGRESSIVE + _SLOPE * np.asarray(dimension) + _INTERCEPT)


def _bkz(block: ArrayLike, dimension: ArrayLike) -> Reals:
    """Progressive BKZ, after LLL."""
    b, d = np.asarray(block), np.asarray(dimension)
    calls = _LOG2_PROGRESSIVE + np.log2(np.maximum(d - b, 1))
    sieves = calls + _sieve(b - reduction.dimensions_for_free(b))
    return np.asarray(np.logaddexp2(sieves, 3 * np.log2(d)))


def usvp(instance: Instance) -> Cost:
    """The least block size that finds the short vector, with the fewest samples that it needs."""
    embedding = Embedding(instance)
    if (block := embedding.least_block()) is None:
        return Cost(remark=reduction.TOO_HARD)
    dimensions = np.arange(max(block, embedding.least), int(embedding.best_dimension(block)) + 1)
    dimension = int(dimensions[embedding.is_found(block, dimensions)][0])
    return Cost(bits=float(_bkz(block, dimension)), block_size=block, dimension=dimension)


def bdd(instance: Instance) -> Cost:
    """Liu and Nguyen, "Solving BDD by enumeration": weaker BKZ, and then one larger block."""
    embedding = Embedding(instance)
    largest = embedding.least_block() or min(embedding.most, MOST_BLOCK)
    last_blocks = np.arange(LEAST_BLOCK, MOST_BLOCK + 1)
    margins = reduction.log_gaussian_heuristic(last_blocks) - np.log(last_blocks) / 2
    best = Cost(remark=reduction.TOO_HARD)
    for block in range(largest, LEAST_BLOCK - 1, -1):
        d = int(embedding.best_dimension(block))
        mean_lengths = embedding.log_volume(d) / d - (d - last_blocks) * log_delta(block)
        enough = last_blocks[(margins + mean_lengths >= 0) & (last_blocks <= d)]
        if len(enough) == 0:
            continue
        last = int(enough[0])
        bits = float(np.logaddexp2(_bkz(block, d), _bkz(last, last)))
        if best.bits is None or bits < best.bits:
            best = Cost(bits=bits, block_size=block, dimension=d, sieve_dimension=last)
    return best


@dataclass(frozen=True)
class _Splits:
    """Ways to divide the secret: some coefficients are enumerated, and some found modulo p."""

    enumerated: Integers
    fourier: Integers
    p: Integers

    @classmethod
    def within(cls, budget: float, n: int, entropy: float, deviation: float) -> Self:
        """A grid over those whose guesses alone cost no more than the budget."""

        def steps(most: float, count: int) -> Integers:
            return np.unique(np.linspace(0, min(most, n - 1), count).astype(np.int64))

        # Rounding to p costs little once p is some times the secret's deviation.
        moduli = np.unique(np.rint(np.geomspace(2, 3 + 5 * deviation, 10)).astype(np.int64))
        enumerated, fourier, p = np.meshgrid(
            steps(budget / entropy, _MOST_ENUMERATED_STEPS),
            steps(budget, _MOST_FOURIER_STEPS),
            moduli,
        )
        kept = (enumerated * entropy + fourier * np.log2(p) <= budget) & (enumerated + fourier < n)
        return cls(enumerated[kept], fourier[kept], p[kept])


class _DualAttack:
    """The report's attack for many splits at once, each with a block size of its own."""

    def __init__(self, instance: Instance, splits: _Splits, entropy: float) -> None:
        self._instance, self._splits = instance, splits
        self._log_sigma = math.log(instance.error_variance) / 2
        self._in_lattice = instance.n - splits.enumerated - splits.fourier
        # The dual lattice is scaled so that secret and error add alike to the noise.
        log_scale = math.log(instance.secret_variance) / 2 - self._log_sigma
        self._log_volume = self._in_lattice * max(math.log(instance.q) + log_scale, 0)
        self._guesses = splits.enumerated * entropy
        self._table = splits.fourier * np.log2(splits.p)
        # Further samples make up for rounding to p, and tell the right guess from all others.
        rounding = splits.fourier / 3 * instance.secret_variance * (math.pi / splits.p) ** 2
        rivals = (self._guesses + self._table - math.log2(_FAILURE_CHANCE)) * math.log(2)
        self._further_samples = rounding / math.log(2) + np.log2(rivals)

    def dimension(self, block: Integers) -> Reals:
        best = np.rint(np.sqrt(self._log_volume / log_delta(block)))
        least = np.maximum(block, self._in_lattice + 1)
        return np.asarray(np.clip(best, least, self._in_lattice + self._instance.samples))

    def sieve_dimension(self, block: Integers, dimension: Reals) -> Reals:
        """The sieve that gives the short vectors may cost as much as BKZ."""
        affordable = np.floor((_bkz(block, dimension) - _sieve(0)) / _SLOPE)
        return np.asarray(np.minimum(affordable, dimension))

    def costs(self, block: Integers) -> tuple[Reals, Reals]:
        """The whole cost, and log2 of the number of sieves that it takes."""
        d = self.dimension(block)
        sieve = self.sieve_dimension(block, d)
        log_length = (
            math.log(4 / 3) / 2
            + reduction.log_gaussian_heuristic(sieve)
            + (d - sieve) * log_delta(block)
            + self._log_volume / d
        )
        log_noise = np.minimum(log_length + self._log_sigma - math.log(self._instance.q), 100)
        samples = 4 * math.pi**2 * np.exp(2 * log_noise) / math.log(2) + self._further_samples
        sieves = np.maximum(samples - VECTORS * sieve, 0)
        sampling = sieves + np.logaddexp2(_bkz(block, d), _sieve(sieve))

        splits = self._splits
        transform = (
            np.log2(_MULTIPLICATION * np.maximum(splits.fourier, 1) * splits.p) + self._table
        )
        guessing = self._guesses + np.logaddexp2(transform, math.log2(4 * _ADDITION) + samples)
        return np.logaddexp2(sampling, guessing), sieves

    def best_blocks(self) -> Integers:
        """A larger block costs less than the sieves that it saves, until one sieve is enough."""
        high = np.minimum(self._in_lattice + self._instance.samples, MOST_BLOCK)
        high = np.maximum(high, LEAST_BLOCK)
        low = np.full_like(high, LEAST_BLOCK)
        while (high - low > 1).any():
            middle = (low + high) // 2
            enough = self.costs(middle)[1] == 0
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        return np.where(self.costs(low)[0] <= self.costs(high)[0], low, high)


def dual_hybrid(instance: Instance) -> Cost:
    """Short dual vectors test guesses of a part of the secret, many at once by an FFT."""
    if instance.problem == "NTRU":
        return Cost(remark="A dual attack needs a right-hand side, and NTRU's is zero.")
    primal = usvp(instance)
    if primal.bits is None:
        return Cost(remark=reduction.TOO_HARD)
    variance = instance.secret_variance
    # No law on the integers with this variance has more entropy than the second figure.
    entropy = (
        instance.secret.entropy
        if instance.secret
        else math.log2(2 * math.pi * math.e * (variance + 1 / 12)) / 2
    )
    splits = _Splits.within(primal.bits, instance.n, entropy, math.sqrt(variance))
    attack = _DualAttack(instance, splits, entropy)
    blocks = attack.best_blocks()
    bits, dimensions = attack.costs(blocks)[0], attack.dimension(blocks)
    best = int(bits.argmin())
    return Cost(
        bits=float(bits[best]),
        block_size=int(blocks[best]),
        dimension=int(dimensions[best]),
        sieve_dimension=int(attack.sieve_dimension(blocks, dimensions)[best]),
        guessed=int(splits.enumerated[best] + splits.fourier[best]),
    )
