"""The Fujisaki-Okamoto transforms that make a KEM of each encryption scheme."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from hashlib import sha3_512, sha512, shake_128

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from .encoding import split
from .pke import Pke

RandomBytes = Callable[[int], bytes]

SEED_BYTES = 32
KEY_BYTES = 32
PREFIX_BYTES = 33


class Transform(ABC):
    """The secret key is that of the encryption scheme, then pk, then z if there is one."""

    z_bytes: int

    def __init__(self, pke: Pke) -> None:
        self.pke = pke

    @abstractmethod
    def expand(self, seed: bytes, length: int) -> bytes: ...

    @abstractmethod
    def hash_message(self, pk: bytes, m: bytes) -> bytes:
        """The shared key, then the seed of the coins."""

    @abstractmethod
    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes: ...

    def split_sk(self, sk: bytes) -> list[bytes]:
        return split("the secret key", sk, self.pke.sk_bytes, self.pke.pk_bytes, self.z_bytes)

    def pke_keygen(self, seed: bytes) -> tuple[bytes, bytes] | None:
        return self.pke.keygen(self.expand(seed, self.pke.key_coin_bytes))

    def pke_encrypt(self, pk: bytes, m: bytes, seed: bytes) -> bytes:
        return self.pke.encrypt(pk, m, self.expand(seed, self.pke.encrypt_coin_bytes))

    def keygen(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        keys = None
        while keys is None:
            keys = self.pke_keygen(randombytes(SEED_BYTES))
        pk, f = keys
        return pk, f + pk + (randombytes(self.z_bytes) if self.z_bytes else b"")

    def _encaps_message(self, pk: bytes, m: bytes) -> tuple[bytes, bytes]:
        digest = self.hash_message(pk, m)
        return self.pke_encrypt(pk, m, digest[KEY_BYTES:]), digest[:KEY_BYTES]

    def encaps(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        split("the public key", pk, self.pke.pk_bytes)
        coins = self.expand(randombytes(SEED_BYTES), self.pke.message_coin_bytes)
        return self._encaps_message(pk, self.pke.message(coins))

    def decaps(self, sk: bytes, ct: bytes) -> bytes | None:
        split("the ciphertext", ct, self.pke.ct_bytes)
        f, pk, _ = self.split_sk(sk)
        again, key = self._encaps_message(pk, self.pke.decrypt(f, ct))
        if again == ct:
            return key
        return self.rejection_secret(sk, ct) if self.z_bytes else None


class PrefixHashing(Transform):
    """SHA-3 and implicit rejection, with a prefix of the public key in every hash."""

    z_bytes = 32

    def expand(self, seed: bytes, length: int) -> bytes:
        return shake_128(seed).digest(length)

    def hash_message(self, pk: bytes, m: bytes) -> bytes:
        return sha3_512(pk[:PREFIX_BYTES] + m).digest()

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        _, pk, z = self.split_sk(sk)
        return sha3_512(pk[:PREFIX_BYTES] + z + ct).digest()[:KEY_BYTES]


class Sha2(Transform):
    """NTTRU's transform: SHA-512, AES-256 in counter mode and explicit rejection."""

    z_bytes = 0

    def __init__(self, pke: Pke, first_counter: bytes) -> None:
        super().__init__(pke)
        self.first_counter = first_counter

    def expand(self, seed: bytes, length: int) -> bytes:
        cipher = Cipher(algorithms.AES256(seed), modes.CTR(self.first_counter))
        return cipher.encryptor().update(bytes(length))

    def hash_message(self, pk: bytes, m: bytes) -> bytes:
        return sha512(m).digest()

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        return bytes(KEY_BYTES)
