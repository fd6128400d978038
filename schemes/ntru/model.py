"""The NTRU-HRSS KEM of CHES 2017 and round 3 NTRU (HRSS and HPS).

This is an oracle for tests: it is not constant-time. Algorithm numbers are those of Hülsing,
Rijneveld, Schanck and Schwabe, "High-speed key encapsulation from NTRU". Where the authors'
software differs from the printed algorithms, the model gives the software's bytes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha3_256, shake_128
from typing import TypeVar

import numpy as np

from . import ring, sampling
from .ring import Array, centred, mod_phi, multiply

Parameters = Mapping[str, int | str | bool]
RandomBytes = Callable[[int], bytes]
Part = TypeVar("Part")

SEED_BYTES = SECRET_BYTES = 32


class Spaces(ABC):
    """The sets that f, g and m come from, and the one-way function over them."""

    m_bytes: int  # of coins, for m and for g alike

    def __init__(self, n: int, log_q: int) -> None:
        self.n, self.log_q, self.q = n, log_q, 2**log_q

    @abstractmethod
    def sample_m(self, b: bytes) -> Array:
        """Round 3's sampler for m and g."""

    @abstractmethod
    def is_message(self, m: Array) -> bool: ...

    @abstractmethod
    def condition(self, v: Array, parity: int) -> Array:
        """f or g, from a sample."""

    @abstractmethod
    def numerator(self, g: Array) -> Array:
        """h f. It vanishes at x = 1, so h does not depend on the representative of 1/f."""

    @abstractmethod
    def lift(self, m: Array) -> Array: ...

    def public_key(self, f: Array, g: Array) -> Array:
        """Algorithm 1, with the factor 3 moved here from Algorithm 2."""
        return multiply(self.numerator(g), ring.invert_mod_q(f, self.q), self.q)

    def encrypt(self, h: Array, r: Array, m: Array) -> Array:
        """Algorithm 2."""
        c: Array = (multiply(r, h, self.q) + self.lift(m)) % self.q
        return c

    def decrypt(self, f: Array, fp: Array, c: Array) -> Array:
        """Algorithm 3."""
        a = centred(multiply(c, f, self.q), self.q)
        return centred(mod_phi(multiply(a, fp, 3), 3), 3)


class Hrss(Spaces):
    def __init__(self, n: int, log_q: int) -> None:
        super().__init__(n, log_q)
        self.m_bytes = n - 1

    def sample_m(self, b: bytes) -> Array:
        return sampling.iid(b, self.n)

    def is_message(self, m: Array) -> bool:
        return True

    def condition(self, v: Array, parity: int) -> Array:
        return sampling.plus(v, parity)

    def numerator(self, g: Array) -> Array:
        return 3 * ring.times_x_minus_1(g)

    def lift(self, m: Array) -> Array:
        return ring.lift(m)


class Hps(Spaces):
    def __init__(self, n: int, log_q: int) -> None:
        super().__init__(n, log_q)
        self.m_bytes = -(-sampling.SORT_KEY_BITS * (n - 1) // 8)
        self.weight = self.q // 8 - 2

    def sample_m(self, b: bytes) -> Array:
        return sampling.fixed_type(b, self.n, self.weight)

    def is_message(self, m: Array) -> bool:
        return bool(np.count_nonzero(m) == self.weight and m.sum() == 0)

    def condition(self, v: Array, parity: int) -> Array:
        return v

    def numerator(self, g: Array) -> Array:
        return 3 * g

    def lift(self, m: Array) -> Array:
        return m


class Transform(ABC):
    """A KEM over the one-way function, which stores the first `length` coefficients."""

    parity: int  # of the indices that Algorithm 4 negates

    def __init__(self, spaces: Spaces, length: int) -> None:
        self.spaces, self.length = spaces, length
        self.q_bytes = -(-length * spaces.log_q // 8)
        self.trit_bytes = -(-length // 5)

    @abstractmethod
    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]: ...

    @abstractmethod
    def encaps(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]: ...

    @abstractmethod
    def decaps(self, sk: bytes, ct: bytes) -> bytes | None: ...

    @abstractmethod
    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes: ...

    def pack_q(self, a: Array) -> bytes:
        return ring.pack_bits(a[: self.length], self.spaces.log_q)

    def unpack_q(self, b: bytes) -> Array:
        return self._padded(ring.unpack_bits(b, self.spaces.log_q, self.length))

    def pack_3(self, a: Array) -> bytes:
        return ring.pack_trits(a[: self.length])

    def unpack_3(self, b: bytes) -> Array:
        return self._padded(ring.unpack_trits(b, self.length))

    def _padded(self, a: Array) -> Array:
        return np.pad(a, (0, self.spaces.n - self.length))


class Ches2017(Transform):
    """The paper's KEM: re-encryption, a confirmation hash and explicit rejection."""

    parity = 1  # the printed Algorithm 4 has the even ones

    def __init__(self, spaces: Spaces) -> None:
        if not isinstance(spaces, Hrss):
            raise ValueError("the transform 'ches2017' needs the spaces 'hrss'")
        super().__init__(spaces, spaces.n)

    def sample(self, seed: bytes, domain: int) -> Array:
        """Algorithm 5."""
        n = self.spaces.n
        stream = shake_128(seed + domain.to_bytes(8, "little")).digest((n - 1) // 2)
        return sampling.binomial(stream, n)

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        seed = randombytes(SEED_BYTES)
        f, g = (self.spaces.condition(self.sample(seed, domain), self.parity) for domain in (1, 2))
        pk = self.pack_q(self.spaces.public_key(f, g))
        return pk, self.pack_3(f) + self.pack_3(ring.almost_inverse(f)) + pk

    def encaps(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Algorithm 6."""
        _split("the public key", pk, self.q_bytes)
        return self.derive(pk, self.sample(randombytes(SEED_BYTES), 0))

    def derive(self, pk: bytes, m: Array) -> tuple[bytes, bytes]:
        """The ciphertext and the secret that m determines."""
        lengths = SEED_BYTES, SECRET_BYTES, self.trit_bytes
        digest = shake_128(self.pack_3(m)).digest(sum(lengths))
        coins, key, e2 = _split("the digest", digest, *lengths)
        e1 = self.spaces.encrypt(self.unpack_q(pk), self.sample(coins, 0), m)
        return self.pack_q(e1) + e2, key

    def decaps(self, sk: bytes, ct: bytes) -> bytes | None:
        """Algorithm 7."""
        f, fp, pk = _split("the secret key", sk, self.trit_bytes, self.trit_bytes, self.q_bytes)
        e1, _ = _split("the ciphertext", ct, self.q_bytes, self.trit_bytes)
        m = self.spaces.decrypt(self.unpack_3(f), self.unpack_3(fp), self.unpack_q(e1))
        expected, key = self.derive(pk, m)
        return key if ct == expected else None

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        return bytes(SECRET_BYTES)


class Round3(Transform):
    """Round 3's KEM: it recovers r instead of encrypting again, and rejects implicitly."""

    parity = 0

    def __init__(self, spaces: Spaces) -> None:
        super().__init__(spaces, spaces.n - 1)

    def sample_pair(self, randombytes: RandomBytes) -> tuple[Array, Array]:
        """(f, g) or (r, m). One request: NIST's DRBG depends on how requests are split."""
        n = self.spaces.n
        coins = randombytes(n - 1 + self.spaces.m_bytes)
        return sampling.iid(coins[: n - 1], n), self.spaces.sample_m(coins[n - 1 :])

    def unpack_sum_zero(self, b: bytes) -> Array:
        """h or c, which vanish at x = 1."""
        a = self.unpack_q(b)
        a[-1] = -a.sum() % self.spaces.q
        return a

    def split_sk(self, sk: bytes) -> list[bytes]:
        lengths = self.trit_bytes, self.trit_bytes, self.q_bytes, SEED_BYTES
        return _split("the secret key", sk, *lengths)

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        f, g = (self.spaces.condition(v, self.parity) for v in self.sample_pair(randombytes))
        h = self.spaces.public_key(f, g)
        fp, hq = ring.invert(f, 3), ring.invert_mod_q(h, self.spaces.q)
        z = randombytes(SEED_BYTES)
        return self.pack_q(h), self.pack_3(f) + self.pack_3(fp) + self.pack_q(hq) + z

    def encaps(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        _split("the public key", pk, self.q_bytes)
        r, m = self.sample_pair(randombytes)
        c = self.spaces.encrypt(self.unpack_sum_zero(pk), r, m)
        return self.pack_q(c), self.secret(r, m)

    def decaps(self, sk: bytes, ct: bytes) -> bytes:
        spaces, q = self.spaces, self.spaces.q
        f, fp, hq, _ = self.split_sk(sk)
        _split("the ciphertext", ct, self.q_bytes)
        c = self.unpack_sum_zero(ct)
        m = spaces.decrypt(self.unpack_3(f), self.unpack_3(fp), c)
        r = centred(mod_phi(multiply(c - spaces.lift(m), self.unpack_q(hq), q), q), q)
        padding_is_zero = self.pack_q(c) == ct
        if padding_is_zero and abs(r).max() <= 1 and spaces.is_message(m):
            return self.secret(r, m)
        return self.rejection_secret(sk, ct)

    def secret(self, r: Array, m: Array) -> bytes:
        return sha3_256(self.pack_3(r) + self.pack_3(m)).digest()

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        *_, z = self.split_sk(sk)
        return sha3_256(z + ct).digest()


SPACES: dict[str, Callable[[int, int], Spaces]] = {"hrss": Hrss, "hps": Hps}
TRANSFORMS: dict[str, Callable[[Spaces], Transform]] = {"ches2017": Ches2017, "round3": Round3}


class Model:
    """One scheme of the family, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        n, log_q = int(parameters["n"]), int(parameters["log_q"])
        if n < 5 or any(len({pow(p, i, n) for i in range(1, n)}) != n - 1 for p in (2, 3)):
            raise ValueError(f"n = {n}, but 2 and 3 must both have order n - 1 modulo n")
        if not 4 <= log_q <= 16:
            raise ValueError(f"log_q = {log_q}, but the model covers only 4 to 16")
        spaces = _choose(parameters, "spaces", SPACES)(n, log_q)
        self._transform = _choose(parameters, "transform", TRANSFORMS)(spaces)
        self._kernels = _kernels(spaces)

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
        """Return the bytes left in ss if ct is rejected, at the cost of hashing only.

        Round 3 HRSS does not reject every flipped bit. Adding d to c[i] takes d from the implied
        c[n-1], and so from coefficients i to n - 2 of Lift(m)/(x - 1). If those stay ternary, the
        result is the valid ciphertext of another m, with another secret.
        """
        return self._transform.rejection_secret(sk, ct)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name."""
        if name not in self._kernels:
            return None
        arrays = (np.array(operand, dtype=np.int64) for operand in operands)
        return list(self._kernels[name](*arrays).tolist())


def _kernels(spaces: Spaces) -> dict[str, Callable[..., Array]]:
    """Products and inverses are least residues; Lift and the samplers give signed values."""
    n, q = spaces.n, spaces.q
    return {
        "poly_mul": lambda a, b: multiply(a, b, q),
        "poly_mul_mod2": lambda a, b: multiply(a, b, 2),
        "poly_mul_mod3": lambda a, b: multiply(a, b, 3),
        "inverse_mod2": lambda a: ring.invert(a, 2),
        "inverse_mod3": lambda a: ring.almost_inverse(np.append(a, 0)),
        "inverse_modq": lambda a: ring.invert_mod_q(a, q),
        "lift": lambda m: spaces.lift(np.append(m, 0)),
        "sample_iid": lambda b: sampling.iid(bytes(b.tolist()), n),
        "sample_cbd": lambda b: sampling.binomial(bytes(b.tolist()), n),
        "sample_fixed": lambda b: Hps(n, spaces.log_q).sample_m(bytes(b.tolist())),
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
