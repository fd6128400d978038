"""Sizes, failures and lattice problems of CTRU, CNTR, their variants, and NTTRU.

On the scale of q, decryption sees (q / 2) Enc(m) + g r + x r f + y f, with f = 2 f' + 1. Here x is
what a mask or compression adds to the public key. y is the ciphertext's rounding error, plus any e,
plus the Enc(m) / 2 that comes from rounding an odd q / 2 up.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer, log2_total
from kembench.analyze.figures import Problem
from kembench.analyze.laws import Reals
from kembench.errors import InputError

from . import e8_tail, product_tail, variants
from .encoding import packed_bytes, unpack
from .model import PKES, TRANSFORMS, encryption_scheme
from .pke import Pke
from .spectrum import MEAN_TERMS
from .transforms import KEY_BYTES, PrefixHashing
from .variants import FULL_DENSITY, Variant

DEFAULTS = variants.DEFAULTS

_NTTRU_NOISE = Law.of([-1, 0, 1], [5, 6, 5])


def _rounding_errors(old: int, new: int) -> Reals:
    """For each residue modulo `old`, and on that scale."""
    x = np.arange(old)
    return np.asarray((x * new + old // 2) // old * old / new - x)


@dataclass(frozen=True)
class Scheme:
    pke: str
    n: int
    q: int
    q2: int
    eta: int
    variant: Variant

    @classmethod
    def of(cls, p: Parameters) -> "Scheme":
        pke, q = choice(p, "pke", PKES), integer(p, "q", 17, 2**16 + 1)
        n = integer(p, "n", 64, 4096, 16 if p.get("ring", "nttru") == "nttru" else 1)
        eta = integer(p, "eta", 1, 64)
        if pke == "nttru" and eta != 2:
            raise InputError("NTTRU's noise is ternary, whatever eta is")
        q2 = q if pke == "nttru" else integer(p, "q2", 2, q)
        try:
            return cls(pke, n, q, q2, eta, Variant.of(p))
        except ValueError as error:
            raise InputError(str(error)) from None

    @property
    def modulus(self) -> int:
        """Of encryption."""
        return self.variant.modulus_of_encryption(self.q)

    @property
    def law(self) -> Law:
        """Of g and e."""
        return _NTTRU_NOISE if self.pke == "nttru" else Law.binomial(self.eta)

    @property
    def secret_law(self) -> Law:
        """Of f' and r."""
        if density := self.variant.density:
            return Law.of([-1, 0, 1], [density, 2 * (FULL_DENSITY - density), density])
        return self.law

    @property
    def variance(self) -> float:
        return self.law.variance

    @property
    def secret_variance(self) -> float:
        return self.secret_law.variance

    @property
    def rounding_variance(self) -> float:
        return float(np.var(_rounding_errors(self.modulus, self.q2)))

    @property
    def key_error_variance(self) -> float:
        """Of x. Lifting a compressed key rounds a second time."""
        variance, q1 = self.variant.mask / FULL_DENSITY, self.variant.q1
        if not q1:
            return variance
        errors = _rounding_errors(self.q, q1)
        if self.variant.encrypt_modulo == "q":
            errors = np.floor(errors + 1 / 2)
        return variance + float(np.var(errors))

    @property
    def hidden_key_variance(self) -> float:
        """Of x, to an attacker, who knows which residues round to the value in the public key."""
        variance, q1 = self.variant.mask / FULL_DENSITY, self.variant.q1
        if not q1:
            return variance
        widths = np.bincount((np.arange(self.q) * q1 + self.q // 2) // self.q % q1)
        return variance + float(widths @ (widths**2 - 1)) / 12 / self.q

    @property
    def has_message_error(self) -> bool:
        return self.pke != "cntr" and self.modulus % 2 == 1

    def noise(self, bit_mean: float) -> product_tail.Noise:
        """`bit_mean` is that of a coefficient of Enc(m): 1/2, or 1 for the all-ones codeword."""
        # An even modulus has ties, which round up.
        y, y_mean = self.rounding_variance, 0.0
        if self.modulus % 2 == 0:
            y_mean = float(_rounding_errors(self.modulus, self.q2).mean())
        if self.pke == "ctru":
            y += self.variance
        if self.has_message_error:
            y, y_mean = y + bit_mean * (1 - bit_mean) / 4, bit_mean / 2
        scale = self.q / self.modulus
        sparse = self.variant.density, self.variant.density, self.variant.mask
        return product_tail.Noise(
            g=self.variance,
            r=self.secret_variance,
            f=4 * self.secret_variance + 1 / self.n,
            x=self.key_error_variance,
            y=y * scale**2,
            y_mean=y_mean * scale,
            weight_variance=sum(max(FULL_DENSITY / d - 3, 0) / self.n for d in sparse if d),
        )


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme.of(parameters)
    moduli = s.variant.q1 or s.q, s.q2
    pk, ct = (packed_bytes((modulus - 1).bit_length(), s.n) for modulus in moduli)
    f = pk if s.pke == "nttru" else packed_bytes((4 * s.eta + 1).bit_length(), s.n)
    z = PrefixHashing.z_bytes if choice(parameters, "transform", TRANSFORMS) == "prefix" else 0
    return {"pk": pk, "sk": f + pk + z, "ct": ct, "ss": KEY_BYTES}


def _independent(s: Scheme) -> float:
    """Independent Gaussians, in which every product has the mean number of terms."""
    from scipy.special import log_ndtr  # slow to import

    noise, terms = s.noise(1 / 2), MEAN_TERMS[s.variant.ring] * s.n
    # The paper gives Enc(m) / 2 the variance 1/4, and no mean.
    y = noise.y + (3 / 16 if s.has_message_error else 0)
    variance = terms * (noise.g * noise.r + (terms * noise.x * noise.r + y) * 4 * noise.r) + y
    if s.variant.ecc == "none":
        return float(log_ndtr(-s.q / 4 / math.sqrt(variance))) / math.log(2) + math.log2(2 * s.n)
    half = (s.q / 2) ** 2 / variance / 2
    log_chi_squared = -half + math.log(sum(half**i / math.factorial(i) for i in range(4)))
    return log_chi_squared / math.log(2) + math.log2(s.n / 8)


@cache
def _saddle(s: Scheme, bit_mean: float) -> float:
    noise, variant = s.noise(bit_mean), s.variant
    if variant == Variant():
        return e8_tail.log2_failure(s.n, s.q, s.variance, noise.y, noise.y_mean)
    message_bits = 8 * variant.message_bytes(s.n)
    if variant.ecc == "e8":
        vectors, threshold, blocks = list(e8_tail.neighbours()), float(s.q), message_bits // 4
    else:
        vectors, threshold, blocks = [np.ones(1, dtype=np.int64)], s.q / 4, message_bits
    return product_tail.log2_failure(variant.ring, s.n, noise, threshold, vectors, blocks)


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
        method="paper", log2=_independent(s), kind="estimate", assumptions=_paper_assumptions(s)
    )
    cases = {"": 1 / 2} | ({"all-ones codewords": 1} if s.has_message_error else {})
    for case, bit_mean in cases.items():
        yield Failure(
            method="careful",
            case=case,
            log2=_saddle(s, bit_mean),
            kind="estimate",
            extrapolated=True,
            assumptions=_careful_assumptions(s.variant),
        )


def _paper_assumptions(s: Scheme) -> str:
    text = (
        "It takes an octet's errors as eight independent Gaussians of the mean "
        "variance, counts a failure when their norm reaches q / 2, and adds up over the octets."
    )
    if s.variant.ecc == "none":
        text = (
            "It takes each coefficient's error as a Gaussian of the mean variance, counts a "
            "failure when that reaches q / 4, and adds up over the coefficients."
        )
    if s.variant != Variant() or s.pke == "ntru" or s.q % 2 == 0:
        text += " The paper has no figure for this variant; we extend its method."
    return text


def _careful_assumptions(variant: Variant) -> str:
    events = "the coefficients and both signs"
    if variant.ecc == "e8":
        events = "the octets and the 224 nearest wrong points"
    text = (
        f"It adds up saddle-point tails of the error, as a sum of products, over {events}. "
        "The factors are taken as Gaussian, which errs towards more failures, and rounding errors "
        "as independent."
    )
    if variant.q1 or variant.mask:
        text += " The public key's error is multiplied by both r and f, which gives heavy tails."
    if variant.density:
        text += " The weights of f' and r vary, and that is allowed for."
    return text


def _instance(
    s: Scheme, problem: Problem, target: str, q: int, error: Law | float, note: str
) -> Instance:
    """With f' or r as the secret."""
    instance = Instance.of(problem, target, s.n, s.n, q, s.secret_law, error, note)
    return replace(instance, guess_zeros=bool(s.variant.density))


def _key_problem(s: Scheme) -> Instance:
    """The error in h f = g + x f. A coefficient of x f has at least n terms."""
    if not s.hidden_key_variance and s.q % 2:
        return _instance(s, "NTRU", "key", s.q, s.law, "")
    q, error = s.q, s.variance + s.n * s.hidden_key_variance * 4 * s.secret_variance
    notes = []
    if s.hidden_key_variance:
        notes.append("The error is g + x f, taken as independent of f, for the key's own error x.")
    if q % 2 == 0:
        notes.append("As f is 1 modulo 2, h shows the error modulo 2; that halves it, and q.")
        q, error = q // 2, error / 4
    return _instance(s, "NTRU", "key", q, error, " ".join(notes))


def _message_problem(s: Scheme) -> Instance:
    """Of NTRU alone: 2 c = 2 h r + Enc(m), in which Enc(m) serves as the narrower secret."""
    note = "The ciphertext is only one-way. Twice it is a sample with Enc(m) as its binary error."
    bits: Law | float = Law.of([0, 1])
    if s.variant.ecc == "e8":
        note += " Codewords lie in a lattice of determinant 2^(n/2), which halves that variance."
        bits = 1 / 8
    return Instance.of("LWE", "ciphertext", s.n // 16 * 16, s.n, s.q, bits, s.secret_law, note)


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme.of(parameters)
    yield _key_problem(s)
    if s.pke == "ntru":
        yield _message_problem(s)
        if s.variant.density:
            note = "The same, with the sparse r as the secret."
            yield _instance(s, "LWE", "ciphertext", s.q, _message_problem(s).secret_variance, note)
    elif s.pke == "cntr":
        note = "The error is that of rounding to q2, and the secret is scaled to it."
        yield _instance(s, "LWR", "ciphertext", s.modulus, s.rounding_variance, note)
        if s.variant == Variant() and s.q % 2:
            note = "The paper's figures follow LWE whose error is as wide as the secret."
            yield replace(_instance(s, "LWR", "ciphertext", s.q, s.law, note), method="paper")
    else:
        note = "Rounding to q2 is not counted as noise." if s.q2 < s.modulus else ""
        yield _instance(s, "LWE", "ciphertext", s.modulus, s.law, note)


def noise(parameters: Parameters) -> list[str]:
    if parameters["pke"] == "nttru":
        return []
    return ["density"] if parameters.get("density") else ["eta"]


@cache
def _pke(parameters: frozenset[tuple[str, int | str]]) -> Pke:
    return encryption_scheme(dict(parameters))


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """The wrong octets of the message; without the E8 code, its wrong coefficients."""
    pke = _pke(frozenset(parameters.items()))
    keys = None
    while not keys:
        keys = pke.keygen(rng.bytes(pke.key_coin_bytes))
    m = pke.message(rng.bytes(pke.message_coin_bytes))
    received = pke.decrypt(keys[1], pke.encrypt(keys[0], m, rng.bytes(pke.encrypt_coin_bytes)))
    width = 1 if parameters.get("ecc") == "none" else 4
    if parameters["pke"] == "nttru":
        width = 2
    return int((unpack(width, m) != unpack(width, received)).sum())
