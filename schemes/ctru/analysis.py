"""Sizes, failures and lattice problems of CTRU, CNTR and NTTRU.

On the scale of q, decryption sees (q / 2) Enc(m) + g r + y (2 f' + 1), where y is the rounding
error in CNTR, and in CTRU also e and the Enc(m) / 2 that comes from rounding q / 2 up.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer, log2_total
from kembench.errors import InputError

from . import e8_tail
from .encoding import unpack
from .model import PKES, TRANSFORMS
from .pke import Pke
from .ring import Ntt
from .transforms import KEY_BYTES, PrefixHashing

_NTTRU_NOISE = Law.of([-1, 0, 1], [5, 6, 5])


@dataclass(frozen=True)
class Scheme:
    pke: str
    n: int
    q: int
    q2: int
    eta: int

    @classmethod
    def of(cls, p: Parameters) -> "Scheme":
        pke, q = choice(p, "pke", PKES), integer(p, "q", 17, 2**16 + 1, 2)
        n, eta = integer(p, "n", 64, 4096, 16), integer(p, "eta", 1, 64)
        if pke == "nttru":
            if eta != 2:
                raise InputError("NTTRU's noise is ternary, whatever eta is")
            return cls(pke, n, q, q, eta)
        q2 = integer(p, "q2", 2, q)
        if pke == "cntr" and q2 % 2:
            raise InputError(f"q2 = {q2}, but CNTR needs an even one")
        return cls(pke, n, q, q2, eta)

    @property
    def variance(self) -> float:
        return _NTTRU_NOISE.variance if self.pke == "nttru" else self.eta / 2

    @property
    def rounding_variance(self) -> float:
        x = np.arange(self.q)
        return float(np.var((x * self.q2 + self.q // 2) // self.q * self.q / self.q2 - x))


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme.of(parameters)
    pk, ct = (s.n // 8 * (modulus - 1).bit_length() for modulus in (s.q, s.q2))
    f = pk if s.pke == "nttru" else s.n // 8 * (4 * s.eta + 1).bit_length()
    z = PrefixHashing.z_bytes if choice(parameters, "transform", TRANSFORMS) == "prefix" else 0
    return {"pk": pk, "sk": f + pk + z, "ct": ct, "ss": KEY_BYTES}


def _sphere(s: Scheme) -> float:
    """Eight independent Gaussians; a coefficient of a product has 11n / 8 terms on average."""
    y = s.rounding_variance + (s.variance + 1 / 4 if s.pke == "ctru" else 0)
    variance = 11 * s.n / 8 * s.variance * (s.variance + 4 * y) + y
    half = (s.q / 2) ** 2 / variance / 2
    log_chi_squared = -half + math.log(sum(half**i / math.factorial(i) for i in range(4)))
    return log_chi_squared / math.log(2) + math.log2(s.n / 8)


@cache
def _saddle(s: Scheme, bit_mean: float) -> float:
    """`bit_mean` is that of a coefficient of Enc(m): 1/2, or 1 for the all-ones codeword."""
    y, y_mean = s.rounding_variance, 0.0
    if s.pke == "ctru":
        y, y_mean = y + s.variance + bit_mean * (1 - bit_mean) / 4, bit_mean / 2
    return e8_tail.log2_failure(s.n, s.q, s.variance, y, y_mean)


@cache
def _nttru(s: Scheme) -> float:
    """3 (g r + f' m) + m must stay within q / 2. The blocks are those of e8_tail."""
    a0, a1, b0, b1 = np.array(list(product(_NTTRU_NOISE.values, repeat=4))).T
    chances = np.prod(list(product(_NTTRU_NOISE.probabilities, repeat=4)), axis=1)
    plain, golden = Law.of(a0 * b0 - a1 * b1, chances), Law.of(a0 * b1 + a1 * (b0 + b1), chances)
    least = -(-(s.q // 2) // 3)

    def tail(plains: int) -> float:
        return Sum((plain, 2 * plains), (golden, s.n - 2 * plains)).log2_tail(least)

    upper_half = tail(0) + math.log2(s.n // 2)
    return 1 + log2_total([upper_half, *map(tail, range(1, s.n // 2 + 1))])


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = Scheme.of(parameters)
    if s.pke == "nttru":
        yield Failure(
            method="careful",
            log2=_nttru(s),
            kind="bound",
            assumptions="It uses the exact law of each coefficient of g r + f' m for a random "
            "message, with the last term m at its worst, and adds up the coefficients' chances.",
        )
        return
    yield Failure(
        method="paper",
        log2=_sphere(s),
        kind="estimate",
        assumptions="It takes an octet's errors as eight independent Gaussians of the mean "
        "variance, counts a failure when their norm reaches q / 2, and adds up over the octets.",
    )
    cases = {"": 1 / 2} | ({"all-ones codewords": 1} if s.pke == "ctru" else {})
    for case, bit_mean in cases.items():
        yield Failure(
            method="careful",
            case=case,
            log2=_saddle(s, bit_mean),
            kind="estimate",
            extrapolated=True,
            assumptions="It adds up saddle-point tails of the error, as a sum of products, over "
            "the octets and the 224 nearest wrong points. The factors are taken as Gaussian, which "
            "errs towards more failures, and rounding errors as independent.",
        )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme.of(parameters)
    small = _NTTRU_NOISE if s.pke == "nttru" else Law.binomial(s.eta)
    shape = s.n, s.n, s.q, small
    yield Instance.of("NTRU", "key", *shape, small)
    if s.pke == "cntr":
        note = "The error is that of rounding to q2, and the secret is scaled to it."
        yield Instance.of("LWR", "ciphertext", *shape, s.rounding_variance, note)
        note = "The paper's figures follow LWE whose error is as wide as the secret."
        yield Instance.of("LWR", "ciphertext", *shape, small, note, "paper")
    else:
        note = "Rounding to q2 is not counted as noise." if s.q2 < s.q else ""
        yield Instance.of("LWE", "ciphertext", *shape, small, note)


def noise(parameters: Parameters) -> list[str]:
    return [] if parameters["pke"] == "nttru" else ["eta"]


@cache
def _pke(parameters: frozenset[tuple[str, int | str]]) -> Pke:
    p = dict(parameters)
    ntt = Ntt(*(int(p[name]) for name in ("n", "q", "zeta", "residues")))
    return PKES[str(p["pke"])](ntt, p)


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """The wrong octets of the message; for NTTRU, its wrong coefficients."""
    pke = _pke(frozenset(parameters.items()))
    keys = None
    while not keys:
        keys = pke.keygen(rng.bytes(2 * pke.noise_bytes))
    m = pke.message(rng.bytes(pke.message_coin_bytes))
    received = pke.decrypt(keys[1], pke.encrypt(keys[0], m, rng.bytes(pke.encrypt_coin_bytes)))
    width = 2 if parameters["pke"] == "nttru" else 4
    return int((unpack(width, m) != unpack(width, received)).sum())
