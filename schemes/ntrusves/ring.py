"""The ring Z_q[X]/(X^N - 1), for distinct primes N and q, and its encodings."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.int64]


class Ring:
    def __init__(self, N: int, q: int) -> None:
        if N * q * q >= 2**53:
            raise ValueError(f"N = {N} and q = {q} are too large for exact products in doubles")
        self.N, self.q = N, q
        self.coefficient_bytes = 1 if q < 256 else 2
        self.index_bytes = 1 if N < 256 else 2
        self.element_bytes = N * self.coefficient_bytes
        self.one = self.binary([0])
        self._generator = next(
            k for k in range(2, N) if len({pow(k, i, N) for i in range(N)}) == N - 1
        )

    def binary(self, indices: Sequence[int]) -> Array:
        """The sum of X^i over the indices."""
        return np.bincount(indices, minlength=self.N).astype(np.int64)

    def multiply(self, a: Array, b: Array) -> Array:
        # NumPy convolves doubles several times faster than integers.
        c = np.convolve((a % self.q).astype(float), (b % self.q).astype(float))
        product: Array = np.append(c, 0).reshape(2, self.N).sum(axis=0).astype(np.int64)
        return product % self.q

    def invert(self, f: Array) -> Array | None:
        """1/f, or None if there is none.

        The product of f(X^k) over 0 < k < N is fixed by every X -> X^k, so it is u + v Phi, where
        Phi = 1 + X + ... + X^(N-1). It is a unit just if f is, and Phi^2 = N Phi gives its inverse.
        """
        N, q = self.N, self.q
        others = self._conjugate(self._conjugates(f, N - 2), 1)
        norm = self.multiply(f, others)
        u, v = int(norm[0] - norm[1]), int(norm[1])
        if u * (u + v * N) % q == 0:
            return None
        return self.multiply(others, pow(u, -1, q) * self.one - v * pow(u * (u + v * N), -1, q))

    def _conjugate(self, f: Array, i: int) -> Array:
        """f(X^k), where k is the i-th power of a generator modulo N."""
        return f[np.arange(self.N) * pow(self._generator, -i, self.N) % self.N]

    def _conjugates(self, f: Array, count: int) -> Array:
        """The product of the conjugates 0 to count - 1."""
        if count == 1:
            return f
        if count % 2:
            return self.multiply(f, self._conjugate(self._conjugates(f, count - 1), 1))
        half = self._conjugates(f, count // 2)
        return self.multiply(half, self._conjugate(half, count // 2))

    def RE2OSP(self, a: Array) -> bytes:
        return (a % self.q).astype(f">u{self.coefficient_bytes}").tobytes()

    def OS2REP(self, b: bytes) -> Array | None:
        """None unless b holds exactly N coefficients, each below q."""
        if len(b) != self.element_bytes:
            return None
        a = np.frombuffer(b, f">u{self.coefficient_bytes}").astype(np.int64)
        return a if a.max() < self.q else None

    def BRE2OSP(self, a: Array) -> bytes:
        """The coefficients' low bits, least significant first in each byte."""
        return np.packbits(a % 2, bitorder="little").tobytes()

    def OS2BREP(self, b: bytes) -> Array:
        bits = np.unpackbits(np.frombuffer(b, np.uint8), count=self.N, bitorder="little")
        return bits.astype(np.int64)

    def encode_indices(self, indices: Sequence[int]) -> bytes:
        return b"".join(i.to_bytes(self.index_bytes, "big") for i in indices)

    def decode_indices(self, b: bytes) -> list[int]:
        return [int(i) for i in np.frombuffer(b, f">u{self.index_bytes}")]
