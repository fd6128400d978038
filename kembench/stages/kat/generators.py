"""The deterministic generators of NIST's and SUPERCOP's known-answer programs."""

import hashlib
from collections.abc import Callable, Iterable

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from kembench.runner.calls import Draw

SEED_BYTES = 48
NIST_RECORDS = 100


class NistDrbg:
    """AES-256 CTR_DRBG as in NIST's rng.c. Its bytes depend on how the requests are split."""

    def __init__(self, seed: bytes) -> None:
        self._key, self._v = bytes(32), 0
        self._update(self._blocks(3), seed)

    def _blocks(self, count: int) -> bytes:
        first = ((self._v + 1) % (1 << 128)).to_bytes(16, "big")
        cipher = Cipher(algorithms.AES(self._key), modes.CTR(first)).encryptor()
        return cipher.update(bytes(16 * count))

    def _update(self, blocks: bytes, data: bytes = bytes(SEED_BYTES)) -> None:
        state = bytes(a ^ b for a, b in zip(blocks, data, strict=True))
        self._key, self._v = state[:32], int.from_bytes(state[32:], "big")

    def __call__(self, count: int) -> bytes:
        blocks = self._blocks(-(-count // 16) + 3)
        self._update(blocks[-SEED_BYTES:])
        return blocks[:count]


class HqcPrng:
    """What HQC's known-answer program has in its place: SHAKE256 of the seed and the byte 1."""

    def __init__(self, seed: bytes) -> None:
        self._xof, self._drawn = hashlib.shake_256(seed + b"\x01"), 0

    def __call__(self, count: int) -> bytes:
        self._drawn += count
        return self._xof.digest(self._drawn)[self._drawn - count :]


Generator = Callable[[bytes], Draw]
GENERATORS: dict[str, Generator] = {"nist": NistDrbg, "hqc": HqcPrng}


def nist_seeds(count: int = NIST_RECORDS, generator: Generator = NistDrbg) -> list[bytes]:
    master = generator(bytes(range(SEED_BYTES)))
    return [master(SEED_BYTES) for _ in range(count)]


def draw_as(draw: Draw, sizes: Iterable[int]) -> bytes:
    return b"".join(draw(size) for size in sizes)


class KnownRandomBytes:
    """SUPERCOP's knownrandombytes: one ChaCha20 stream that re-keys itself every 768 bytes."""

    def __init__(self) -> None:
        self._key, self._buffer = bytes(32), bytearray()

    def __call__(self, count: int) -> bytes:
        while len(self._buffer) < count:
            cipher = Cipher(algorithms.ChaCha20(self._key, bytes(16)), None).encryptor()
            block = cipher.update(bytes(768))
            self._key = block[:32]
            self._buffer += block[32:]
        taken = bytes(self._buffer[:count])
        del self._buffer[:count]
        return taken
