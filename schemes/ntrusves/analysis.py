"""Sizes, failures and lattice problems of NTRUSVES.

Decryption is right if every coefficient of m' + 2 (r g + F m'), which is not negative, is below q.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer
from kembench.analyze.laws import Reals
from kembench.errors import InputError

from .model import Model
from .ring import Array


class Scheme:
    def __init__(self, p: Parameters) -> None:
        self.N, self.q = integer(p, "n", 32, 4096), integer(p, "q", 3, 2**16 - 1)
        # The ring of a composite n has subrings, whose attacks the estimates do not cover.
        for name, value in ("n", self.N), ("q", self.q):
            if any(value % factor == 0 for factor in range(2, math.isqrt(value) + 1)):
                raise InputError(f"{name} = {value}, but it must be a prime")
        self.product = choice(p, "form", ["binary", "product"]) == "product"
        self.d = integer(p, "d", 1, 64 if self.product else self.N - 1)
        self.dg, self.dm0 = integer(p, "dg", 1, self.N - 1), integer(p, "dm0", 0, self.N // 2)
        self.b_len = integer(p, "b_len", 0, self.N // 8 - 2)
        self.w = self.d**2 + self.d if self.product else self.d  # F(1) and r(1)

    def overlap(self, ones: Array | int) -> Reals:
        """log Pr[j] for j = 0 to w, for a coefficient of F times a polynomial of so many ones.

        The terms of a product form may coincide, and so are draws with replacement.
        """
        from scipy import stats  # slow to import, and not needed for any declared set

        j = np.arange(self.w + 1)
        if self.product:
            return np.asarray(stats.binom.logpmf(j, self.w, ones / self.N))
        return np.asarray(stats.hypergeom.logpmf(j, self.N, ones, self.w))

    def log2_failure(self) -> float:
        ones = np.arange(self.dm0, self.N - self.dm0 + 1)  # of m'
        ways = np.array([math.log(math.comb(self.N, count)) for count in ones.tolist()])
        shares = ways - np.logaddexp.reduce(ways)
        F_m = np.logaddexp.reduce(shares[:, None] + self.overlap(ones[:, None]))
        doubled = (
            Law(2 * np.flatnonzero(np.isfinite(logs)), logs[np.isfinite(logs)])
            for logs in (self.overlap(self.dg), F_m)
        )
        coefficient = Sum((Law.of([0, 1]), 1), *((law, 1) for law in doubled))
        return coefficient.log2_tail(self.q) + math.log2(self.N)


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme(parameters)
    element = s.N * (1 if s.q < 256 else 2)
    F = (3 if s.product else 1) * s.d * (1 if s.N < 256 else 2)
    return {"pk": element, "sk": F + element, "ct": element, "m": s.N // 8 - s.b_len - 1}


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = Scheme(parameters)
    r_g = s.d * min(s.d, s.dg) + min(s.d, s.dg) if s.product else min(s.d, s.dg)
    if 1 + 2 * (r_g + s.w) < s.q:
        proof = "For any key and message, no coefficient exceeds 1 + 2 (r(1) + F(1)), or reaches q."
        yield Failure(method="paper", log2=None, kind="exact", assumptions=proof)
        yield Failure(method="careful", log2=None, kind="exact", assumptions=proof)
        return
    yield Failure(
        method="careful",
        log2=s.log2_failure(),
        kind="estimate",
        extrapolated=s.product,
        assumptions="q is too small to rule failures out. The terms of a product form are taken as "
        "independent. A union over the coefficients.",
    )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme(parameters)
    if s.product:  # the w terms fall on the N places at random, which gives Poisson's law
        mean = s.w / s.N
        counts = range(math.ceil(mean + 12 * math.sqrt(mean)) + 8)
        F = Law.of(counts, [math.exp(j * math.log(mean) - math.lgamma(j + 1)) for j in counts])
    else:
        F = Law.of([0, 1], [s.N - s.w, s.w])
    g, m = Law.of([0, 1], [s.N - s.dg, s.dg]), Law.of([0, 1])
    note = "With the means taken out. The hybrid attack suits such sparse keys."
    yield Instance.of("NTRU", "key", s.N - 1, s.N - 1, s.q, F, g, note)
    yield Instance.of("LWE", "ciphertext", s.N - 1, s.N - 1, s.q, F, m, note)


@cache
def _model(parameters: frozenset[tuple[str, int | str]]) -> Model:
    return Model(dict(parameters))


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """1 if the message does not come back."""
    model = _model(frozenset(parameters.items()))
    pk, sk = model.keypair(rng.bytes)
    m = rng.bytes(model.max_message)
    ct = model.encrypt(pk, m, rng.bytes)
    return int(ct is None or model.decrypt(sk, ct) != m)


def figure(parameters: Parameters, name: str) -> float | None:
    from .figures import counted  # only a report needs the counting code

    return counted(parameters, name)
