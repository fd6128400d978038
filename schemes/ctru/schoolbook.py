"""Arithmetic without an NTT, in any of the three rings, modulo a prime or a power of two."""

import numpy as np

from .ring import Array, multiply
from .variants import is_power_of_two, is_prime


class Schoolbook:
    """It has the methods by which the encryption schemes use an `Ntt`."""

    def __init__(self, ring: str, n: int, q: int) -> None:
        if not (is_prime(q) or is_power_of_two(q)):
            raise ValueError(f"q = {q}, but it must be a prime or a power of two")
        self.ring, self.n, self.q = ring, n, q

    def product(self, a: Array, b: Array) -> Array:
        return multiply(a, b, self.ring) % self.q

    def quotient(self, g: Array, f: Array) -> Array | None:
        """None if f has no inverse. Modulo a power of two, f must be 1 modulo 2."""
        if self.q % 2 == 0:
            return self._quotient_bit_by_bit(g, f)
        inverse = self._euclid(f)
        return None if inverse is None else self.product(g, inverse)

    def key_values(self, h: Array) -> Array:
        return h % self.q

    def key_product(self, values: Array, r: Array) -> Array:
        return self.product(values, r)

    def _quotient_bit_by_bit(self, g: Array, f: Array) -> Array:
        """As f is 1 modulo 2, the lowest bits that g - h f still has are the next bits of h."""
        h = np.zeros(self.n, dtype=np.int64)
        for bit in range(self.q.bit_length() - 1):
            h += (g - self.product(h, f)) & 1 << bit
        return h

    def _modulus(self) -> Array:
        unit = np.eye(1, self.n, self.n - 1, dtype=np.int64)[0]
        x_to_the_n = multiply(unit, np.roll(unit, 2), self.ring)
        return np.append(-x_to_the_n, 1)

    def _euclid(self, f: Array) -> Array | None:
        """Each pair (a, u) has a = u f in the ring. The degree of a falls until it is a scalar."""
        q, n = self.q, self.n
        high = np.array([self._modulus(), np.zeros(n + 1, dtype=np.int64)]) % q
        low = np.array([np.append(f, 0), np.eye(1, n + 1, dtype=np.int64)[0]]) % q
        high_degree = n
        while low[0].any():
            degree = int(low[0].nonzero()[0][-1])
            scale = pow(int(low[0, degree]), -1, q)
            if degree == 0:
                return np.asarray(low[1, :n] * scale % q)
            for shift in reversed(range(high_degree - degree + 1)):
                factor = int(high[0, degree + shift]) * scale % q
                high[:, shift:] -= factor * low[:, : n + 1 - shift]
            high, low, high_degree = low, high % q, degree
        return None
