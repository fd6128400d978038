"""Howgrave-Graham's hybrid of lattice reduction and meeting in the middle.

The analysis is that of Hülsing, Rijneveld, Schanck and Schwabe, "High-speed key encapsulation from
NTRU", section 4. The attacker guesses some coefficients of the secret, and reduces the lattice of
the others until its last Gram-Schmidt vector is twice as long as an error's largest coefficient.
Guessing then costs the square root of the search space, and is taken always to succeed.
"""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from kembench.analyze.core_svp import CLASSICAL, LEAST_BLOCK, QUANTUM, log_delta
from kembench.analyze.figures import Cost
from kembench.analyze.instance import TERNARY_VARIANCE, Instance
from kembench.analyze.security import reduction

SvpCost = Callable[[int], float]

_BLOCKS = np.arange(LEAST_BLOCK, reduction.MOST_BLOCK + 1)
_MOST_TOURS = 200
_USUAL_TOURS = 10
_SEARCHED_BITS = 6  # on either side of the cost with the usual tours


def enumeration(block: int) -> float:
    """The paper's equation 3, a fit to Chen and Nguyen's data."""
    return 0.18728 * block * math.log2(block) - 1.0192 * block + 16.10


def quantum_enumeration(block: int) -> float:
    return enumeration(block) / 2


def sieve(block: int) -> float:
    return CLASSICAL * block


def quantum_sieve(block: int) -> float:
    return QUANTUM * block


@dataclass(frozen=True)
class _Goal:
    """BKZ is to make the first vector at most exp(log_hermite) in a lattice of volume 1."""

    dimension: int
    log_hermite: float

    @classmethod
    def of(cls, instance: Instance, guessed: int) -> "_Goal":
        """In a geometric series, the last vector is as far below the mean as the first is above."""
        unknown, log_q = instance.n - guessed, math.log(instance.q)
        log_scale = math.log(instance.error_variance / instance.secret_variance) / 2
        log_last = math.log(2 * _error_bound(instance))
        deficit = unknown * (log_q - log_scale)
        # The best dimension is that in which the first vector has the length q.
        best = round(2 * deficit / (log_q - log_last))
        dimension = min(max(best, unknown + 1), unknown + instance.samples)
        return cls(dimension, log_q - deficit / dimension - log_last)

    def converged_block(self) -> int | None:
        """The least block size that reaches the goal after any number of tours."""
        enough = _BLOCKS[log_delta(_BLOCKS) * (self.dimension - 1) <= self.log_hermite]
        if len(enough) == 0 or enough[0] > max(self.dimension, LEAST_BLOCK):
            return None
        return int(enough[0])

    def calls(self, tours: int) -> int:
        """The last blocks of a tour are too small to count."""
        return tours * max(self.dimension - LEAST_BLOCK, 1)


def _error_bound(instance: Instance) -> float:
    """1 for a ternary or binary error. A wider one counts as a multiple of a ternary one."""
    if instance.error and abs(instance.error.values).max() <= 1:
        return 1
    return max(1, math.sqrt(instance.error_variance / TERNARY_VARIANCE))


@cache
def _tours(goal: _Goal, block: int) -> int | None:
    """None if the block size does not reach the goal."""
    if block >= goal.dimension:
        return 1
    profile = reduction.lll_profile(goal.dimension, 0)
    for tours in range(1, _MOST_TOURS + 1):
        before, profile = profile[0], reduction.tour(profile, block)
        if profile[0] <= goal.log_hermite:
            return tours
        # Each tour gains less than the one before.
        if (before - profile[0]) * (_MOST_TOURS - tours) < profile[0] - goal.log_hermite:
            break
    return None


def _reduction(goal: _Goal, svp: SvpCost) -> Cost:
    """The cheapest block size: one too near the least that converges takes many tours."""
    best = Cost(remark=reduction.TOO_HARD)
    if (converged := goal.converged_block()) is None:
        return best
    for block in range(converged, max(goal.dimension, LEAST_BLOCK) + 1):
        if (tours := _tours(goal, block)) is None:
            continue
        calls = goal.calls(tours)
        bits = svp(block) + math.log2(calls)
        if best.bits is not None and bits >= best.bits:
            break
        best = Cost(bits=bits, block_size=block, dimension=goal.dimension, svp_calls=calls)
    return best


def attack(instance: Instance, svp: SvpCost) -> Cost:
    """The cost is that of the dearer phase, so the best number of guesses is where they cross."""
    secret = instance.secret
    if secret is None:
        return Cost(remark="The hybrid attack needs the law of the secret, which is not stated.")
    if abs(secret.values).max() > 1 and instance.secret_variance > TERNARY_VARIANCE:
        return Cost(remark="This analysis is for secrets that are ternary, binary or as narrow.")
    if 2 * _error_bound(instance) >= instance.q:
        return Cost(remark=reduction.TOO_HARD)
    bits_per_guess = secret.entropy / 2

    def is_roughly_enough(guessed: int) -> bool:
        goal = _Goal.of(instance, guessed)
        block = goal.converged_block()
        if block is None:
            return False
        return svp(block) + math.log2(goal.calls(_USUAL_TOURS)) <= guessed * bits_per_guess

    def reduced(guessed: int) -> Cost:
        return _reduction(_Goal.of(instance, guessed), svp)

    def is_enough(guessed: int) -> bool:
        bits = reduced(guessed).bits
        return bits is not None and bits <= guessed * bits_per_guess

    choices = range(instance.n)
    rough = bisect.bisect_left(choices, True, hi=instance.n - 1, key=is_roughly_enough)
    goal = _Goal.of(instance, rough)
    if (block := goal.converged_block()) is None:
        return Cost(remark=reduction.TOO_HARD)
    if goal.dimension > reduction.MOST_BLOCKS_IN_BASIS * block:
        return Cost(remark=reduction.TOO_LONG, may_be_weaker=True)

    reach = math.ceil(_SEARCHED_BITS / bits_per_guess)
    low, high = max(rough - reach, 0), min(rough + reach, instance.n - 1)
    crossing = bisect.bisect_left(choices, True, low, high, key=is_enough)
    costs = []
    for guessed in max(crossing - 1, 0), crossing:
        cost = reduced(guessed)
        if cost.bits is not None:
            bits = max(cost.bits, guessed * bits_per_guess)
            costs.append(cost.model_copy(update={"bits": bits, "guessed": guessed}))
    return min(costs, key=lambda cost: cost.bits or 0, default=Cost(remark=reduction.TOO_HARD))
