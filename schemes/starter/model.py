"""The scheme in plain Python. `kat` compares the C with it, so change both."""

from collections.abc import Callable, Mapping, Sequence
from hashlib import shake_256

import numpy as np
from numpy.typing import NDArray

Poly = NDArray[np.int64]
RandomBytes = Callable[[int], bytes]

SEED_BYTES = 32
MESSAGE_BITS = 8 * SEED_BYTES
# For each encoder: the number of coefficients that carry a bit, given n.
COPIES: dict[str, Callable[[int], int]] = {
    "plain": lambda n: 1,
    "repeat": lambda n: n // MESSAGE_BITS,
}


def _bits(data: bytes) -> Poly:
    return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").astype(np.int64)


def _bytes(bits: Poly) -> bytes:
    return np.packbits(bits.astype(np.uint8).ravel(), bitorder="little").tobytes()


class Model:
    def __init__(self, parameters: Mapping[str, int | str]) -> None:
        self.n, self.q, self.eta = (int(parameters[name]) for name in ("n", "q", "eta"))
        self.copies = COPIES[str(parameters["encoder"])](self.n)
        self.width = self.q.bit_length()
        self.poly_bytes = self.n * self.width // 8

    def multiply(self, a: Poly, b: Poly) -> Poly:
        full = np.append(np.convolve(a, b), 0)
        return np.asarray((full[: self.n] - full[self.n :]) % self.q)

    def invert(self, a: Poly) -> Poly | None:
        """Euclid's algorithm. Each remainder r goes with a t such that t a = r."""
        r0, t0, t1 = np.zeros((3, self.n + 1), np.int64)
        r0[[0, self.n]], t1[0], r1 = 1, 1, np.append(a, 0)
        while r1.any():
            degree = np.flatnonzero(r1)[-1]
            scale = pow(int(r1[degree]), -1, self.q)
            if degree == 0:
                return t1[: self.n] * scale % self.q
            while r0.any() and (top := np.flatnonzero(r0)[-1]) >= degree:
                factor = r0[top] * scale
                r0 = (r0 - factor * np.roll(r1, top - degree)) % self.q
                t0 = (t0 - factor * np.roll(t1, top - degree)) % self.q
            r0, r1, t0, t1 = r1, r0, t1, t0
        return None

    def noise(self, seed: bytes, nonce: int) -> Poly:
        bits = _bits(shake_256(seed + bytes([nonce])).digest(self.n)).reshape(self.n, 8)
        plus, minus = bits[:, : self.eta], bits[:, self.eta : 2 * self.eta]
        return np.asarray(plus.sum(axis=1) - minus.sum(axis=1))

    def pack(self, a: Poly) -> bytes:
        return _bytes((a % self.q)[:, None] >> np.arange(self.width) & 1)

    def unpack(self, data: bytes) -> Poly:
        return _bits(data).reshape(self.n, self.width) @ (1 << np.arange(self.width)) % self.q

    def encode(self, m: bytes) -> Poly:
        carried = np.tile(_bits(m), self.copies) * ((self.q + 1) // 2)
        return np.pad(carried, (0, self.n - len(carried)))

    def decode(self, a: Poly) -> bytes:
        copies = np.minimum(a, self.q - a).reshape(-1, MESSAGE_BITS)[: self.copies]
        return _bytes(copies.mean(axis=0) > self.q / 4)

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        while True:
            seed = randombytes(SEED_BYTES)
            f = 2 * self.noise(seed, 0)
            f[0] += 1
            if (inverse := self.invert(f % self.q)) is not None:
                pk = self.pack(self.multiply(self.noise(seed, 1), inverse))
                return pk, self.pack(f) + pk + randombytes(SEED_BYTES)

    def enc(self, pk: bytes, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        m = randombytes(SEED_BYTES)
        hashed = shake_256(m + pk).digest(2 * SEED_BYTES)
        r, e = (self.noise(hashed[SEED_BYTES:], nonce) for nonce in (0, 1))
        c = self.multiply(self.unpack(pk), r) + e + self.encode(m)
        return self.pack(c), hashed[:SEED_BYTES]

    def dec(self, sk: bytes, ct: bytes) -> bytes:
        f, pk = self.unpack(sk[: self.poly_bytes]), sk[self.poly_bytes : -SEED_BYTES]
        m = self.decode(self.multiply(self.unpack(ct), f))
        again, ss = self.enc(pk, lambda _: m)
        return ss if again == ct else self.rejection_secret(sk, ct)

    def rejection_secret(self, sk: bytes, ct: bytes) -> bytes:
        return shake_256(sk[-SEED_BYTES:] + ct).digest(SEED_BYTES)

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Poly | None:
        a, *others = (np.array(operand, np.int64) for operand in operands)
        if name == "poly_invert":
            inverse = self.invert(a)
            return 0 * a if inverse is None else inverse
        return self.multiply(a, *others) if name == "poly_mul" else None
