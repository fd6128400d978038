"""Core-SVP for a sparse secret, of which an attacker may bet that some coefficients are zero.

A right bet removes those unknowns, and the attack is repeated until a bet is right. The idea is
from May and Silverman, "Dimension reduction methods for convolution modular lattices".
"""

import math
from dataclasses import replace

from kembench.analyze import core_svp
from kembench.analyze.figures import Security
from kembench.analyze.instance import Instance

_STEP = 4  # of the number of zeros


def estimate(instance: Instance) -> list[Security]:
    """As core_svp.estimate, with the best bet in the primal attack if the instance allows one."""
    primal, *others = core_svp.estimate(instance)
    if not (instance.guess_zeros and instance.secret and 0 in instance.secret.values):
        return [primal, *others]
    bits_per_zero = -float(instance.secret.logs[instance.secret.values == 0][0]) / math.log(2)
    best, least_quantum = primal, primal.quantum
    for zeros in range(_STEP, instance.n - core_svp.LEAST_BLOCK, _STEP):
        # As LWE, since the smaller lattice has no dense sublattice that could be overstretched.
        smaller = replace(instance, problem="LWE", n=instance.n - zeros)
        block, repeats = core_svp.estimate(smaller)[0].block_size, zeros * bits_per_zero
        classical = math.floor(core_svp.CLASSICAL * block + repeats)
        # Grover's search takes the square root of the number of bets.
        least_quantum = min(least_quantum, math.floor(core_svp.QUANTUM * block + repeats / 2))
        if classical < best.classical:
            bet = f"The attack bets that {zeros} coefficients of the sparse secret are zero."
            assumptions = f"{primal.assumptions} {bet} A hybrid attack may be cheaper.".strip()
            changes = {"classical": classical, "block_size": block, "assumptions": assumptions}
            best = primal.model_copy(update=changes)
    return [best.model_copy(update={"quantum": least_quantum}), *others]
