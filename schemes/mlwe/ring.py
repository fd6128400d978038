"""Polynomials of Z_q[X]/(X^n + 1): encoding, sampling and the NTT (FIPS 203, section 4).

The last axis of an array holds the coefficients, so vectors and matrices need no loops.
"""

from dataclasses import dataclass
from functools import cache
from hashlib import shake_128
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]


def byte_encode(d: int, f: Array) -> bytes:
    """Algorithm 5, ByteEncode_d, for any number of coefficients."""
    bits = f[..., None] >> np.arange(d) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def byte_decode(d: int, b: bytes) -> Array:
    """Algorithm 6, ByteDecode_d, for any number of coefficients and without the reduction."""
    bits = np.unpackbits(np.frombuffer(b, np.uint8), bitorder="little")
    return bits.reshape(-1, d).astype(np.int64) @ (1 << np.arange(d, dtype=np.int64))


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

    def encode(self, f: Array) -> bytes:
        """ByteEncode_D."""
        return byte_encode(self.width, f % self.q)

    def decode(self, b: bytes) -> Array:
        """ByteDecode_D, one polynomial a row."""
        return byte_decode(self.width, b).reshape(-1, self.n) % self.q

    def compress(self, d: int, f: Array) -> bytes:
        """ByteEncode_d of Compress_d (equation 4.7)."""
        return byte_encode(d, _round(2**d * (f % self.q), self.q) % 2**d)

    def decompress(self, d: int, b: bytes) -> Array:
        """Decompress_d (equation 4.8) of ByteDecode_d, one polynomial a row."""
        return _round(self.q * byte_decode(d, b).reshape(-1, self.n), 2**d) % self.q

    def sample_ntt(self, seed: bytes) -> Array:
        """Algorithm 7, SampleNTT, on fields of D bits."""
        length = self.encoded_bytes(self.width)
        while True:
            # hashlib cannot resume a stream, so an unlucky one is read again at twice the length.
            length *= 2
            fields = byte_decode(self.width, shake_128(seed).digest(length))
            accepted: Array = fields[fields < self.q]
            if len(accepted) >= self.n:
                return accepted[: self.n]

    def sample_poly_cbd(self, eta: int, b: bytes) -> Array:
        """Algorithm 8, SamplePolyCBD_eta."""
        x, y = byte_decode(1, b).reshape(self.n, 2, eta).sum(axis=-1).T
        f: Array = (x - y) % self.q
        return f

    def multiply(self, f: Array, g: Array) -> Array:
        """The schoolbook product of two polynomials, which owes nothing to the NTT."""
        product: Array = np.append(np.convolve(f % self.q, g % self.q), 0)
        return (product[: self.n] - product[self.n :]) % self.q


class Ntt(Protocol):
    """An isomorphism from the ring onto a product of small rings."""

    def forward(self, f: Array) -> Array: ...

    def inverse(self, f_hat: Array) -> Array: ...

    def multiply(self, f_hat: Array, g_hat: Array) -> Array: ...


class PairNtt:
    """The seven-layer NTT: pair i is the residue modulo X^2 - gamma_i (equation 4.12).

    With f = f0(X^2) + X f1(X^2), that residue is f0(gamma_i) + X f1(gamma_i).
    """

    def __init__(self, ring: Ring, zeta: int) -> None:
        if pow(zeta, 128, ring.q) != ring.q - 1:
            raise ValueError(f"zeta = {zeta} is no primitive 256th root of unity modulo {ring.q}")
        self.q = ring.q
        self.evaluation = _gamma_powers(ring.q, zeta)
        self.interpolation = _gamma_powers(ring.q, pow(zeta, -1, ring.q)).T * pow(128, -1, ring.q)
        self.gamma = self.evaluation[:, 1]

    def forward(self, f: Array) -> Array:
        """Algorithm 9, NTT."""
        return (self.evaluation @ self._pairs(f)).reshape(f.shape) % self.q

    def inverse(self, f_hat: Array) -> Array:
        """Algorithm 10, NTT^-1."""
        return (self.interpolation @ self._pairs(f_hat)).reshape(f_hat.shape) % self.q

    def multiply(self, f_hat: Array, g_hat: Array) -> Array:
        """Algorithms 11 and 12, MultiplyNTTs and BaseCaseMultiply."""
        a0, a1 = np.moveaxis(self._pairs(f_hat), -1, 0)
        b0, b1 = np.moveaxis(self._pairs(g_hat), -1, 0)
        c: Array = np.stack([a0 * b0 + a1 * b1 * self.gamma, a0 * b1 + a1 * b0], axis=-1)
        return c.reshape(*c.shape[:-2], 256) % self.q

    def _pairs(self, f: Array) -> Array:
        # With q < 2^14 and reduced inputs, no sum of products above reaches 2^49.
        return f.reshape(*f.shape[:-1], 128, 2) % self.q


@cache
def _gamma_powers(q: int, zeta: int) -> Array:
    """Entry (i, j) is gamma_i^j, where gamma_i = zeta^(2 BitRev7(i) + 1)."""
    powers = np.array([pow(zeta, e, q) for e in range(256)], dtype=np.int64)
    bit_rev7 = np.array([int(f"{i:07b}"[::-1], 2) for i in range(128)])
    return powers[np.outer(2 * bit_rev7 + 1, np.arange(128)) % 256]


def _round(numerator: Array, denominator: int) -> Array:
    """The nearest integer to the quotient; halves go up."""
    return (2 * numerator + denominator) // (2 * denominator)
