"""What an analysis finds."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, field_validator

from kembench.catalog.manifest import Sizes

Method = Literal["paper", "careful"]
Kind = Literal["exact", "bound", "estimate"]
Problem = Literal["NTRU", "LWE", "LWR"]
Attack = Literal["primal", "dual"]
EstimateName = Literal[
    "gates",
    "usvp",
    "bdd",
    "dual_hybrid",
    "hybrid_sieve",
    "hybrid_quantum_sieve",
    "hybrid_enumeration",
    "hybrid_quantum_enumeration",
]

ESTIMATES: tuple[EstimateName, ...] = get_args(EstimateName)
METHOD_NAMES: dict[Method, str] = {"paper": "paper's method", "careful": "careful method"}


class Figure(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Failure(Figure):
    """The probability that an honest ciphertext decrypts wrongly, averaged over keys."""

    method: Method
    log2: float | None  # None: it never fails
    kind: Kind  # within the assumptions
    assumptions: str
    extrapolated: bool = False  # an approximation that can be checked only at far higher rates
    case: str = ""  # empty for a method's main figure; else what differs, as "all-ones message"
    slack: float | None = None  # of a bound: the most bits by which it can be too high, if known

    @field_validator("log2", mode="before")
    @classmethod
    def _a_probability(cls, log2: object) -> object:
        """A union bound may exceed 1, and JSON has no infinity."""
        if isinstance(log2, int | float) and log2 > 0:
            return 0.0
        return None if log2 == -math.inf else log2


class Security(Figure):
    """The core-SVP cost of one attack on one problem, in bits."""

    problem: Problem
    attack: Attack
    target: str = ""  # what is attacked: "key" or "ciphertext"
    classical: int
    quantum: int
    block_size: int
    estimator: str
    method: Method = "careful"  # "paper" marks a second figure, for the paper's view of a problem
    assumptions: str = ""
    overstretched: bool = False  # another attack is cheaper, so these figures are upper bounds


class Cost(Figure):
    """What an attack costs in one model, and the choices with which it costs least."""

    bits: float | None = None  # None: the estimate does not apply, and `remark` says why
    memory: float | None = None  # log2 of its bits
    dimension: int | None = None  # of the lattice
    block_size: int | None = None
    sieve_dimension: int | None = None
    svp_calls: int | None = None
    guessed: int | None = None  # coefficients of the secret
    remark: str = ""
    may_be_weaker: bool = False  # there are no bits, although the problem may well be easy


class Estimate(Cost):
    """One of the estimates of `--security full`, for one problem."""

    name: EstimateName
    problem: Problem
    target: str
    method: Method


def cheapest_estimate(estimates: Iterable[Estimate]) -> Estimate | None:
    """None if none applies, or if a problem without a figure may be the weakest."""
    estimates = list(estimates)
    if any(each.may_be_weaker for each in estimates):
        return None
    known = (each for each in estimates if each.bits is not None)
    return min(known, key=lambda each: each.bits or 0, default=None)


class Analysis(Figure):
    scheme: str
    parameters: dict[str, bool | int | str]
    overrides: dict[str, bool | int | str] = {}
    sizes: Sizes
    failures: list[Failure] = []  # both are empty if the family has no analysis.py
    security: list[Security] = []
    estimates: list[Estimate] = []  # only if they were asked for

    def failure(self, method: Method = "careful", case: str = "") -> Failure | None:
        return next((f for f in self.failures if (f.method, f.case) == (method, case)), None)

    @property
    def best_failure(self) -> Failure | None:
        return self.failure("careful") or self.failure("paper")

    def cost(self, problem: Problem, attack: Attack, method: Method = "careful") -> Security | None:
        """The cheapest target. Where the paper sees the problem as we do, the methods agree."""
        found = [s for s in self.security if (s.problem, s.attack) == (problem, attack)]
        return _cheapest(found, method) or _cheapest(found, "careful")


def _cheapest(figures: Sequence[Security], method: Method) -> Security | None:
    chosen = (figure for figure in figures if figure.method == method)
    return min(chosen, key=lambda figure: (figure.classical, figure.block_size), default=None)
