"""Arithmetic and packing in R = Z[x]/(x^n - 1) and S = Z[x]/(Phi), Phi = 1 + x + ... + x^(n-1).

A polynomial is an array of n integers. Algorithm numbers are those of Hülsing, Rijneveld, Schanck
and Schwabe, "High-speed key encapsulation from NTRU".
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]


def centred(a: Array, modulus: int) -> Array:
    """Representatives in [-modulus/2, modulus/2)."""
    return (a + modulus // 2) % modulus - modulus // 2


def mod_phi(a: Array, modulus: int) -> Array:
    """The representative whose last coefficient is 0."""
    return (a - int(a[-1])) % modulus


def multiply(a: Array, b: Array, modulus: int) -> Array:
    """The product in R/modulus. Doubles are fast, and exact while n * modulus^2 < 2^53."""
    n = len(a)
    product = np.convolve((a % modulus).astype(float), (b % modulus).astype(float))
    product[: n - 1] += product[n:]
    return product[:n].astype(np.int64) % modulus


def times_x_minus_1(a: Array) -> Array:
    return np.roll(a, 1) - a


def lift(m: Array) -> Array:
    """(x - 1) t over the integers, for the ternary t = m / (x - 1) in S/3 (Algorithm 8)."""
    # Adding s Phi makes m(1) = 0 mod 3, so that x - 1 divides exactly. Mod 3, 1/n = n.
    s = -int(m.sum()) * len(m)
    return times_x_minus_1(centred(-np.cumsum(m + s), 3))


def frobenius(a: Array, p: int, k: int) -> Array:
    """a^(p^k) in R/p, which is a(x^(p^k))."""
    n = len(a)
    return a[np.arange(n) * pow(p, -k, n) % n]


def invert(a: Array, p: int) -> Array:
    """1/a in the field S/p, for p = 2 or 3; 0 gives 0.

    The product of a's other n - 2 conjugates is its norm over a, and that norm is 1 or -1.
    """
    product, count = a % p, 1  # of the first `count` conjugates, a included
    for bit in f"{len(a) - 2:b}"[1:]:
        product, count = multiply(product, frobenius(product, p, count), p), 2 * count
        if bit == "1":
            product, count = multiply(product, frobenius(a, p, count), p), count + 1
    others = frobenius(product, p, 1)
    norm = int(mod_phi(multiply(a, others, p), p)[0])
    return mod_phi(norm * others, p)


def invert_mod_q(a: Array, q: int) -> Array:
    """1/a in S/q for q a power of 2, by Newton's iteration; 0 if a is 0 in S/2."""
    b, precision = invert(a, 2), 2
    while precision < q:
        b, precision = 2 * b - multiply(b, multiply(a, b, q), q), precision**2
    return mod_phi(b, q)


def almost_inverse(a: Array) -> Array:
    """1/a in S/3, as the representative in R/3 that the 2017 software stores; 0 gives 0.

    This is Algorithm 10 started from k = 0 and Phi, and stopped once it is done.
    """
    n = len(a)
    # A row holds u and b, or v and c.
    ub, vc = np.zeros((2, 2, n), dtype=np.int64)
    ub[0], ub[1, 0], vc[0] = a % 3, 1, 1
    du, dv, k = n - 1, n - 1, 0
    down, up = (np.arange(n) + 1) % n, np.arange(n) - 1
    residue = np.arange(7) % 3
    while du > 0:
        if s := -int(ub[0, 0] * vc[0, 0]) % 3:
            if du < dv:
                ub, du, vc, dv = vc, dv, ub, du
            ub = residue[ub + s * vc]
        ub[0], vc[1] = ub[0][down], vc[1][up]
        du, k = du - 1, k + 1
    b: Array = np.roll(ub[1], -k)
    return int(ub[0, 0]) * b % 3


def pack_bits(a: Array, width: int) -> bytes:
    """The low `width` bits of each value as one little-endian bit string, padded with zeros."""
    bits = a[:, None] >> np.arange(width) & 1
    return np.packbits(bits.astype(np.uint8), bitorder="little").tobytes()


def unpack_bits(b: bytes, width: int, count: int) -> Array:
    """The first `count` values; any bits after them are ignored."""
    bits = np.unpackbits(np.frombuffer(b, dtype=np.uint8), bitorder="little")
    return bits[: width * count].reshape(count, width).astype(np.int64) @ (1 << np.arange(width))


def pack_trits(a: Array) -> bytes:
    """Residues mod 3, five to a byte, lowest digit first."""
    digits = np.pad(a % 3, (0, -len(a) % 5)).reshape(-1, 5)
    return bytes((digits @ 3 ** np.arange(5)).tolist())


def unpack_trits(b: bytes, count: int) -> Array:
    """The first `count` digits, in {-1, 0, 1}. A byte counts mod 243."""
    digits = np.frombuffer(b, dtype=np.uint8).astype(np.int64)[:, None] // 3 ** np.arange(5)
    return centred(digits.ravel()[:count], 3)
