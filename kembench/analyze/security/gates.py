"""Gates and memory of the primal attack, by the refined method of Kyber's round 3 specification.

Progressive BKZ is simulated with one tour for each block size. As in Dachman-Soled, Ducas, Gong and
Rossi, "LWE with side information", each tour finds the short vector with some probability.
"""

import math

import numpy as np
from scipy.special import betainc, chdtr

from kembench.analyze.core_svp import CLASSICAL, LEAST_BLOCK
from kembench.analyze.figures import Cost
from kembench.analyze.instance import Instance
from kembench.analyze.security import reduction
from kembench.analyze.security.reduction import Embedding

# log2 of the gates that find all near pairs of a sieve by list decoding, in these dimensions:
# Albrecht, Gheorghiu, Postlethwaite and Schanck, "Estimating quantum speedups for lattice sieves".
_COUNTED = {
    64: 43.2, 128: 63.7, 192: 83.4, 256: 102.3, 320: 122.1, 384: 141.2, 448: 160.3, 512: 179.3,
    576: 198.7, 640: 217.7, 704: 236.6, 768: 255.6, 832: 274.5, 896: 293.4, 960: 312.3, 1024: 331.1,
}  # fmt: skip
# The specification's count for one dimension. It is from another revision of those data, and the
# revisions differ by a constant factor.
_SPECIFIED_DIMENSION, _SPECIFIED_GATES = 375, 137.4

_LOG2_PROGRESSIVE = -math.log2(1 - 2**-CLASSICAL)  # C = 5.46: all smaller dimensions come first
_BITS_IN_COORDINATE = 8
_NEGLIGIBLE = 1e-4


def _counted(dimension: int) -> float:
    """Between the counts, a straight line; beyond them, the asymptotic slope."""
    inside = min(max(dimension, min(_COUNTED)), max(_COUNTED))
    nearest = float(np.interp(inside, list(_COUNTED), list(_COUNTED.values())))
    return nearest + CLASSICAL * (dimension - inside)


def _log2_vectors(dimension: int) -> float:
    """A sieve holds as many vectors as caps of 60 degrees make up the sphere."""
    return -math.log2(betainc((dimension - 1) / 2, 1 / 2, 3 / 4) / 2)


def _mean_block(embedding: Embedding, dimension: int) -> float:
    profile = reduction.lll_profile(dimension, float(embedding.log_volume(dimension)))
    mean, unsolved = 0.0, 1.0
    for block in range(LEAST_BLOCK, dimension + 1):
        profile = reduction.tour(profile, block)
        # The squared length of the short vector's projection on the last block is chi-squared.
        solved = unsolved * float(chdtr(block, math.exp(min(2 * profile[-block], 100))))
        mean, unsolved = mean + solved * block, unsolved - solved
        if unsolved < _NEGLIGIBLE:
            break
    return mean + unsolved * block


def refined(instance: Instance) -> Cost:
    embedding = Embedding(instance)
    if (geometric := embedding.least_block()) is None:
        return Cost(remark=reduction.TOO_HARD)
    dimension = int(embedding.best_dimension(geometric))
    if dimension > reduction.MOST_BLOCKS_IN_BASIS * geometric:
        return Cost(remark=reduction.TOO_LONG, may_be_weaker=True)
    block = round(_mean_block(embedding, dimension))
    sieve = block - math.ceil(reduction.dimensions_for_free(block))
    gates = _SPECIFIED_GATES + _counted(sieve) - _counted(_SPECIFIED_DIMENSION)
    # Both BKZ and each of its sieves are progressive.
    return Cost(
        bits=math.log2(max(dimension - block, 1)) + 2 * _LOG2_PROGRESSIVE + gates,
        block_size=block,
        dimension=dimension,
        sieve_dimension=sieve,
        memory=math.log2(_BITS_IN_COORDINATE * sieve) + _log2_vectors(sieve),
    )
