"""How often g r + y (2 f' + 1) leaves the decoding region of E8, for Gaussian g, r, f' and y.

An octet fails if <v, error> > q for a nearest wrong point (q / 2) v. For Gaussian a and b, the
form <v, a b> = a . A b has log E exp(theta a . A b) = -1/2 sum of log(1 - theta^2 s^2), over the
singular values s of A, scaled by the two standard deviations.

Pair coefficient i with i + n / 2. A coefficient of a b is then a sum of n / 2 forms in two pairs.
For coefficient t < n / 2, t + 1 of them are plain, a0 b0 - a1 b1, with singular values 1 and 1. All
others are golden, a0 b1 + a1 b0 + a1 b1, with singular values phi and 1 / phi. So A is block
Toeplitz but for a few rows, and by Szegő's theorem its singular values are those, times
|sum of v_j exp(i j omega)| for evenly spread omega.
"""

import math
from itertools import product

import numpy as np

from kembench.analyze import log2_total
from kembench.analyze.laws import Reals

from .e8 import GENERATOR
from .ring import Array
from .spectrum import GOLDEN, PHI

# Each squared singular value of a form, with the squared length of (1, 1) along its vector.
_PLAIN = [(1.0, 1.0), (1.0, 1.0)]

_FREQUENCIES = np.pi * (np.arange(48) + 0.5) / 48
# The values of theta, as fractions of the first pole. They crowd at both ends.
_FRACTIONS = 1 / (1 + np.exp(-np.linspace(-7, 7, 400)))


def neighbours() -> Array:
    """Half of the 224 vectors v; the other half are their negatives, and as likely."""
    words = np.array(list(product((0, 1), repeat=4))) @ GENERATOR % 2
    vectors = []
    for word in words[words.sum(axis=1) == 4]:
        for signs in product((1, -1), repeat=3):
            vectors.append(word.copy())
            vectors[-1][word == 1] = 1, *signs
    return np.array(vectors)


def log2_tails(v: Array, n: int, q: int, variance: float, y: float, y_mean: float) -> Reals:
    """log2 Pr[<v, error> > q] for each octet. `variance` is that of g, r and f'; `y` is y's."""
    from scipy.special import erfcx  # slow to import

    symbol = abs(np.exp(1j * np.outer(_FREQUENCIES, np.arange(8))) @ v) ** 2
    at_zero = float(v.sum()) ** 2
    g_r, y_f = variance**2, 4 * variance * y
    theta = _FRACTIONS / math.sqrt(max(g_r, y_f) * max(symbol.max(), at_zero) * PHI**2)

    def cumulant(form: list[tuple[float, float]]) -> Reals:
        total: Reals = np.zeros_like(theta)
        for square, along in form:
            gain = square * theta**2
            for scale in g_r, y_f:
                # No factor is below 2^-10, so one logarithm serves all the frequencies.
                factors = 1 - np.outer(symbol, scale * gain)
                total -= np.log(factors.prod(axis=0)) / (2 * len(symbol))
            # The mean of y is the same everywhere, so it lives at the frequency 0.
            total += 2 * variance * y_mean**2 * along * gain * at_zero / (1 - y_f * gain * at_zero)
        return total

    # The exponent is `golden`, plus `change` for each plain form. The last term is that of y * 1.
    form = cumulant(GOLDEN)
    change = cumulant(_PLAIN) - form
    golden = n // 2 * form - theta * q + y * (v @ v) * theta**2 / 2
    plains = np.append(np.arange(0, n // 2, 8) + 4.5, 0)  # the octets of the upper half have none
    saddle = (golden + np.outer(plains, change)).argmin(axis=1)
    parts = np.array([golden, change])
    bends = np.gradient(np.gradient(parts, theta, axis=1), theta, axis=1)
    exponent, curvature = (both[0, saddle] + plains * both[1, saddle] for both in (parts, bends))
    prefactor = erfcx(theta[saddle] * np.sqrt(curvature / 2)) / 2
    tails = (exponent + np.log(prefactor)) / math.log(2)
    return np.pad(tails, (0, n // 8 - len(tails)), "edge")


def log2_failure(n: int, q: int, variance: float, y: float, y_mean: float) -> float:
    """The union over octets and neighbours."""
    alike: dict[bytes, list[Array]] = {}
    for v in neighbours():  # a tail depends only on the autocorrelation of v
        alike.setdefault(np.correlate(v, v, "full").tobytes(), []).append(v)
    return 1 + log2_total(
        math.log2(len(group)) + log2_total(log2_tails(group[0], n, q, variance, y, y_mean))
        for group in alike.values()
    )
