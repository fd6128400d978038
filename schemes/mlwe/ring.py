"""Polynomials of Z_q[X]/(X^n + 1): encoding and sampling (FIPS 203, section 4.2).

The last axis of an array holds the coefficients, so vectors and matrices need no loops.
"""

from dataclasses import dataclass
from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]

BLOCK = 256


def byte_encode(d: int, f: Array, lanes: int = 1) -> bytes:
    """Algorithm 5, ByteEncode_d, for any number of coefficients.

    With more lanes, it packs as vector code does. In each block of 256, lane t joins coefficients
    t, t + lanes, ... into d words of 256 / lanes bits, and the lanes take turns to write a word.
    """
    bits = f[..., None] >> np.arange(d) & 1
    if lanes > 1:
        by_lane = bits.reshape(-1, BLOCK // lanes, lanes, d).swapaxes(1, 2)
        bits = by_lane.reshape(-1, lanes, d, BLOCK // lanes).swapaxes(1, 2)
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def byte_decode(d: int, b: bytes, lanes: int = 1) -> Array:
    """Algorithm 6, ByteDecode_d, for any number of coefficients and without the reduction."""
    bits: NDArray[np.uint8] = np.unpackbits(np.frombuffer(b, np.uint8), bitorder="little")
    if lanes > 1:
        by_lane = bits.reshape(-1, d, lanes, BLOCK // lanes).swapaxes(1, 2)
        bits = by_lane.reshape(-1, lanes, BLOCK // lanes, d).swapaxes(1, 2)
    return bits.reshape(-1, d).astype(np.int64) @ (1 << np.arange(d, dtype=np.int64))


def split(what: str, b: bytes, *lengths: int) -> list[bytes]:
    if len(b) != sum(lengths):
        raise ValueError(f"{what} must be {sum(lengths)} bytes long, not {len(b)}")
    return [b[sum(lengths[:i]) :][:length] for i, length in enumerate(lengths)]


def nearest(numerator: Array, denominator: int) -> Array:
    """The nearest integer to the quotient; halves go up."""
    return (2 * numerator + denominator) // (2 * denominator)


def bit_reverse(bits: int, i: int) -> int:
    return int(f"{i:0{bits}b}"[::-1], 2)


@dataclass(frozen=True)
class Ring:
    """Methods take any representative of a coefficient, and return the one in [0, q)."""

    n: int
    q: int

    @property
    def width(self) -> int:
        """D = ceil(log2 q), which is 12 in FIPS 203."""
        return (self.q - 1).bit_length()

    def encoded_bytes(self, d: int) -> int:
        return self.n * d // 8

    def encode(self, f: Array, lanes: int = 1) -> bytes:
        """ByteEncode_D."""
        return byte_encode(self.width, f % self.q, lanes)

    def decode(self, b: bytes, lanes: int = 1) -> Array:
        """ByteDecode_D, one polynomial a row."""
        return byte_decode(self.width, b, lanes).reshape(-1, self.n) % self.q

    def compress(self, d: int, f: Array, lanes: int = 1) -> bytes:
        """ByteEncode_d of Compress_d (equation 4.7)."""
        return byte_encode(d, nearest(2**d * (f % self.q), self.q) % 2**d, lanes)

    def decompress(self, d: int, b: bytes, lanes: int = 1) -> Array:
        """Decompress_d (equation 4.8) of ByteDecode_d, one polynomial a row."""
        return nearest(self.q * byte_decode(d, b, lanes).reshape(-1, self.n), 2**d) % self.q

    def sample_ntt(self, seed: bytes, d: int) -> Array:
        """Algorithm 7, SampleNTT, on fields of d bits. It keeps those below a multiple of q."""
        length = self.encoded_bytes(d)
        while True:
            # hashlib cannot resume a stream, so an unlucky one is read again at twice the length.
            length *= 2
            fields = byte_decode(d, shake_128(seed).digest(length))
            accepted: Array = fields[fields < 2**d // self.q * self.q]
            if len(accepted) >= self.n:
                return accepted[: self.n] % self.q

    def sample_poly_cbd(self, eta: int, b: bytes, lanes: int = 1) -> Array:
        """Algorithm 8, SamplePolyCBD_eta."""
        bits = byte_decode(2 * eta, b, lanes)[:, None] >> np.arange(2 * eta) & 1
        x, y = bits.reshape(self.n, 2, eta).sum(axis=-1).T
        f: Array = (x - y) % self.q
        return f

    def multiply(self, f: Array, g: Array) -> Array:
        """The schoolbook product of two polynomials, which owes nothing to the NTT."""
        product: Array = np.append(np.convolve(f % self.q, g % self.q), 0)
        return (product[: self.n] - product[self.n :]) % self.q
