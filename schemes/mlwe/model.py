"""ML-KEM (FIPS 203) and round 3 Kyber as their specifications state them.

This is an oracle for tests: it is not constant-time. The family's schemes differ in their numbers
and in four parts, each chosen by name from a table below. Algorithm numbers are those of FIPS 203
unless a docstring says otherwise.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha3_256, sha3_512, shake_128, shake_256
from typing import Protocol, TypeVar

import numpy as np

from .keccak import keccak_f
from .ring import Array, Ntt, PairNtt, Ring

Parameters = Mapping[str, int | str | bool]
RandomBytes = Callable[[int], bytes]
Part = TypeVar("Part")


def PRF(eta: int, s: bytes, b: int) -> bytes:
    return shake_256(s + bytes([b])).digest(64 * eta)


def H(s: bytes) -> bytes:
    return sha3_256(s).digest()


def J(s: bytes) -> bytes:
    """Kyber's KDF is the same function."""
    return shake_256(s).digest(32)


def G(c: bytes) -> tuple[bytes, bytes]:
    digest = sha3_512(c).digest()
    return digest[:32], digest[32:]


def sample_fields(ring: Ring, rho: bytes, i: int, j: int) -> Array:
    """A-hat[i, j], as in line 5 of Algorithm 13."""
    return ring.sample_ntt(rho + bytes([j, i]))


class PublicKeyFormat(Protocol):
    """How ek stores t, at `width` bits a coefficient."""

    width: int

    def encode(self, t_hat: Array) -> bytes: ...

    def decode(self, b: bytes) -> Array: ...


class NttPublicKey:
    """t-hat, in full."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self.width = ring.width

    def encode(self, t_hat: Array) -> bytes:
        return self.ring.encode(t_hat)

    def decode(self, b: bytes) -> Array:
        return self.ring.decode(b)


class Pke:
    """K-PKE (section 5)."""

    def __init__(self, parameters: Parameters) -> None:
        n, q, zeta = (int(parameters[name]) for name in ("n", "q", "zeta"))
        if n != 256:
            raise ValueError(f"n = {n}, but the model covers only n = 256")
        self.k = int(parameters["k"])
        self.eta1 = int(parameters["eta1"])
        self.eta_e = int(parameters["eta_e"])  # FIPS 203 uses eta1 for the key's error too
        self.eta2 = int(parameters["eta2"])
        self.du = int(parameters["du"])
        self.dv = int(parameters["dv"])

        self.ring = Ring(n, q)
        self.ntt = _choose(parameters, "ntt", NTTS)(self.ring, zeta)
        self.matrix_entry = _choose(parameters, "matrix", MATRICES)
        self.public_key = _choose(parameters, "public_key", PUBLIC_KEYS)(self.ring)

        self.t_bytes = self.k * self.ring.encoded_bytes(self.public_key.width)
        self.ek_bytes = self.t_bytes + 32
        self.dk_bytes = self.k * self.ring.encoded_bytes(self.ring.width)
        self.c1_bytes = self.k * self.ring.encoded_bytes(self.du)
        self.c_bytes = self.c1_bytes + self.ring.encoded_bytes(self.dv)

    def keygen(self, rho: bytes, sigma: bytes) -> tuple[bytes, bytes]:
        """Algorithm 13, K-PKE.KeyGen, after its call of G."""
        k, ntt = self.k, self.ntt
        a_hat = self.sample_matrix(rho)
        s_hat = ntt.forward(self.sample_noise(self.eta1, sigma, range(k)))
        e_hat = ntt.forward(self.sample_noise(self.eta_e, sigma, range(k, 2 * k)))
        t_hat = self.dot(a_hat, s_hat) + e_hat
        return self.public_key.encode(t_hat) + rho, self.ring.encode(s_hat)

    def encrypt(self, ek: bytes, m: bytes, r: bytes) -> bytes:
        """Algorithm 14, K-PKE.Encrypt."""
        k, ntt, ring = self.k, self.ntt, self.ring
        t, rho = _split("the public key", ek, self.t_bytes, 32)
        t_hat = self.public_key.decode(t)
        a_hat = self.sample_matrix(rho)
        y_hat = ntt.forward(self.sample_noise(self.eta1, r, range(k)))
        e1 = self.sample_noise(self.eta2, r, range(k, 2 * k))
        e2 = self.sample_noise(self.eta2, r, [2 * k])
        u = ntt.inverse(self.dot(a_hat.swapaxes(0, 1), y_hat)) + e1
        mu = ring.decompress(1, m)
        v = ntt.inverse(self.dot(t_hat, y_hat)) + e2 + mu
        return ring.compress(self.du, u) + ring.compress(self.dv, v)

    def decrypt(self, dk: bytes, c: bytes) -> bytes:
        """Algorithm 15, K-PKE.Decrypt."""
        ntt, ring = self.ntt, self.ring
        c1, c2 = _split("the ciphertext", c, self.c1_bytes, self.c_bytes - self.c1_bytes)
        u = ring.decompress(self.du, c1)
        v = ring.decompress(self.dv, c2)
        s_hat = ring.decode(dk)
        w = v - ntt.inverse(self.dot(s_hat, ntt.forward(u)))
        return ring.compress(1, w)

    def sample_matrix(self, rho: bytes) -> Array:
        indices = range(self.k)
        return np.array(
            [[self.matrix_entry(self.ring, rho, i, j) for j in indices] for i in indices]
        )

    def sample_noise(self, eta: int, seed: bytes, nonces: Sequence[int]) -> Array:
        return np.array([self.ring.sample_poly_cbd(eta, PRF(eta, seed, b)) for b in nonces])

    def dot(self, a_hat: Array, b_hat: Array) -> Array:
        """A matrix or a vector times a vector, in the NTT domain (section 2.4.7)."""
        total: Array = self.ntt.multiply(a_hat, b_hat).sum(axis=-2)
        return total % self.ring.q


class Transform(ABC):
    """A Fujisaki-Okamoto transform with implicit rejection, and dk = dk_PKE || ek || H(ek) || z."""

    def __init__(self, pke: Pke) -> None:
        self.pke = pke
        self.dk_fields = (pke.dk_bytes, pke.ek_bytes, 32, 32)

    @abstractmethod
    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]: ...

    @abstractmethod
    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None: ...

    @abstractmethod
    def decaps(self, dk: bytes, c: bytes) -> bytes | None: ...

    @abstractmethod
    def rejection_secret(self, dk: bytes, c: bytes) -> bytes: ...

    def split_dk(self, dk: bytes) -> list[bytes]:
        return _split("the secret key", dk, *self.dk_fields)


class Fips203(Transform):
    """ML-KEM (sections 6 and 7)."""

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Algorithms 19 and 16."""
        # One request, not two: the output of NIST's DRBG depends on how requests are split.
        d, z = _split("the seed", randombytes(64), 32, 32)
        ek, dk_pke = self.pke.keygen(*G(d + bytes([self.pke.k])))
        return ek, dk_pke + ek + H(ek) + z

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None:
        """Algorithms 20 and 17, after the type and modulus checks of section 7.2."""
        if len(ek) != self.pke.ek_bytes:
            return None
        t = ek[: self.pke.t_bytes]
        if self.pke.public_key.encode(self.pke.public_key.decode(t)) != t:
            return None
        m = randombytes(32)
        key, r = G(m + H(ek))
        return self.pke.encrypt(ek, m, r), key

    def decaps(self, dk: bytes, c: bytes) -> bytes | None:
        """Algorithms 21 and 18, after the type and hash checks of section 7.3."""
        if len(c) != self.pke.c_bytes or len(dk) != sum(self.dk_fields):
            return None
        dk_pke, ek, h, _ = self.split_dk(dk)
        if H(ek) != h:
            return None
        m = self.pke.decrypt(dk_pke, c)
        key, r = G(m + h)
        return key if self.pke.encrypt(ek, m, r) == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        *_, z = self.split_dk(dk)
        return J(z + c)


class Kyber(Transform):
    """Kyber.CCAKEM of round 3, which checks no input."""

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Kyber's Algorithm 7. The published known answers draw d before z."""
        d = randombytes(32)
        z = randombytes(32)
        ek, dk_pke = self.pke.keygen(*G(d))
        return ek, dk_pke + ek + H(ek) + z

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Kyber's Algorithm 8."""
        m = H(randombytes(32))
        key, r = G(m + H(ek))
        c = self.pke.encrypt(ek, m, r)
        return c, J(key + H(c))

    def decaps(self, dk: bytes, c: bytes) -> bytes:
        """Kyber's Algorithm 9."""
        dk_pke, ek, h, _ = self.split_dk(dk)
        m = self.pke.decrypt(dk_pke, c)
        key, r = G(m + h)
        return J(key + H(c)) if self.pke.encrypt(ek, m, r) == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        *_, z = self.split_dk(dk)
        return J(z + H(c))


class Prefix(Transform):
    """Prefix hashing (Duman et al.) as CTRU's code does it, with dk = dk_PKE || ek || z."""

    ID_BYTES = 33

    def __init__(self, pke: Pke) -> None:
        super().__init__(pke)
        self.dk_fields = (pke.dk_bytes, pke.ek_bytes, 0, 32)

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        d = randombytes(32)
        z = randombytes(32)
        ek, dk_pke = self.pke.keygen(*G(d))
        return ek, dk_pke + ek + z

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        m = shake_128(randombytes(32)).digest(32)
        key, r = G(ek[: self.ID_BYTES] + m)
        return self.pke.encrypt(ek, m, r), key

    def decaps(self, dk: bytes, c: bytes) -> bytes:
        dk_pke, ek, _, _ = self.split_dk(dk)
        m = self.pke.decrypt(dk_pke, c)
        key, r = G(ek[: self.ID_BYTES] + m)
        return key if self.pke.encrypt(ek, m, r) == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        _, ek, _, z = self.split_dk(dk)
        return G(ek[: self.ID_BYTES] + z + c)[0]


NTTS: dict[str, Callable[[Ring, int], Ntt]] = {"pairs": PairNtt}
MATRICES: dict[str, Callable[[Ring, bytes, int, int], Array]] = {"fields": sample_fields}
PUBLIC_KEYS: dict[str, Callable[[Ring], PublicKeyFormat]] = {"ntt": NttPublicKey}
TRANSFORMS: dict[str, Callable[[Pke], Transform]] = {
    "fips203": Fips203,
    "kyber": Kyber,
    "prefix": Prefix,
}


class Model:
    """One scheme of the family, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        self._pke = Pke(parameters)
        self._transform = _choose(parameters, "transform", TRANSFORMS)(self._pke)
        self._kernels = _kernels(self._pke)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (pk, sk)."""
        return self._transform.keygen(randombytes)

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None:
        """Return (ct, ss), or None if the scheme's input check refuses pk."""
        return self._transform.encaps(pk, randombytes)

    def dec(self, sk: bytes, ct: bytes) -> bytes | None:
        """Return ss, or None if the scheme's input check refuses sk or the length of ct."""
        return self._transform.decaps(sk, ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        """Return what dec gives if it rejects ct, at the cost of hashing only."""
        return self._transform.rejection_secret(sk, ct)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name.

        A coefficient operand stands for its residue; coefficient results are in [0, q).
        """
        if name not in self._kernels:
            return None
        result = self._kernels[name](*([int(x) for x in operand] for operand in operands))
        return list(result if isinstance(result, bytes) else result.ravel().tolist())


def _kernels(pke: Pke) -> dict[str, Callable[..., bytes | Array]]:
    ring, ntt = pke.ring, pke.ntt

    def poly(f: Sequence[int]) -> Array:
        return vector(f, 1).ravel()

    def vector(f: Sequence[int], length: int = pke.k) -> Array:
        # Reduced before NumPy sees them, since operands need not fit in 64 bits.
        return np.array([x % ring.q for x in f], dtype=np.int64).reshape(length, ring.n)

    return {
        "keccak": lambda state: keccak_f(bytes(state)),
        "keccak_x4": lambda states: b"".join(
            map(keccak_f, _split("the states", bytes(states), 200, 200, 200, 200))
        ),
        "ntt": lambda f: ntt.forward(poly(f)),
        "inverse_ntt": lambda f_hat: ntt.inverse(poly(f_hat)),
        "base_mul": lambda a_hat, b_hat: pke.dot(vector(a_hat), vector(b_hat)),
        "poly_mul": lambda f, g: ring.multiply(poly(f), poly(g)),
        "sample_matrix": lambda rho: pke.sample_matrix(bytes(rho)),
        "sample_noise": lambda b: ring.sample_poly_cbd(pke.eta1, bytes(b)),
        "compress": lambda f: ring.compress(pke.du, poly(f)),
        "decompress": lambda b: ring.decompress(pke.du, bytes(b)),
        "encode": lambda f: ring.encode(poly(f)),
        "decode": lambda b: ring.decode(bytes(b)),
        "pke_keygen": lambda seed: b"".join(pke.keygen(*_split("the seed", bytes(seed), 32, 32))),
        "pke_enc": lambda ek, m, r: pke.encrypt(bytes(ek), bytes(m), bytes(r)),
        "pke_dec": lambda dk, c: pke.decrypt(bytes(dk), bytes(c)),
    }


def _choose(parameters: Parameters, name: str, parts: Mapping[str, Part]) -> Part:
    value = str(parameters[name])
    if value not in parts:
        raise ValueError(f"unknown {name} {value!r}; known values: {', '.join(parts)}")
    return parts[value]


def _split(what: str, b: bytes, *lengths: int) -> list[bytes]:
    if len(b) != sum(lengths):
        raise ValueError(f"{what} must be {sum(lengths)} bytes long, not {len(b)}")
    return [b[sum(lengths[:i]) :][:length] for i, length in enumerate(lengths)]
