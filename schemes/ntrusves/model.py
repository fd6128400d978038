"""NTRUSVES, after Buchmann, Döring and Lindner, "Efficiency Improvement for NTRU".

This is an oracle for tests: it is not constant-time. The paper leaves the hashing and the byte
formats to drafts of IEEE P1363.1; here they are those of NTRU Cryptosystems' eBATS software.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice

import numpy as np

from .ring import Array, Ring

Parameters = Mapping[str, int | str | bool]
RandomBytes = Callable[[int], bytes]
Factors = list[list[int]]  # the indices of one binary polynomial, or of f1, f2, f3 in f1 f2 + f3

SEED_BYTES = 32


class MalformedKey(ValueError):
    """The message says what is wrong with the key."""


class Model:
    """One parameter set, given its parameters from scheme.toml."""

    def __init__(self, parameters: Parameters) -> None:
        self.ring = Ring(int(parameters["n"]), int(parameters["q"]))
        self.N, self.q = self.ring.N, self.ring.q
        self.factors = {"binary": 1, "product": 3}[str(parameters["form"])]
        self.d = int(parameters["d"])
        self.dg = int(parameters["dg"])
        self.dm0 = int(parameters["dm0"])
        self.c = int(parameters["c"])
        self.hash = str(parameters["hash"])
        self.ID = int(parameters["id"]).to_bytes(3, "big")
        self.n_len = -(-self.N // 8)
        self.b_len = int(parameters["b_len"])
        self.max_message = self.N // 8 - self.b_len - 1
        self.F_bytes = self.factors * self.d * self.ring.index_bytes

    def keypair(self, randombytes: RandomBytes) -> tuple[bytes, bytes]:
        """Return (pk, sk)."""
        while True:
            g = self.expand(self.BPGM(randombytes(SEED_BYTES), self.dg, 1))
            if self.ring.invert(g) is not None:
                break
        while True:
            F = self.BPGM(randombytes(SEED_BYTES), self.d, self.factors)
            if keys := self.keys_from(F, g):
                return keys

    def keys_from(self, F: Factors, g: Array) -> tuple[bytes, bytes] | None:
        """Return (pk, sk), with h = 2 g / f, or None if f has no inverse."""
        inverse = self.ring.invert(self.f(F))
        if inverse is None:
            return None
        pk = self.ring.RE2OSP(self.ring.multiply(2 * g, inverse))
        return pk, b"".join(map(self.ring.encode_indices, F)) + pk

    def encrypt(self, pk: bytes, m: bytes, randombytes: RandomBytes) -> bytes | None:
        """Return ct, or None if pk is malformed or m is too long."""
        ring = self.ring
        h = ring.OS2REP(pk)
        if h is None or len(m) > self.max_message:
            return None
        while True:
            b = randombytes(self.b_len)
            R = self.blind(h, m, b)
            masked = self.pad(m, b) ^ self.mask(R)
            if self.balanced(masked):
                return ring.RE2OSP(R + masked)

    def decrypt(self, sk: bytes, ct: bytes) -> bytes | None:
        """Return m, or None if sk is malformed or ct is not a ciphertext for it."""
        ring = self.ring
        try:
            F, h = self.read_secret_key(sk)
        except MalformedKey:
            return None
        e = ring.OS2REP(ct)
        if e is None:
            return None
        masked = ring.multiply(self.f(F), e) % 2  # of the residues in [0, q), not centred ones
        R = (e - masked) % self.q
        M = ring.BRE2OSP(masked ^ self.mask(R))
        b, length, rest = M[: self.b_len], M[self.b_len], M[self.b_len + 1 :]
        m, padding = rest[:length], rest[length:]
        if length > self.max_message or any(padding) or not self.balanced(masked):
            return None
        return m if (self.blind(h, m, b) == R).all() else None

    def kernel(self, name: str, operands: Sequence[Sequence[int]]) -> Sequence[int] | None:
        """Return an inner routine's result as a flat list, or None for an unknown name."""
        kernel = _kernels(self).get(name)
        if kernel is None:
            return None
        return [int(x) for x in kernel(*([int(x) for x in operand] for operand in operands))]

    def pad(self, m: bytes, b: bytes) -> Array:
        return self.ring.OS2BREP((b + bytes([len(m)]) + m).ljust(self.n_len, b"\0"))

    def blind(self, h: Array, m: bytes, b: bytes) -> Array:
        """R = r h."""
        r = self.BPGM(self.ID + m + b, self.d, self.factors)
        return self.ring.multiply(self.expand(r), h)

    def mask(self, R: Array) -> Array:
        return self.ring.OS2BREP(bytes(islice(self.MGF1(self.ring.BRE2OSP(R)), self.n_len)))

    def balanced(self, masked: Array) -> bool:
        """Whether there are at least dm0 ones and dm0 zeros."""
        return self.dm0 <= int(masked.sum()) <= self.N - self.dm0

    def expand(self, factors: Factors) -> Array:
        f = [self.ring.binary(indices) for indices in factors]
        return f[0] if len(f) == 1 else self.ring.multiply(f[0], f[1]) + f[2]

    def f(self, F: Factors) -> Array:
        return self.ring.one + 2 * self.expand(F)

    def MGF1(self, Z: bytes) -> Iterator[int]:
        blocks = (hashlib.new(self.hash, Z + i.to_bytes(4, "big")).digest() for i in count())
        return chain.from_iterable(blocks)

    def IGF(self, Z: bytes) -> Iterator[int]:
        """IGF-MGF1: uniform indices below N."""
        stream, size = self.MGF1(Z), 2**self.c
        while True:
            value = int.from_bytes(islice(stream, -(-self.c // 8)), "big") % size
            if value < size - size % self.N:
                yield value % self.N

    def BPGM(self, Z: bytes, d: int, factors: int) -> Factors:
        """LBP-BPGM1 for one factor and LBP-BPGM2 for three: lists of d distinct indices."""
        indices = self.IGF(Z)
        result = []
        for _ in range(factors):
            chosen: dict[int, None] = {}  # a set that keeps its order
            while len(chosen) < d:
                chosen[next(indices)] = None
            result.append(list(chosen))
        return result

    def read_public_key(self, pk: bytes) -> Array:
        _check_length("h", pk, self.ring.element_bytes)
        h = self.ring.OS2REP(pk)
        if h is None:
            raise MalformedKey(f"h has a coefficient that is not below q = {self.q}")
        return h

    def read_secret_key(self, sk: bytes) -> tuple[Factors, Array]:
        """Return (F, h)."""
        _check_length("the secret key", sk, self.F_bytes + self.ring.element_bytes)
        F = self.read_indices("F", sk[: self.F_bytes], self.d, self.factors)
        return F, self.read_public_key(sk[self.F_bytes :])

    def read_indices(self, name: str, b: bytes, d: int, factors: int) -> Factors:
        _check_length(name, b, factors * d * self.ring.index_bytes)
        indices = self.ring.decode_indices(b)
        if max(indices) >= self.N:
            raise MalformedKey(f"{name} has an index that is not below N = {self.N}")
        lists = [indices[i * d : (i + 1) * d] for i in range(factors)]
        if any(len(set(each)) < d for each in lists):
            raise MalformedKey(f"{name} repeats an index")
        return lists


def _kernels(model: Model) -> dict[str, Callable[..., Iterable[int]]]:
    ring = model.ring

    def sparse(seed: Sequence[int]) -> Factors:
        return model.BPGM(bytes(seed), model.d, model.factors)

    def divide(a: Sequence[int], seed: Sequence[int]) -> Array:
        inverse = ring.invert(model.f(sparse(seed)))
        if inverse is None:
            raise ValueError("this seed gives an f that has no inverse")
        return ring.multiply(np.array(a), inverse)

    return {
        "sparse_mul": lambda a, seed: ring.multiply(np.array(a), model.expand(sparse(seed))),
        "dense_mul": lambda a, b: ring.multiply(np.array(a), np.array(b)),
        "divide": divide,
        "bpgm": lambda seed: chain.from_iterable(sparse(seed)),
        "mgf1": lambda Z: islice(model.MGF1(bytes(Z)), model.n_len),
    }


def _check_length(name: str, b: bytes, length: int) -> None:
    if len(b) != length:
        raise MalformedKey(f"{name} must be {length} bytes long, not {len(b)}")
