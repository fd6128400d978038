"""Products of polynomials, and the residues of Z_q[x]/(x^n - x^(n/2) + 1) modulo x^k - omega."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]

# The public keys of the authors' code are in Montgomery form, and so are ours.
MONTGOMERY = 2**16


def multiply(a: Array, b: Array, ring: str = "nttru") -> Array:
    """The schoolbook product over Z."""
    low, high = np.append(np.convolve(a, b), 0).reshape(2, -1)
    if ring == "negacyclic":  # x^n = -1
        return np.asarray(low - high)
    if ring == "ntruprime":  # x^n = x + 1
        return np.asarray(low + high + np.roll(high, 1))
    # x^n = x^(n/2) - 1, and so x^(3n/2) = -1
    w0, w1 = np.split(low, 2)
    w2, w3 = np.split(high, 2)
    return np.concatenate([w0 - w2 - w3, w1 + w2])


def centre(a: Array, q: int) -> Array:
    return (a + q // 2) % q - q // 2


def _power(a: Array, exponent: int, q: int) -> Array:
    return np.array([pow(x, exponent, q) for x in a.tolist()], dtype=np.int64)


class Ntt:
    """The residues of a polynomial, one after another, each with its constant term first.

    The transform is evaluation by a matrix, not a network of butterflies. Methods take any
    representative of a coefficient, and return the one in [0, q).
    """

    def __init__(self, n: int, q: int, zeta: int, count: int) -> None:
        """`count` is the number of residues, and zeta has order 3 * count."""
        order = 3 * count
        powers = np.array([pow(zeta, e, q) for e in range(order)], dtype=np.int64)
        if pow(zeta, order, q) != 1 or len(set(powers.tolist())) != order:
            raise ValueError(f"zeta = {zeta} does not have order {order} modulo {q}")
        # The first split, then the levels of radix 2, then those of radix 3.
        exponents = [order // 6, 5 * order // 6]
        for radix in (2, 3):
            while count % (radix * len(exponents)) == 0:
                exponents = [(e + j * order) // radix for e in exponents for j in range(radix)]
        if len(exponents) != count or n % count:
            raise ValueError(f"n = {n} cannot be split into {count} residues")
        self.n, self.q, self.k = n, q, n // count
        self.roots: Array = powers[exponents]

        # Doubles are exact here, and much faster: a sum of products is below count * q^2 < 2^53.
        evaluation = powers[np.outer(exponents, np.arange(count)) % order]
        self._evaluation = evaluation.astype(np.float64)
        self._interpolation = self._lagrange().astype(np.float64)

    def _lagrange(self) -> Array:
        """Column i is P(y) / ((y - omega_i) P'(omega_i)), for P = y^count - y^(count/2) + 1."""
        q, count = self.q, len(self.roots)
        quotient = np.ones((count, count), dtype=np.int64)
        derivative = np.ones(count, dtype=np.int64)
        for j in reversed(range(count - 1)):
            quotient[j] = (quotient[j + 1] * self.roots - (j + 1 == count // 2)) % q
            derivative = (derivative * self.roots + quotient[j]) % q
        return quotient * _power(derivative, -1, q) % q

    def _residues(self, a: Array) -> Array:
        return a.reshape(-1, self.k) % self.q

    def forward(self, a: Array) -> Array:
        return (self._evaluation @ self._residues(a)).astype(np.int64).ravel() % self.q

    def inverse(self, a_hat: Array) -> Array:
        return (self._interpolation @ self._residues(a_hat)).astype(np.int64).ravel() % self.q

    def _matrices(self, a_hat: Array) -> Array:
        """For each residue a, the matrix of multiplication by it: column j is a * x^j."""
        shift = np.subtract.outer(np.arange(self.k), np.arange(self.k))
        wrap = np.where(shift < 0, self.roots[:, None, None], 1)
        return self._residues(a_hat)[:, shift] * wrap % self.q

    def multiply(self, a_hat: Array, b_hat: Array) -> Array:
        return (self._matrices(a_hat) @ self._residues(b_hat)[..., None]).ravel() % self.q

    def invert(self, a_hat: Array) -> Array | None:
        """Cramer's rule, by the Faddeev-LeVerrier recurrence. None if a residue has no inverse."""
        q, k = self.q, self.k
        matrices, identity = self._matrices(a_hat), np.eye(k, dtype=np.int64)
        product = np.zeros_like(matrices)
        coefficient = np.ones(len(matrices), dtype=np.int64)
        for step in range(1, k + 1):
            adjugate = (product + coefficient[:, None, None] * identity) % q
            product = matrices @ adjugate % q
            coefficient = -np.trace(product, axis1=1, axis2=2) * pow(step, -1, q) % q
        if not coefficient.all():
            return None
        inverses: Array = -adjugate[:, :, 0] * _power(coefficient, -1, q)[:, None]
        return inverses.ravel() % q

    def product(self, a: Array, b: Array) -> Array:
        """Of two polynomials, as is the quotient."""
        return self.inverse(self.multiply(self.forward(a), self.forward(b)))

    def quotient(self, g: Array, f: Array) -> Array | None:
        inverse = self.invert(self.forward(f))
        return None if inverse is None else self.inverse(self.multiply(self.forward(g), inverse))

    def key_values(self, h: Array) -> Array:
        """What a public key holds for h, unless it is compressed."""
        return self.forward(h) * MONTGOMERY % self.q

    def key_product(self, values: Array, r: Array) -> Array:
        """h r, given those values."""
        return self.inverse(self.multiply(values * pow(MONTGOMERY, -1, self.q), self.forward(r)))
