"""CTRU, CNTR and NTTRU as their specifications state them.

CTRU and CNTR: Liang, Fang, Zheng and Zhao, "Compact and Efficient KEMs over NTRU Lattices".
NTTRU: Lyubashevsky and Seiler, "NTTRU: Truly Fast NTRU Using NTT".

This is an oracle for tests: it is not constant-time. A scheme is a ring, an encryption scheme and
a transform; the last two are chosen by name from the tables below.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from .pke import Arithmetic, Cntr, CodedPke, Ctru, Ntru, Nttru, Pke, sample_ternary
from .ring import Array, Ntt, multiply
from .schoolbook import Schoolbook
from .transforms import PrefixHashing, RandomBytes, Sha2, Transform
from .variants import Variant

Parameters = Mapping[str, int | str | bool]
Kernels = dict[str, Callable[..., bytes | Array]]
Part = TypeVar("Part")

PKES: dict[str, Callable[[Arithmetic, int, int, Variant], Pke]] = {
    "ctru": Ctru,
    "cntr": Cntr,
    "ntru": Ntru,
    "nttru": lambda ntt, *_: Nttru(ntt),
}
TRANSFORMS: dict[str, Callable[[Pke], Transform]] = {
    "prefix": PrefixHashing,
    "sha2": lambda pke: Sha2(pke, first_counter=bytes(range(16))),
    "nttru": lambda pke: Sha2(pke, first_counter=bytes(16)),
}

_ntt = cache(Ntt)  # its matrices cost more than an operation, and schemes share them


def encryption_scheme(parameters: Parameters) -> Pke:
    make = _choose(parameters, "pke", PKES)
    variant = Variant.of(parameters)
    n, q, q2, eta = (int(parameters[name]) for name in ("n", "q", "q2", "eta"))
    if parameters.get("ntt") == "none":
        return make(Schoolbook(variant.ring, n, q), q2, eta, variant)
    if variant.ring != "nttru" or q % 2 == 0:
        raise ValueError("the NTT is for x^n - x^(n/2) + 1 and a prime q: set ntt = none")
    return make(_ntt(n, q, int(parameters["zeta"]), int(parameters["residues"])), q2, eta, variant)


class Model:
    """One scheme of the family, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        pke = encryption_scheme(parameters)
        self._transform = _choose(parameters, "transform", TRANSFORMS)(pke)
        self._kernels = _kernels(pke)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (pk, sk)."""
        return self._transform.keygen(randombytes)

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (ct, ss)."""
        return self._transform.encaps(pk, randombytes)

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        """Return ss, or None for an explicit rejection."""
        return self._transform.decaps(sk, ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        """Return what dec leaves in ss if it rejects ct, at the cost of hashing only."""
        return self._transform.rejection_secret(sk, ct)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name.

        A coefficient operand stands for its residue; results are in [0, q) or [0, q2), but noise
        is signed. Where there is no inverse, inversion and key generation give zeros.
        """
        if name not in self._kernels:
            return None
        result = self._kernels[name](*([int(x) for x in operand] for operand in operands))
        return list(result if isinstance(result, bytes) else result.tolist())


def _poly(f: Sequence[int], n: int, modulus: int) -> Array:
    # Reduced before NumPy sees them, since operands need not fit in 64 bits.
    return np.array([x % modulus for x in f], dtype=np.int64).reshape(n)


def _ring_kernels(ring: Arithmetic) -> Kernels:
    def poly(f: Sequence[int]) -> Array:
        return _poly(f, ring.n, ring.q)

    def or_zeros(f: Array | None) -> Array:
        return np.zeros(ring.n, dtype=np.int64) if f is None else f

    def invert(f_prime: Sequence[int]) -> Array:
        one = np.eye(1, ring.n, dtype=np.int64)[0]
        return or_zeros(ring.quotient(one, 2 * poly(f_prime) + one))

    if isinstance(ring, Schoolbook):
        return {"mul_q": lambda a, b: ring.product(poly(a), poly(b)), "invert_f": invert}
    return {
        "ntt": lambda f: ring.forward(poly(f)),
        "inverse_ntt": lambda f_hat: ring.inverse(poly(f_hat)),
        "base_mul": lambda a_hat, b_hat: ring.multiply(poly(a_hat), poly(b_hat)),
        "base_inverse": lambda f_hat: or_zeros(ring.invert(poly(f_hat))),
    }


def _coded_kernels(pke: CodedPke) -> Kernels:
    n, q2, variant = pke.n, pke.q2, pke.variant
    decoder = "e8_decode" if variant.ecc == "e8" else "bits_decode"

    def mul_q2(c: Sequence[int], f: Sequence[int]) -> Array:
        modulus = variant.q1 if variant.encrypt_modulo == "q1" else q2
        return multiply(_poly(c, n, modulus), _poly(f, n, modulus), variant.ring) % modulus

    return {
        "mul_q2": mul_q2,
        decoder: lambda v: pke.decode(_poly(v, n, q2)),
        "sample_ternary": lambda coins: sample_ternary(bytes(coins), variant.density),
    }


def _kernels(pke: Pke) -> Kernels:
    def keygen(coins: Sequence[int]) -> bytes:
        keys = pke.keygen(bytes(coins))
        return b"".join(keys) if keys else bytes(pke.pk_bytes + pke.sk_bytes)

    kernels: Kernels = {
        **_ring_kernels(pke.arithmetic),
        "sample_noise": lambda coins: pke.sample(bytes(coins)),
        "pke_keygen": keygen,
        "pke_enc": lambda pk, m, coins: pke.encrypt(bytes(pk), bytes(m), bytes(coins)),
        "pke_dec": lambda sk, ct: pke.decrypt(bytes(sk), bytes(ct)),
    }
    return kernels | _coded_kernels(pke) if isinstance(pke, CodedPke) else kernels


def _choose(parameters: Parameters, name: str, parts: Mapping[str, Part]) -> Part:
    value = str(parameters[name])
    if value not in parts:
        raise ValueError(f"unknown {name} {value!r}; known values: {', '.join(parts)}")
    return parts[value]
