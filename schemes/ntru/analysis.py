"""Sizes, failures and lattice problems of the NTRU KEMs.

Decryption is right if no coefficient of h f r + Lift(m) f leaves [-q / 2, q / 2).
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer
from kembench.errors import InputError

from .model import SECRET_BYTES, SEED_BYTES, SPACES, TRANSFORMS, Model

_UNIFORM = Law.of([-1, 0, 1])
_SAMPLERS = {
    "ches2017": Law.of([-1, 0, 1], [5, 6, 5]),  # B_2 modulo 3
    "round3": Law.of([-1, 0, 1], [85, 86, 85]),  # a byte modulo 3
}


class Scheme:
    def __init__(self, p: Parameters) -> None:
        self.n, self.log_q = integer(p, "n", 29, 8191), integer(p, "log_q", 5, 16)
        if any(len({pow(x, i, self.n) for i in range(1, self.n)}) < self.n - 1 for x in (2, 3)):
            raise InputError(f"n = {self.n}, but 2 and 3 must both have order n - 1 modulo n")
        self.q = 2**self.log_q
        self.hrss = choice(p, "spaces", SPACES) == "hrss"
        self.transform = choice(p, "transform", TRANSFORMS)
        self.ternary = _SAMPLERS[self.transform]
        self.weight = self.q // 8 - 2  # of g and m in HPS
        if not self.hrss and self.transform == "ches2017":
            raise InputError("transform = ches2017 needs spaces = hrss")
        if not self.hrss and self.weight >= self.n:
            raise InputError(f"HPS needs n above its weight q / 8 - 2 = {self.weight}")


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme(parameters)
    length = s.n if s.transform == "ches2017" else s.n - 1
    element, trits = math.ceil(length * s.log_q / 8), math.ceil(length / 5)
    tag, z = (trits, 0) if s.transform == "ches2017" else (0, SEED_BYTES)
    return {"pk": element, "sk": 2 * trits + element + z, "ct": element + tag, "ss": SECRET_BYTES}


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = Scheme(parameters)
    if s.hrss:
        # By Cauchy and Schwarz: non-negative correlation gives |(x - 1) g| <= sqrt(2) |g|.
        largest, formula = 4 * math.sqrt(2) * (s.n - 1), "4 sqrt(2) (n - 1)"
    else:
        largest, formula = 4 * s.weight, "4 (q / 8 - 2)"
    if largest < s.q / 2:
        proof = f"For any key and message, no coefficient exceeds {formula}, which is below q / 2."
        yield Failure(method="paper", log2=None, kind="exact", assumptions=proof)
        yield Failure(method="careful", log2=None, kind="exact", assumptions=proof)
        return
    step = s.ternary + s.ternary  # a coefficient of (x - 1) g or (x - 1) f
    coefficient = Sum((step * s.ternary * Law.of([3]), s.n - 1), (step * _UNIFORM, s.n - 1))
    yield Failure(
        method="careful",
        log2=coefficient.log2_tail(s.q // 2) + math.log2(2 * s.n),
        kind="estimate",
        extrapolated=True,
        assumptions="q is too small to rule failures out. The terms of a coefficient are taken as "
        "independent, and the keys' correlation is left out. Their chances are added up.",
    )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme(parameters)
    n, free = s.n - 1, s.ternary
    if s.hrss:
        g, m = free, _UNIFORM
    else:
        g = m = Law.of([-1, 0, 1], [s.weight / 2, n - s.weight, s.weight / 2])
    note = "Modulo 1 + x + ... + x^(n-1). The hybrid attack suits ternary keys."
    yield Instance.of("NTRU", "key", n, n, s.q, free, g, note)
    yield Instance.of("LWE", "ciphertext", n, n, s.q, free, m, note)


@cache
def _model(parameters: frozenset[tuple[str, int | str]]) -> Model:
    return Model(dict(parameters))


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """1 if the two secrets differ."""
    model = _model(frozenset(parameters.items()))
    pk, sk = model.keypair(rng.bytes)
    ct, ss = model.enc(pk, rng.bytes)
    return int(model.dec(sk, ct) != ss)


def figure(parameters: Parameters, name: str) -> float | None:
    """The manifest states log_q, where the papers' tables print q."""
    return Scheme(parameters).q if name == "q" else None
