"""NEV and NEV', after Zhang, Feng and Yan, "NEV: Faster and Smaller NTRU Encryption using Vector
Decoding". The paper fixes no byte format; this is the one of docs/nev.md.

This is an oracle for tests: it is not constant-time.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

from . import noise
from .codec import Codec
from .noise import PLAINTEXT_BITS, PLAINTEXT_BYTES
from .ring import Array, Ring
from .symmetric import HASHES, PRGS

Parameters = Mapping[str, int | str | bool]
RandomBytes = Callable[[int], bytes]
Part = TypeVar("Part")

KAPPA_BYTES = 32
WIDTHS = ("eta_f", "eta_g", "eta_r", "eta_e")


class Pke(ABC):
    """What the two encryption schemes share. Keys and ciphertexts are kept in NTT form."""

    def __init__(self, parameters: Parameters) -> None:
        self.n, q, zeta = (int(parameters[name]) for name in ("n", "q", "zeta"))
        self.eta_f, self.eta_g, self.eta_r, self.eta_e = (int(parameters[name]) for name in WIDTHS)
        self.ring = Ring(self.n, q, zeta)
        self.codec = Codec(self.n, q, _choose(parameters, "packing", PACKINGS))
        self.prg = _choose(parameters, "prg", PRGS)
        self.one, self.v, self.v_inverse = np.zeros((3, self.n), dtype=np.int64)
        self.one[0] = 1
        self.v[[0, PLAINTEXT_BITS]] = 1, -1
        self.v_inverse[::PLAINTEXT_BITS] = (q + 1) // 2

    @abstractmethod
    def secret(self, f_prime: Array) -> Array:
        """The secret key f."""

    @abstractmethod
    def payload(self, M: bytes, rho: bytes) -> Array:
        """What encryption adds to h r."""

    def keygen(self, sigma: bytes) -> tuple[bytes, bytes]:
        ring, nonces = self.ring, count()
        candidates = (self.secret(self.binomial(sigma, nonce, self.eta_f)) for nonce in nonces)
        f_hat = next(filter(ring.is_invertible, map(ring.ntt, candidates)))
        g_hat = ring.ntt(self.binomial(sigma, next(nonces), self.eta_g))
        h_hat = ring.base_multiply(g_hat, ring.base_invert(f_hat))
        return self.codec.encode(h_hat), self.codec.encode(f_hat)

    def encrypt(self, pk: bytes, M: bytes, rho: bytes) -> bytes:
        ring = self.ring
        hr_hat = ring.base_multiply(self.decode(pk), ring.ntt(self.binomial(rho, 0, self.eta_r)))
        return self.codec.encode(hr_hat + ring.ntt(self.payload(M, rho)))

    def decrypt(self, sk: bytes, c: bytes) -> bytes:
        w_hat = self.ring.base_multiply(self.decode(sk), self.decode(c))
        return noise.poly2pt(self.ring, self.ring.inverse_ntt(w_hat))

    def binomial(self, seed: bytes, nonce: int, eta: int) -> Array:
        return noise.sample_binomial(self.ring, self.prg(seed, nonce, eta * self.n // 4))

    def decode(self, b: bytes) -> Array:
        return self.codec.decode(b).reshape(-1, self.ring.slots)


class Nev(Pke):
    """NEV-PKE (section 3.2)."""

    def secret(self, f_prime: Array) -> Array:
        return self.ring.multiply(self.v, f_prime) + self.one

    def payload(self, M: bytes, rho: bytes) -> Array:
        if self.eta_e:
            e = self.binomial(rho, 1, self.eta_e)
        else:
            e = noise.sample_ternary(self.ring, self.prg(rho, 1, self.n))
        return e + self.ring.multiply(self.v_inverse, noise.pt2poly(self.ring, M))


class NevPrime(Pke):
    """NEV-PKE' (section 4.2)."""

    def secret(self, f_prime: Array) -> Array:
        return f_prime + self.v_inverse

    def payload(self, M: bytes, rho: bytes) -> Array:
        length = max(self.eta_e, 1) * self.n // 4 - PLAINTEXT_BYTES
        return noise.pt2noise(self.ring, M, self.prg(rho, 1, length))


PKES: dict[str, Callable[[Parameters], Pke]] = {"pt2poly": Nev, "pt2noise": NevPrime}
PACKINGS = {"compressed": True, "uncompressed": False}


class Model:
    """NEV-KEM (section 3.3) for one scheme, given its parameters from scheme.toml.

    Without the countermeasures of section 6.4, H1(pk) is empty and the prekey is the shared secret.
    """

    def __init__(self, parameters: Parameters) -> None:
        _choose(parameters, "n", dict.fromkeys(["512", "1024"]))
        self._pke = _choose(parameters, "plaintext", PKES)(parameters)
        self._hash = _choose(parameters, "hash", HASHES)
        self._multi_target = bool(parameters["multi_target"])
        self._kernels = _kernels(self._pke)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (pk, sk)."""
        pk, f = self._pke.keygen(self._hash.short(randombytes(KAPPA_BYTES)))
        s = randombytes(KAPPA_BYTES)
        return pk, f + pk + self._hash_key(pk) + s

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (ct, ss)."""
        return self._encapsulate(pk, self._hash_key(pk), randombytes(PLAINTEXT_BYTES))

    def dec(self, sk: bytes, ct: bytes) -> bytes:
        """Return ss. Bytes are compared, so a second encoding of a valid ciphertext is rejected."""
        f, pk, key_hash, _ = self._split(sk)
        c, K = self._encapsulate(pk, key_hash, self._pke.decrypt(f, ct))
        return K if c == ct else self.rejection_secret(sk, ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        """Return what dec gives if it rejects ct, at the cost of hashing only."""
        *_, s = self._split(sk)
        return self._hash.short(s + ct)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name.

        Polynomials are lists of one sub-polynomial after another, in either domain.
        A coefficient operand stands for its residue; coefficient results are in [0, q).
        """
        if name not in self._kernels:
            return None
        result = self._kernels[name](*([int(x) for x in operand] for operand in operands))
        if isinstance(result, bytes):
            return list(result)
        return list((result % self._pke.ring.q).ravel().tolist())

    def _hash_key(self, pk: bytes) -> bytes:
        return self._hash.short(pk) if self._multi_target else b""

    def _encapsulate(self, pk: bytes, key_hash: bytes, M: bytes) -> tuple[bytes, bytes]:
        digest = self._hash.long(M + key_hash)
        prekey, rho = digest[:KAPPA_BYTES], digest[KAPPA_BYTES:]
        c = self._pke.encrypt(pk, M, rho)
        return c, self._hash.short(prekey + c) if self._multi_target else prekey

    def _split(self, sk: bytes) -> tuple[bytes, bytes, bytes, bytes]:
        """f, pk, H1(pk) and s."""
        size = self._pke.codec.length
        expected = 2 * size + KAPPA_BYTES * (2 if self._multi_target else 1)
        if len(sk) != expected:
            raise ValueError(f"the secret key must be {expected} bytes long, not {len(sk)}")
        return sk[:size], sk[size : 2 * size], sk[2 * size : -KAPPA_BYTES], sk[-KAPPA_BYTES:]


def _kernels(pke: Pke) -> dict[str, Callable[..., bytes | Array]]:
    ring = pke.ring

    def rows(a: Sequence[int]) -> Array:
        return np.array([x % ring.q for x in a], dtype=np.int64).reshape(-1, ring.slots)

    def poly(a: Sequence[int]) -> Array:
        return ring.join(rows(a))

    def invert(f_hat: Sequence[int]) -> Array:
        """The inverse and then 1, or all zeros."""
        if not ring.is_invertible(rows(f_hat)):
            return np.zeros(pke.n + 1, dtype=np.int64)
        return np.append(ring.base_invert(rows(f_hat)), 1)

    return {
        "ntt": lambda a: ring.ntt(poly(a)),
        "inverse_ntt": lambda a_hat: ring.split(ring.inverse_ntt(rows(a_hat))),
        "base_mul": lambda a_hat, b_hat: ring.base_multiply(rows(a_hat), rows(b_hat)),
        "poly_mul": lambda a, b: ring.split(ring.multiply(poly(a), poly(b))),
        "invert": invert,
        "encode": lambda a_hat: pke.codec.encode(rows(a_hat)),
        "decode": lambda b: pke.decode(bytes(b)),
        "sample_binomial": lambda b: ring.split(noise.sample_binomial(ring, bytes(b))),
        "sample_ternary": lambda b: ring.split(noise.sample_ternary(ring, bytes(b))),
        "pt2noise": lambda s, M: ring.split(noise.pt2noise(ring, bytes(M), bytes(s))),
        "poly2pt": lambda w: noise.poly2pt(ring, poly(w)),
        "pke_keygen": lambda sigma: b"".join(pke.keygen(bytes(sigma))),
        "pke_enc": lambda pk, M, rho: pke.encrypt(bytes(pk), bytes(M), bytes(rho)),
        "pke_dec": lambda sk, c: pke.decrypt(bytes(sk), bytes(c)),
    }


def _choose(parameters: Parameters, name: str, parts: Mapping[str, Part]) -> Part:
    value = str(parameters[name])
    if value not in parts:
        raise ValueError(f"unknown {name} {value!r}; known values: {', '.join(parts)}")
    return parts[value]
