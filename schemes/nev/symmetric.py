"""The hash functions and generators that section 6.3 swaps."""

from collections.abc import Callable
from hashlib import blake2b, sha3_256, sha3_512, sha256, sha512, shake_256
from typing import NamedTuple

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

Prg = Callable[[bytes, int, int], bytes]  # seed, nonce, length


class Hashes(NamedTuple):
    short: Callable[[bytes], bytes]  # 32 bytes: H1, H3 and the key's seed
    long: Callable[[bytes], bytes]  # 64 bytes: H2


def shake_prg(seed: bytes, nonce: int, length: int) -> bytes:
    return shake_256(seed + bytes([nonce])).digest(length)


def aes_prg(seed: bytes, nonce: int, length: int) -> bytes:
    first_block = bytes([nonce]) + bytes(15)
    return Cipher(algorithms.AES(seed), modes.CTR(first_block)).encryptor().update(bytes(length))


def blake2_prg(seed: bytes, nonce: int, length: int) -> bytes:
    counters = (i.to_bytes(4, "little") for i in range((length + 63) // 64))
    return b"".join(blake2b(seed + bytes([nonce]) + i).digest() for i in counters)[:length]


HASHES = {
    "sha3": Hashes(lambda b: sha3_256(b).digest(), lambda b: sha3_512(b).digest()),
    "sha2": Hashes(lambda b: sha256(b).digest(), lambda b: sha512(b).digest()),
    "blake2": Hashes(lambda b: blake2b(b, digest_size=32).digest(), lambda b: blake2b(b).digest()),
}
PRGS: dict[str, Prg] = {"shake": shake_prg, "aes": aes_prg, "blake2": blake2_prg}
