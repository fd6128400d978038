"""The schemes' NTTs, each as its definition: a matrix that evaluates at roots of unity."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from .ring import Array, Ring, bit_reverse


class Ntt:
    """Slot i is the residue modulo X^d - gamma_i, where d = n / slots (FIPS 203, equation 4.12).

    With f the sum of X^j f_j(X^d) over j < d, that residue is the sum of X^j f_j(gamma_i).
    A polynomial, transformed or not, is stored in `parts` runs: run p holds the coefficients whose
    index is p modulo `parts`.
    """

    def __init__(self, ring: Ring, zeta: int, slots: int, parts: int = 1) -> None:
        q = ring.q
        if pow(zeta, slots, q) != q - 1:
            raise ValueError(f"zeta = {zeta} is no root of unity of order {2 * slots} modulo {q}")
        self.ring = ring
        self.zeta = zeta
        self.slots = slots
        self.parts = parts
        self.evaluation = _gamma_powers(q, zeta, slots)
        self.interpolation = _gamma_powers(q, pow(zeta, -1, q), slots).T * pow(slots, -1, q)
        self.gamma = self.evaluation[:, 1]

    def forward(self, f: Array) -> Array:
        """Algorithm 9, NTT."""
        return self._join(self.evaluation @ self._slots(f))

    def inverse(self, f_hat: Array) -> Array:
        """Algorithm 10, NTT^-1."""
        return self._join(self.interpolation @ self._slots(f_hat))

    def multiply(self, f_hat: Array, g_hat: Array) -> Array:
        """Algorithms 11 and 12, MultiplyNTTs and BaseCaseMultiply."""
        a, b = np.broadcast_arrays(self._slots(f_hat), self._slots(g_hat))
        d = a.shape[-1]
        c = np.zeros(a.shape, dtype=np.int64)
        for i, j in product(range(d), repeat=2):
            c[..., (i + j) % d] += a[..., i] * b[..., j] * (self.gamma if i + j >= d else 1)
        return self._join(c)

    def natural(self, f: Array) -> Array:
        """From the stored order to that of rising powers."""
        return f.reshape(*f.shape[:-1], self.parts, -1).swapaxes(-1, -2).reshape(f.shape)

    def stored(self, f: Array) -> Array:
        return f.reshape(*f.shape[:-1], -1, self.parts).swapaxes(-1, -2).reshape(f.shape)

    def _slots(self, f: Array) -> Array:
        # With q < 2^14 and reduced inputs, no sum of products above reaches 2^51.
        return self.natural(f).reshape(*f.shape[:-1], self.slots, -1) % self.ring.q

    def _join(self, slots: Array) -> Array:
        return self.stored(slots.reshape(*slots.shape[:-2], self.ring.n)) % self.ring.q


@cache
def _gamma_powers(q: int, zeta: int, slots: int) -> Array:
    """Entry (i, j) is gamma_i^j, where gamma_i = zeta^(2 BitRev(i) + 1)."""
    powers = np.array([pow(zeta, e, q) for e in range(2 * slots)], dtype=np.int64)
    bit_rev = np.array([bit_reverse(slots.bit_length() - 1, i) for i in range(slots)])
    return powers[np.outer(2 * bit_rev + 1, np.arange(slots)) % (2 * slots)]


NTTS: dict[str, Callable[[Ring, int], Ntt]] = {
    "full": lambda ring, zeta: Ntt(ring, zeta, slots=ring.n),
    "pairs": lambda ring, zeta: Ntt(ring, zeta, slots=ring.n // 2),
    # H-NTT with alpha = beta = 1, whose two parts are the even and the odd powers.
    "hybrid": lambda ring, zeta: Ntt(ring, zeta, slots=ring.n // 4, parts=2),
}
