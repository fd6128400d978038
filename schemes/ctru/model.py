"""CTRU, CNTR and NTTRU as their specifications state them.

CTRU and CNTR: Liang, Fang, Zheng and Zhao, "Compact and Efficient KEMs over NTRU Lattices".
NTTRU: Lyubashevsky and Seiler, "NTTRU: Truly Fast NTRU Using NTT".

This is an oracle for tests: it is not constant-time. A scheme is an NTT, an encryption scheme and
a transform; the last two are chosen by name from the tables below.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TypeVar

import numpy as np

from . import e8
from .pke import Cntr, Ctru, E8Pke, Nttru, Pke
from .ring import Array, Ntt, multiply
from .transforms import PrefixHashing, RandomBytes, Sha2, Transform

Parameters = Mapping[str, int | str | bool]
Kernels = dict[str, Callable[..., bytes | Array]]
Part = TypeVar("Part")

PKES: dict[str, Callable[[Ntt, Parameters], Pke]] = {
    "ctru": lambda ntt, p: Ctru(ntt, int(p["q2"]), int(p["eta"])),
    "cntr": lambda ntt, p: Cntr(ntt, int(p["q2"]), int(p["eta"])),
    "nttru": lambda ntt, _: Nttru(ntt),
}
TRANSFORMS: dict[str, Callable[[Pke], Transform]] = {
    "prefix": PrefixHashing,
    "sha2": lambda pke: Sha2(pke, first_counter=bytes(range(16))),
    "nttru": lambda pke: Sha2(pke, first_counter=bytes(16)),
}

_ntt = cache(Ntt)  # its matrices cost more than an operation, and schemes share them


class Model:
    """One scheme of the family, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        ntt = _ntt(*(int(parameters[name]) for name in ("n", "q", "zeta", "residues")))
        pke = _choose(parameters, "pke", PKES)(ntt, parameters)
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
        is signed. Where there is no inverse, base_inverse and key generation give zeros.
        """
        if name not in self._kernels:
            return None
        result = self._kernels[name](*([int(x) for x in operand] for operand in operands))
        return list(result if isinstance(result, bytes) else result.tolist())


def _kernels(pke: Pke) -> Kernels:
    ntt = pke.ntt

    def poly(f: Sequence[int], modulus: int = ntt.q) -> Array:
        # Reduced before NumPy sees them, since operands need not fit in 64 bits.
        return np.array([x % modulus for x in f], dtype=np.int64).reshape(ntt.n)

    def base_inverse(f_hat: Sequence[int]) -> Array:
        inverse = ntt.invert(poly(f_hat))
        return np.zeros(ntt.n, dtype=np.int64) if inverse is None else inverse

    def keygen(coins: Sequence[int]) -> bytes:
        keys = pke.keygen(bytes(coins))
        return b"".join(keys) if keys else bytes(pke.pk_bytes + pke.sk_bytes)

    kernels: Kernels = {
        "ntt": lambda f: ntt.forward(poly(f)),
        "inverse_ntt": lambda f_hat: ntt.inverse(poly(f_hat)),
        "base_mul": lambda a_hat, b_hat: ntt.multiply(poly(a_hat), poly(b_hat)),
        "base_inverse": base_inverse,
        "sample_noise": lambda coins: pke.sample(bytes(coins)),
        "pke_keygen": keygen,
        "pke_enc": lambda pk, m, coins: pke.encrypt(bytes(pk), bytes(m), bytes(coins)),
        "pke_dec": lambda sk, ct: pke.decrypt(bytes(sk), bytes(ct)),
    }
    if not isinstance(pke, E8Pke):
        return kernels
    q2 = pke.q2
    return kernels | {
        "mul_q2": lambda c, f: multiply(poly(c, q2), poly(f, q2)) % q2,
        "e8_decode": lambda v: e8.decode(poly(v, q2), q2),
    }


def _choose(parameters: Parameters, name: str, parts: Mapping[str, Part]) -> Part:
    value = str(parameters[name])
    if value not in parts:
        raise ValueError(f"unknown {name} {value!r}; known values: {', '.join(parts)}")
    return parts[value]
