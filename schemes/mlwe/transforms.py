"""The Fujisaki-Okamoto transforms that make a KEM of the encryption. All reject implicitly.

Hashes of more than 256 bits are those of OSKR/OKAI, section 7.1.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from hashlib import sha3_256, sha3_512, shake_128, shake_256

from .pke import Pke
from .ring import split

RandomBytes = Callable[[int], bytes]


def G(c: bytes, length: int) -> bytes:
    return sha3_512(c).digest() if length == 64 else shake_256(c).digest(length)


class Transform(ABC):
    """dk = dk_PKE || ek || h || z. The message, h, z and the key have one length."""

    def __init__(self, pke: Pke) -> None:
        self.pke = pke
        self.dk_fields = (pke.dk_bytes, pke.ek_bytes, pke.m_bytes, pke.m_bytes)

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        d, z = self.key_coins(randombytes)
        ek, dk_pke = self.pke.keygen(G(d, 2 * self.pke.seed_bytes))
        return ek, dk_pke + ek + self.stored_hash(ek) + z

    @abstractmethod
    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None: ...

    @abstractmethod
    def decaps(self, dk: bytes, c: bytes) -> bytes | None: ...

    @abstractmethod
    def rejection_secret(self, dk: bytes, c: bytes) -> bytes: ...

    def key_coins(self, randombytes: RandomBytes) -> list[bytes]:
        """d and z. The output of NIST's DRBG depends on how they are split into requests."""
        return [randombytes(self.pke.seed_bytes), randombytes(self.pke.m_bytes)]

    def key_coins_at_once(self, randombytes: RandomBytes) -> list[bytes]:
        lengths = self.pke.seed_bytes, self.pke.m_bytes
        return split("the seed", randombytes(sum(lengths)), *lengths)

    def stored_hash(self, ek: bytes) -> bytes:
        return self.H(ek)

    def split_dk(self, dk: bytes) -> list[bytes]:
        return split("the secret key", dk, *self.dk_fields)

    def H(self, s: bytes) -> bytes:
        return {32: sha3_256, 64: sha3_512}[self.pke.m_bytes](s).digest()

    def J(self, s: bytes) -> bytes:
        """Kyber's KDF is the same function."""
        return shake_256(s).digest(self.pke.m_bytes)

    def key_and_coins(self, s: bytes) -> list[bytes]:
        lengths = self.pke.m_bytes, self.pke.seed_bytes
        return split("the output of G", G(s, sum(lengths)), *lengths)


class Fips203(Transform):
    """ML-KEM (FIPS 203, sections 6 and 7)."""

    def key_coins(self, randombytes: RandomBytes) -> list[bytes]:
        """Algorithms 19 and 16, and line 1 of Algorithm 13."""
        d, z = self.key_coins_at_once(randombytes)
        return [d + bytes([self.pke.k]), z]

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes] | None:
        """Algorithms 20 and 17, after the type and modulus checks of section 7.2."""
        if len(ek) != self.pke.ek_bytes:
            return None
        t = ek[: self.pke.t_bytes]
        if self.pke.public_key.encode(self.pke.public_key.decode(t)) != t:
            return None
        m = randombytes(self.pke.m_bytes)
        key, r = self.key_and_coins(m + self.H(ek))
        return self.pke.encrypt(ek, m, r), key

    def decaps(self, dk: bytes, c: bytes) -> bytes | None:
        """Algorithms 21 and 18, after the type and hash checks of section 7.3."""
        if len(c) != self.pke.c_bytes or len(dk) != sum(self.dk_fields):
            return None
        dk_pke, ek, h, _ = self.split_dk(dk)
        if self.H(ek) != h:
            return None
        m = self.pke.decrypt(dk_pke, c)
        key, r = self.key_and_coins(m + h)
        return key if self.pke.encrypt(ek, m, r) == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        *_, z = self.split_dk(dk)
        return self.J(z + c)


class Kyber(Transform):
    """Kyber.CCAKEM of round 3, which checks no input."""

    runs = 1  # of the encryption, each on a message of its own

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Kyber's Algorithm 8."""
        messages = [self.H(randombytes(self.pke.m_bytes)) for _ in range(self.runs)]
        return self.seal(ek, self.H(ek), messages)

    def decaps(self, dk: bytes, c: bytes) -> bytes:
        """Kyber's Algorithm 9."""
        dk_pke, ek, h, _ = self.split_dk(dk)
        pieces = split("the ciphertext", c, *[self.pke.c_bytes] * self.runs)
        again, key = self.seal(ek, h, [self.pke.decrypt(dk_pke, piece) for piece in pieces])
        return key if again == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        *_, z = self.split_dk(dk)
        return self.kdf(z * self.runs, c)

    def seal(self, ek: bytes, h: bytes, messages: list[bytes]) -> tuple[bytes, bytes]:
        pre_key = c = b""
        for m in messages:
            key, r = self.key_and_coins(m + h)
            pre_key += key
            c += self.pke.encrypt(ek, m, r)
        return c, self.kdf(pre_key, c)

    def kdf(self, pre_key: bytes, c: bytes) -> bytes:
        return shake_256(pre_key + self.H(c)).digest(len(pre_key))


class Twice(Kyber):
    """Approach 1 of OSKR/OKAI, Table 2. Either ciphertext's failure rejects the whole key."""

    runs = 2


class Oskr1024Code(Kyber):
    """The last hash as the public code of OSKR-1024 has it. Only the model has this one."""

    def kdf(self, pre_key: bytes, c: bytes) -> bytes:
        return sha3_512(pre_key + sha3_256(c).digest()).digest()


class Aigis(Transform):
    """Aigis-enc, as PQMagic's SHAKE suite has it."""

    def key_coins(self, randombytes: RandomBytes) -> list[bytes]:
        return self.key_coins_at_once(randombytes)

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        return self.seal(ek, self.H(ek), self.H(randombytes(self.pke.m_bytes)))

    def decaps(self, dk: bytes, c: bytes) -> bytes:
        dk_pke, ek, h, _ = self.split_dk(dk)
        again, key = self.seal(ek, h, self.pke.decrypt(dk_pke, c))
        return key if again == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        *_, h, z = self.split_dk(dk)
        return self.H(z + h + self.H(c))

    def seal(self, ek: bytes, h: bytes, m: bytes) -> tuple[bytes, bytes]:
        c = self.pke.encrypt(ek, m, self.H(m + h))
        return c, self.H(m + h + self.H(c))


class Prefix(Transform):
    """Prefix hashing (Duman et al.) as CTRU's code does it. dk holds no hash of ek."""

    ID_BYTES = 33

    def __init__(self, pke: Pke) -> None:
        super().__init__(pke)
        self.dk_fields = (pke.dk_bytes, pke.ek_bytes, 0, pke.m_bytes)

    def stored_hash(self, ek: bytes) -> bytes:
        return b""

    def encaps(self, ek: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        length = self.pke.m_bytes
        return self.seal(ek, shake_128(randombytes(length)).digest(length))

    def decaps(self, dk: bytes, c: bytes) -> bytes:
        dk_pke, ek, _, _ = self.split_dk(dk)
        again, key = self.seal(ek, self.pke.decrypt(dk_pke, c))
        return key if again == c else self.rejection_secret(dk, c)

    def rejection_secret(self, dk: bytes, c: bytes) -> bytes:
        _, ek, _, z = self.split_dk(dk)
        return self.key_and_coins(ek[: self.ID_BYTES] + z + c)[0]

    def seal(self, ek: bytes, m: bytes) -> tuple[bytes, bytes]:
        key, r = self.key_and_coins(ek[: self.ID_BYTES] + m)
        return self.pke.encrypt(ek, m, r), key


TRANSFORMS: dict[str, Callable[[Pke], Transform]] = {
    "fips203": Fips203,
    "kyber": Kyber,
    "twice": Twice,
    "aigis": Aigis,
    "prefix": Prefix,
    "oskr1024_code": Oskr1024Code,
}
