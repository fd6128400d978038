"""Sizes, failure probability and lattice problems, for `analyze`.

c f = Encode(m) + g r + (2 f' + 1) e + f' m, where m has the copies of the message's bits.
"""

import math
from collections.abc import Iterator

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer
from kembench.errors import InputError

from .model import COPIES, MESSAGE_BITS, SEED_BYTES, Model


def _checked(parameters: Parameters) -> Model:
    n, q = integer(parameters, "n", 256, 1024, 256), integer(parameters, "q", 257, 8191)
    integer(parameters, "eta", 1, 64)  # the C takes up to 4; `--simulate` goes further
    choice(parameters, "encoder", COPIES)
    if n & (n - 1) or any(q % divisor == 0 for divisor in range(2, math.isqrt(q) + 1)):
        raise InputError(f"n = {n} must be a power of 2, and q = {q} a prime")
    return Model(parameters)


def sizes(parameters: Parameters) -> dict[str, int]:
    size = _checked(parameters).poly_bytes
    return {"pk": size, "sk": 2 * size + SEED_BYTES, "ct": size, "ss": SEED_BYTES}


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = _checked(parameters)
    small, k = Law.binomial(s.eta), s.copies
    # A bit is wrong only if the noise of its k copies, under some signs, adds up to k q / 4.
    noise_of_copies = Sum(
        (small * small, k * s.n),
        (small * small * Law.of([2]), k * s.n),
        (small, k),
        (small * Law.of([0, 1]), k * k * MESSAGE_BITS),
    )
    least = math.ceil(k * (s.q / 4 - 1 / 2))  # (q + 1) / 2 is half a step from the middle
    yield Failure(
        method="careful",
        log2=noise_of_copies.log2_tail(least) + k + math.log2(MESSAGE_BITS),
        kind="estimate",
        assumptions="The terms of a bit's noise are taken as independent, which is optimistic "
        "where it has several copies. A union over signs and bits.",
    )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = _checked(parameters)
    small = Law.binomial(s.eta)
    yield Instance.of("NTRU", "key", s.n, s.n, s.q, small, small)
    yield Instance.of("LWE", "ciphertext", s.n, s.n, s.q, small, small)


def noise(parameters: Parameters) -> list[str]:
    """The parameters that `--simulate` raises."""
    return ["eta"]


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """1 if a message comes back wrong. It needs no inverse, and takes any eta."""
    s, m = Model(parameters), rng.bytes(SEED_BYTES)
    f, g, r, e = rng.binomial(2 * s.eta, 0.5, (4, s.n)) - s.eta
    f = 2 * f + (np.arange(s.n) == 0)
    return int(s.decode((s.multiply(g, r) + s.multiply(e + s.encode(m), f)) % s.q) != m)
