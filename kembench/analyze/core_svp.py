"""Core-SVP hardness.

After Alkim, Ducas, Pöppelmann and Schwabe, "Post-quantum key exchange - a new hope", section 6:
an attack costs one sieve in BKZ's block size, and a reduced basis follows the geometric series.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from kembench.analyze.figures import Attack, Security
from kembench.analyze.instance import Instance
from kembench.analyze.laws import Reals
from kembench.errors import InputError

ESTIMATOR = "core-SVP"

# Bits for each dimension of a sieve: its time, and the number of short vectors that it leaves.
CLASSICAL = math.log2(3 / 2) / 2  # 0.292
QUANTUM = math.log2(13 / 9) / 2  # 0.265
VECTORS = math.log2(4 / 3) / 2  # 0.2075
LEAST_BLOCK = 50  # the formula for delta fails below it

OVERSTRETCHED = (
    "q is past NTRU's fatigue point, where finding the dense sublattice is cheaper than finding "
    "the key. No estimate here covers that attack."
)


def log_delta(block: ArrayLike) -> Reals:
    """The logarithm of the root Hermite factor to which BKZ converges, by Chen's formula."""
    b = np.asarray(block)
    return np.asarray((np.log(np.pi * b) / b + np.log(b / (2 * np.pi * np.e))) / (2 * (b - 1)))


def check(instance: Instance) -> None:
    if min(instance.secret_variance, instance.error_variance) <= 0:
        raise InputError(f"the {instance.target} has no noise, and so no security")
    if (most := instance.n + instance.samples) < LEAST_BLOCK:
        raise InputError(f"a lattice of dimension {most} is too small for a core-SVP estimate")


def estimate(instance: Instance) -> list[Security]:
    """The primal attack, and the dual one unless the problem is NTRU, which is homogeneous."""
    check(instance)
    n, q, most = instance.n, instance.q, instance.n + instance.samples
    b = np.arange(LEAST_BLOCK, most + 1)
    log_deltas = log_delta(b)
    log_sigma = math.log(instance.error_variance) / 2
    log_room = math.log(q) - log_sigma
    log_scale = log_sigma - math.log(instance.secret_variance) / 2  # widens the secret to the error

    def log_tau(embedded: int) -> Reals:
        """log(sigma / q times the shortest dual vector found), for the best number of samples.

        In dimension d, with `embedded` more unknowns, the primal volume is q^d / exp(deficit).
        """
        deficit = n * (math.log(q) - log_scale) + embedded * log_room
        best = np.rint(np.sqrt(max(deficit, 0) / log_deltas))
        d = np.clip(best, np.maximum(b, n + 1 + embedded), most + embedded)
        return np.asarray((d - 1) * log_deltas + deficit / d - log_room)

    def figure(attack: Attack, i: int, repeats: float) -> Security:
        edge = {0: "The least block size suffices.", len(b) - 1: "No block size is enough."}
        remark = OVERSTRETCHED if instance.overstretched else edge.get(i, "")
        return Security(
            problem=instance.problem,
            attack=attack,
            target=instance.target,
            classical=math.floor(CLASSICAL * b[i] + repeats),
            quantum=math.floor(QUANTUM * b[i] + repeats),
            block_size=int(b[i]),
            estimator=ESTIMATOR,
            method=instance.method,
            assumptions=f"{instance.assumptions} {remark}".strip(),
            overstretched=instance.overstretched,
        )

    # sigma sqrt(b) <= delta^(2b - d - 1) volume^(1/d), in Kannan's embedding
    found = log_tau(1) + np.log(b) / 2 <= 2 * (b - 1) * log_deltas
    primal = figure("primal", int(found.argmax()) if found.any() else len(b) - 1, 0)
    if instance.problem == "NTRU":
        return [primal]
    # A short vector has the advantage exp(-2 pi^2 tau^2), and its inverse square are needed.
    needed = 4 * np.pi**2 * np.exp(2 * np.minimum(log_tau(0), 100)) / math.log(2)
    repeats = np.maximum(0, needed - VECTORS * b)
    best = int((CLASSICAL * b + repeats).argmin())
    return [primal, figure("dual", best, repeats[best])]
