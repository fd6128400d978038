"""Core-SVP for a sparse secret, of which an attacker may bet that some coefficients are zero.

A right bet removes those unknowns. The cost is that of the smaller problem, over the chance that
the bet is right. Coefficients are independent, so much of that chance comes from secrets that are
lighter than usual.
"""

import math
from dataclasses import replace

import numpy as np

from kembench.analyze import core_svp
from kembench.analyze.figures import Security
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Reals, log2_total

_STEP = 4  # of the number of zeros


def _log2_choices(n: int) -> Reals:
    """Of each number of things, from 0 to n, out of n."""
    taken = np.arange(1, n + 1)
    return np.append(0, np.cumsum(np.log2((n + 1 - taken) / taken)))


def _grover_bits(n: int, zeros: int, log2_zero: float) -> float:
    """Grover's search gains a square root among the bets on one secret, but not among secrets."""
    weights = np.arange(n - zeros + 1)
    log2_secret = weights * math.log2(1 - 2**log2_zero) + (n - weights) * log2_zero
    supports, winning = _log2_choices(n)[weights], _log2_choices(n - zeros)
    return -log2_total(log2_secret + supports + (winning - supports) / 2)


def estimate(instance: Instance) -> list[Security]:
    """As core_svp.estimate, with the best bet in the primal attack if the instance allows one."""
    primal, *others = core_svp.estimate(instance)
    if not (instance.guess_zeros and instance.secret and 0 in instance.secret.values):
        return [primal, *others]
    log2_zero = float(instance.secret.logs[instance.secret.values == 0][0]) / math.log(2)
    best, least_quantum = primal, primal.quantum
    for zeros in range(_STEP, instance.n - core_svp.LEAST_BLOCK, _STEP):
        block = core_svp.estimate(replace(instance, n=instance.n - zeros))[0].block_size
        classical = math.floor(core_svp.CLASSICAL * block - zeros * log2_zero)
        quantum = core_svp.QUANTUM * block + _grover_bits(instance.n, zeros, log2_zero)
        least_quantum = min(least_quantum, math.floor(quantum))
        if classical < best.classical:
            bet = f"The attack bets that {zeros} coefficients of the sparse secret are zero."
            assumptions = f"{primal.assumptions} {bet} A hybrid attack may be cheaper.".strip()
            changes = {"classical": classical, "block_size": block, "assumptions": assumptions}
            best = primal.model_copy(update=changes)
    return [best.model_copy(update={"quantum": least_quantum}), *others]
