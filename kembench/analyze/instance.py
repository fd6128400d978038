"""A lattice problem, as every estimate of security takes it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from kembench.analyze.figures import Method, Problem
from kembench.analyze.laws import Law

TERNARY_VARIANCE = 2 / 3  # of the uniform law on -1, 0 and 1


@dataclass(frozen=True)
class Instance:
    """`samples` noisy equations modulo q in n unknowns.

    Lattice reduction needs only the variances. Attacks that guess coefficients need their laws.
    """

    problem: Problem
    target: str
    n: int
    samples: int
    q: int
    secret_variance: float
    error_variance: float
    assumptions: str = ""
    method: Method = "careful"
    secret: Law | None = None
    error: Law | None = None
    guess_zeros: bool = False  # core-SVP then lets the primal attack bet on zeros of `secret`

    @classmethod
    def of(
        cls,
        problem: Problem,
        target: str,
        n: int,
        samples: int,
        q: int,
        secret: Law | float,
        error: Law | float,
        assumptions: str = "",
        method: Method = "careful",
    ) -> Self:
        """The secret and the error are each the law of a coefficient, or only its variance."""
        secret_variance, secret_law = _parts(secret)
        error_variance, error_law = _parts(error)
        variances = secret_variance, error_variance
        return cls(
            problem, target, n, samples, q, *variances, assumptions, method, secret_law, error_law
        )

    @property
    def fatigue_point(self) -> float:
        """The q from which reduction finds NTRU's dense sublattice sooner than the key.

        Ducas and van Woerden, "NTRU fatigue: how stretched is overstretched?", give it for ternary
        keys. We extend it to others: multiplying f and g by c, and q by c^2, keeps the ratio of the
        sublattice's lengths to the whole lattice's.
        """
        width = math.sqrt(self.secret_variance * self.error_variance) / TERNARY_VARIANCE
        return 0.004 * math.pow(self.n, 2.484) * width

    @property
    def overstretched(self) -> bool:
        return self.problem == "NTRU" and self.q > self.fatigue_point

    def forms(self) -> list[Self]:
        """The equivalent problems, of which an attacker picks the easiest.

        With n of the equations, the secret can be written in terms of their errors, which pays if
        the errors are narrower. The old secret then serves as n errors, or the other equations do.
        """
        if self.samples < self.n or self.error_variance >= self.secret_variance * (1 - 1e-9):
            return [self]
        solved = replace(self, secret_variance=self.error_variance, secret=self.error)
        swapped = replace(
            solved, samples=self.n, error_variance=self.secret_variance, error=self.secret
        )
        if self.samples == self.n:
            return [self, swapped]
        return [self, swapped, replace(solved, samples=self.samples - self.n)]


def _parts(given: Law | float) -> tuple[float, Law | None]:
    return (given.variance, given) if isinstance(given, Law) else (given, None)
