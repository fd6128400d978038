"""Sizes, failures and lattice problems of ML-KEM, Kyber, OSKR, OKAI and Aigis.

Decryption sees sigma1 = s . u, where encryption hid the message under sigma2 = t . y + e2. With c_t
and c_u the errors of compression, sigma2 - sigma1 = (e + c_t) . y - s . (e1 + c_u) + e2.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from kembench.analyze import Failure, Instance, Law, Parameters, Sum, choice, integer, log2_total
from kembench.analyze.laws import Reals
from kembench.errors import InputError

from . import pke
from .parts import DECODERS, PUBLIC_KEYS
from .ring import Array, byte_decode, nearest
from .transforms import TRANSFORMS

DEFAULTS = {"dk": 0}  # only a compressed public key has it

_MAX_TABLE = 2**25
_INDEPENDENT = (
    "Errors of compression are taken as independent and from uniform inputs, and the chances of "
    "the coefficients are added up."
)


class Scheme:
    def __init__(self, stated: Parameters) -> None:
        p = {**pke.DEFAULTS, **stated}
        self.n, self.k = integer(p, "n", 32, 2048, 8), integer(p, "k", 1, 16)
        self.q = integer(p, "q", 17, 2**16 + 1)
        self.width = (self.q - 1).bit_length()
        self.du, self.dv = (integer(p, name, 1, self.width) for name in ("du", "dv"))
        self.dm = integer(p, "dm", 1, min(4, self.dv))
        if choice(p, "public_key", PUBLIC_KEYS) == "compressed":
            self.dk = integer(p, "dk", 1, self.width)
        elif p["dk"]:
            raise InputError("dk has an effect only with public_key = compressed")
        else:
            self.dk = self.width
        self.s, self.e, self.e1 = (Law.binomial(integer(p, name, 1, 64)) for name in noise(p))
        self.decoder = choice(p, "decoder", DECODERS)
        self.sign = -1 if p["subtract_message"] else 1
        self.transform = choice(p, "transform", TRANSFORMS)
        self.runs = 2 if self.transform == "twice" else 1

    def compress(self, x: Array, d: int) -> Array:
        """Without the final reduction, so that the error needs no centring."""
        return nearest(2**d * x, self.q)

    def compression_error(self, d: int) -> Law:
        x = np.arange(self.q)
        return Law.of(nearest(self.q * self.compress(x, d), 2**d) - x)

    @property
    def key_error(self) -> Law:
        return self.e + self.compression_error(self.dk)

    @property
    def ciphertext_error(self) -> Law:
        return self.e1 + self.compression_error(self.du)

    def log2_failure(self, chance: Reals) -> float:
        """`chance` is that of a wrong digit, for each value of sigma2 - sigma1 modulo q."""
        count = self.k * self.n
        products = self.key_error * self.s, -self.s * self.ciphertext_error
        difference = Sum(*((law, count) for law in products), (self.e1, 1))

        def side(total: Sum, chance: Reals, start: int) -> float:
            least = start + int(chance[start:].nonzero()[0][0])
            return total.log2_tail(least, lambda values: chance[values % self.q])

        upper = side(difference, chance, 0)
        lower = side(-difference, np.roll(chance[::-1], 1), 1)
        return log2_total([upper, lower]) + math.log2(self.runs * self.n)

    def decoder_chance(self) -> Reals:
        """Counts the (sigma2, digit) that the model's decoder gets wrong, for each difference."""
        q, g, m = self.q, 2**self.dv, 2**self.dm
        if m * g * q > _MAX_TABLE:
            raise InputError("2^(dm + dv) q is too large to try the decoder on every input")
        sigma, v = np.arange(q), np.arange(g)[:, None]
        decoded = DECODERS[self.decoder](q, g, m, v, sigma)
        spectrum = np.zeros(q // 2 + 1, dtype=np.complex128)
        for digit in range(m):
            mu = self.sign * nearest(np.array(q * digit), m)
            sent = self.compress((sigma + mu) % q, self.dv) % g == v
            spectrum += (np.fft.rfft(sent) * np.fft.rfft(decoded != digit).conj()).sum(axis=0)
        return np.asarray(np.rint(np.fft.irfft(spectrum, q)) / (m * q))

    def formula_chance(self, *, integers_only: bool = False) -> Reals:
        """OSKR/OKAI, section 3.2: Err = difference + epsilon_v must stay within about q / 2m.

        Everything is multiplied by 2 m g, to stay an integer.
        """
        q, g, m = self.q, 2**self.dv, 2**self.dm
        sigma, unit = np.arange(q), 2 * m * g
        restored = q * self.compress(sigma, self.dv)
        if self.decoder == "two_roundings":
            restored = g * nearest(restored, g)
        epsilon_v = np.sort(2 * m * (restored - g * sigma))
        if integers_only:
            epsilon_v = epsilon_v[epsilon_v % unit == 0]
        drift = 2 * g * (q - m * int(nearest(np.array(q), m))) * (m - 1)  # epsilon' (m - 1)
        low, high = -q * g + max(drift, 0), q * g + min(drift, 0)
        difference = unit * ((sigma + q // 2) % q - q // 2)
        first, end = (np.searchsorted(epsilon_v, limit - difference) for limit in (low, high))
        return np.asarray((len(epsilon_v) - (end - first)) / q)


def sizes(parameters: Parameters) -> dict[str, int]:
    s = Scheme(parameters)
    unit = s.n // 8
    pk, m = unit * (s.k * s.dk + 1), unit * s.dm
    sk = unit * s.k * s.width + pk + (m if s.transform == "prefix" else 2 * m)
    return {"pk": pk, "sk": sk, "ct": s.runs * unit * (s.k * s.du + s.dv), "ss": s.runs * m}


def failures(parameters: Parameters) -> Iterator[Failure]:
    s = Scheme(parameters)
    slack = math.log2(s.runs * s.n)
    yield Failure(
        method="paper",
        log2=s.log2_failure(s.formula_chance()),
        kind="bound",
        assumptions="It is the tail of the noise beyond q / 2m (OSKR/OKAI, section 3.2), "
        f"with every outcome kept. {_INDEPENDENT}",
    )
    yield Failure(
        method="careful",
        log2=s.log2_failure(s.decoder_chance()),
        kind="bound",
        slack=slack,
        assumptions="It puts the exact law of one coefficient's noise through the real encoder "
        f"and decoder, for a random message. {_INDEPENDENT}",
    )
    if s.decoder == "one_rounding":
        yield Failure(
            method="paper",
            case="integer outcomes only",
            log2=s.log2_failure(s.formula_chance(integers_only=True)),
            kind="estimate",
            assumptions="It sums the paper's tail only where the rounding error of v is an "
            "integer. That keeps about 2^-dv of the outcomes, so it is no failure rate. It is "
            "shown because it matches the figures printed for OSKR and OKAI.",
        )


def problems(parameters: Parameters) -> Iterator[Instance]:
    s = Scheme(parameters)
    n = s.k * s.n
    for target, error in ("key", s.key_error), ("ciphertext", s.ciphertext_error):
        note = "Errors of compression count as noise."
        yield Instance.of("LWE", target, n, n, s.q, s.s, error, note)
    target, error = min(("key", s.e), ("ciphertext", s.e1), key=lambda pair: pair[1].variance)
    note = "Errors of compression are not counted, as in the tables of OSKR/OKAI."
    yield Instance.of("LWE", target, n, n, s.q, s.s, error, note, "paper")


def noise(parameters: Parameters) -> list[str]:
    return ["eta1", "eta_e", "eta2"]


@cache
def _pke(parameters: frozenset[tuple[str, int | str]]) -> pke.Pke:
    return pke.Pke(dict(parameters))


def trial(parameters: Parameters, rng: np.random.Generator) -> int:
    """The wrong digits of the message."""
    model = _pke(frozenset(parameters.items()))
    ek, dk = model.keygen(rng.bytes(2 * model.seed_bytes))
    wrong = 0
    for _ in range(2 if parameters["transform"] == "twice" else 1):
        m = rng.bytes(model.m_bytes)
        received = model.decrypt(dk, model.encrypt(ek, m, rng.bytes(model.seed_bytes)))
        wrong += int((byte_decode(model.dm, m) != byte_decode(model.dm, received)).sum())
    return wrong


def figure(parameters: Parameters, name: str) -> float | None:
    # Two parameters of the OSKR paper's tables, which a manifest leaves implicit.
    if name == "m":
        return 1 << Scheme(parameters).dm
    if name == "dk":
        return Scheme(parameters).dk

    from .figures import counted  # only a report needs the counting code

    return counted(parameters, name)
