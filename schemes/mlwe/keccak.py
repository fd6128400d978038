"""Keccak-f[1600] as FIPS 202 states it, because hashlib does not expose the permutation."""

import struct
from itertools import product

W = 64
ROUNDS = 24
POSITIONS = [(x, y) for y, x in product(range(5), repeat=2)]  # in the order of the state's bytes

State = dict[tuple[int, int], int]


def rotate(lane: int, offset: int) -> int:
    offset %= W
    return (lane << offset | lane >> (W - offset)) % (1 << W)


def theta(a: State) -> State:
    """Algorithm 1."""
    c = [a[x, 0] ^ a[x, 1] ^ a[x, 2] ^ a[x, 3] ^ a[x, 4] for x in range(5)]
    d = [c[(x - 1) % 5] ^ rotate(c[(x + 1) % 5], 1) for x in range(5)]
    return {(x, y): a[x, y] ^ d[x] for x, y in POSITIONS}


def rho(a: State) -> State:
    """Algorithm 2."""
    rotated = {(0, 0): a[0, 0]}
    x, y = 1, 0
    for t in range(24):
        rotated[x, y] = rotate(a[x, y], (t + 1) * (t + 2) // 2)
        x, y = y, (2 * x + 3 * y) % 5
    return rotated


def pi(a: State) -> State:
    """Algorithm 3."""
    return {(x, y): a[(x + 3 * y) % 5, x] for x, y in POSITIONS}


def chi(a: State) -> State:
    """Algorithm 4."""
    return {(x, y): a[x, y] ^ (~a[(x + 1) % 5, y] & a[(x + 2) % 5, y]) for x, y in POSITIONS}


def rc(t: int) -> int:
    """Algorithm 5, with R[i] as bit i of r."""
    r = 1
    for _ in range(t % 255):
        r <<= 1
        if r >> 8:
            r ^= 1 << 8 | 1 << 6 | 1 << 5 | 1 << 4 | 1
    return r & 1


RC = [sum(rc(j + 7 * i) << (2**j - 1) for j in range(7)) for i in range(ROUNDS)]


def iota(a: State, i: int) -> State:
    """Algorithm 6."""
    return a | {(0, 0): a[0, 0] ^ RC[i]}


def keccak_f(state: bytes) -> bytes:
    """Algorithm 7, on a state of 200 bytes."""
    a = dict(zip(POSITIONS, struct.unpack("<25Q", state), strict=True))
    for i in range(ROUNDS):
        a = iota(chi(pi(rho(theta(a)))), i)
    return struct.pack("<25Q", *(a[position] for position in POSITIONS))
