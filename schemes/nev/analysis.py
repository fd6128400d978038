"""Sizes, failures and lattice problems of NEV and NEV'.

With y = x^256, the k coefficients that carry a bit are an element of Z[y]/(y^k + 1), a block. A
block of a product is a sum of 256 independent products of blocks. The noise is g r + f' b + e',
where b = v e + m and e' = e in NEV, and b = m and e' = floor(m (1 + y + ... ) / 2) in NEV'.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer, log2_total
from kembench.analyze.laws import Reals
from kembench.errors import InputError

from .codec import BASE, GROUP, GROUP_BYTES, to_fields
from .model import KAPPA_BYTES, PACKINGS, PKES, WIDTHS, Pke
from .noise import PLAINTEXT_BITS, PLAINTEXT_BYTES
from .ring import Array

_TERNARY = Law.of([-1, 0, 1], [1, 4, 1])
_MAX_OUTCOMES = 2**21  # of a block, times the sign vectors
_MESSAGES = {"": (0, 1), "all-zeros message": (0,), "all-ones message": (1,)}


@dataclass(frozen=True)
class Scheme:
    n: int
    q: int
    prime: bool
    eta_f: int
    eta_g: int
    eta_r: int
    eta_e: int

    @classmethod
    def of(cls, p: Parameters) -> "Scheme":
        prime = choice(p, "plaintext", PKES) == "pt2noise"
        n = int(choice(p, "n", ["256", "512", "1024", "2048"]))
        # eta_e = 0 is the paper's e: T_1/6, or B_1 in NEV'.
        widths = [integer(p, name, 0 if name == "eta_e" else 1, 16) for name in WIDTHS]
        widths[-1] = max(widths[-1], prime)
        return cls(n, integer(p, "q", 17, 2**16 + 1, 2), prime, *widths)

    @property
    def k(self) -> int:
        return self.n // PLAINTEXT_BITS

    @property
    def threshold(self) -> int:
        return self.k * (self.q - 1) // 4

    @property
    def e(self) -> Law:
        return Law.binomial(self.eta_e) if self.eta_e else _TERNARY

    def blocks(self, law: Law) -> tuple[Array, Reals]:
        """Every block with coefficients from the law, and its probability."""
        if (2 * len(law.values)) ** self.k > _MAX_OUTCOMES:
            raise InputError(f"the noise is too wide to enumerate blocks of {self.k} coefficients")
        indices = np.indices([len(law.values)] * self.k).reshape(self.k, -1).T
        return law.values[indices], law.probabilities[indices].prod(axis=1)

    def payloads(self, bit: int) -> tuple[Array, Array, Reals]:
        """Every (b, e') of a block that carries this bit, and its probability."""
        e, chances = self.blocks(self.e)
        if self.prime:
            carries = e.sum(axis=1) % 2 == bit
            m = e[carries]
            return m, (2 * m.cumsum(axis=1) - m.sum(axis=1)[:, None]) // 2, 2 * chances[carries]
        b = e - _times_y(e)
        b[:, 0] += bit
        return b, e, chances


def _times_y(a: Array) -> Array:
    return np.concatenate([-a[..., -1:], a[..., :-1]], axis=-1)


@cache
def _combination(eta: int, factors: tuple[int, ...]) -> Law:
    """The sum of factor * B_eta."""
    if not factors:
        return Law.of([0])
    return _combination(eta, factors[:-1]) + Law.binomial(eta) * Law.of([factors[-1]])


def _projection(signs: Array, eta: int, b: Array, chances: Reals, offsets: Array | int = 0) -> Law:
    """The law of <signs, a b> + offset, where a is a block from B_eta."""
    rotations = [signs]
    while len(rotations) < len(signs):
        rotations.append(_times_y(rotations[-1]))
    # a is symmetric and exchangeable, so only the sizes of its factors matter.
    factors = np.sort(abs(b @ np.array(rotations).T), axis=1)
    codes = factors @ (factors.max() + 1) ** np.arange(len(signs))
    order = np.argsort(codes)
    shifts = np.broadcast_to(offsets, len(b))
    values, weights = [], []
    for rows in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        law = _combination(eta, tuple(factors[rows[0]].tolist()))
        values.append(np.add.outer(shifts[rows], law.values).ravel())
        weights.append(np.outer(chances[rows], law.probabilities).ravel())
    return Law.of(np.concatenate(values), np.concatenate(weights))


@cache
def joint(s: Scheme, bits: tuple[int, ...]) -> float:
    """A block's 1-norm is the largest <signs, noise>, and each of those has an exact law."""
    r, r_chances = s.blocks(Law.binomial(s.eta_r))
    payloads = {bit: s.payloads(bit) for bit in bits}
    any_b, _, any_chances = (np.concatenate(part) for part in zip(*payloads.values(), strict=True))

    @cache
    def others(signs: tuple[int, ...]) -> list[tuple[Law, int]]:
        g_r = _projection(np.array(signs), s.eta_g, r, r_chances)
        f_b = _projection(np.array(signs), s.eta_f, any_b, any_chances)
        return [(g_r, PLAINTEXT_BITS), (f_b, PLAINTEXT_BITS - 1)]

    tails = []
    for signs in map(np.array, product((-1, 1), repeat=s.k)):
        # Since y a has the law of a, these terms are the same for every y^i signs.
        orbit = [signs]
        while len(orbit) < 2 * s.k:
            orbit.append(_times_y(orbit[-1]))
        shared = others(min(tuple(member.tolist()) for member in orbit))
        for bit, (b, e, chances) in payloads.items():
            carrier = _projection(signs, s.eta_f, b, chances, e @ signs)
            # Poly2Pt centres on (q + 1) / 2, so a 0 bit has more room above than below.
            room = s.k * (s.q - 1) // 2 - s.threshold + 1 + int((signs > 0).sum())
            tails.append(Sum(*shared, (carrier, 1)).log2_tail(s.threshold if bit else room))
    return log2_total(tails) + math.log2(PLAINTEXT_BITS / len(bits))


@cache
def independent(s: Scheme, bits: tuple[int, ...]) -> float:
    """The 1-norm of k independent copies of one coefficient of the noise."""
    f, g, r = map(Law.binomial, (s.eta_f, s.eta_g, s.eta_r))
    if s.prime:
        total = reduce(Law.__add__, [s.e] * s.k)
        rest = [(f * s.e, s.n), (Law.of(total.values // 2, total.probabilities), 1)]
    else:
        rest = [((f + f) * s.e, s.n), (f * Law.of(bits), PLAINTEXT_BITS), (s.e, 1)]
    coefficient = Sum((g * r, s.n), *rest)
    # The likeliest way to the threshold gives each coefficient an equal share of it.
    above, below = (side.near(s.threshold / s.k) for side in (coefficient, -coefficient))
    size = above.above(0).union(below.above(1))
    return Sum((size, s.k)).log2_tail(s.threshold) + math.log2(PLAINTEXT_BITS)


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme.of(parameters)
    groups = s.n // GROUP if PACKINGS[choice(parameters, "packing", PACKINGS)] else 0
    if groups and s.q > 8 * BASE:
        raise InputError(f"q = {s.q} needs packing = uncompressed, as it is above {8 * BASE}")
    element = GROUP_BYTES * groups + ((s.q - 1).bit_length() * (s.n - GROUP * groups) + 7) // 8
    sk = 2 * element + KAPPA_BYTES * (2 if parameters["multi_target"] else 1)
    return {"pk": element, "sk": sk, "ct": element, "ss": KAPPA_BYTES}


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = Scheme.of(parameters)
    worst = max(["all-zeros message", "all-ones message"], key=lambda c: joint(s, _MESSAGES[c]))
    for case in ("", worst):
        if not (case and s.prime):  # the paper's view of NEV' does not depend on the message
            yield Failure(
                method="paper",
                case=case,
                log2=independent(s, _MESSAGES[case]),
                kind="estimate",
                assumptions="It takes the terms of a coefficient, and the k carriers of a bit, as "
                "independent, and adds up the chances of the 256 bits.",
            )
        yield Failure(
            method="careful",
            case=case,
            log2=joint(s, _MESSAGES[case]),
            kind="bound",
            slack=math.log2(PLAINTEXT_BITS) + s.k,
            assumptions="It uses the exact joint law of a bit's k carriers, and adds up the "
            "chances of the 256 bits and the 2^k signs of the carriers' noise. Wrapping modulo q "
            "is left out.",
        )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme.of(parameters)
    f, g, r = map(Law.binomial, (s.eta_f, s.eta_g, s.eta_r))
    note = "The key is attacked as an LWE sample in f' and g, which are shorter than f and g."
    yield Instance.of("NTRU", "key", s.n, s.n, s.q, f, g, note)
    note = "Recovering the parities is taken to be as hard as LWE." if s.prime else ""
    yield Instance.of("LWE", "ciphertext", s.n, s.n, s.q, r, s.e, note)


def noise(parameters: Parameters) -> list[str]:
    return list(WIDTHS)


@cache
def _pke(parameters: frozenset[tuple[str, int | str]]) -> Pke:
    p = dict(parameters)
    return PKES[str(p["plaintext"])](p | {"prg": "shake"})


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """The wrong bits of the message."""
    pke = _pke(frozenset(parameters.items()))
    pk, sk = pke.keygen(rng.bytes(KAPPA_BYTES))
    M = rng.bytes(PLAINTEXT_BYTES)
    received = pke.decrypt(sk, pke.encrypt(pk, M, rng.bytes(KAPPA_BYTES)))
    return int((to_fields(1, M) != to_fields(1, received)).sum())
