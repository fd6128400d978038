"""What an analysis finds."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from kembench.discover.manifest import Sizes

Method = Literal["paper", "careful"]
Kind = Literal["exact", "bound", "estimate"]
Problem = Literal["NTRU", "LWE", "LWR"]
Attack = Literal["primal", "dual"]


class Figure(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Failure(Figure):
    """The probability that an honest ciphertext decrypts wrongly, averaged over keys."""

    method: Method
    log2: float | None  # None: it never fails
    kind: Kind  # within the assumptions
    assumptions: str
    extrapolated: bool = False  # an approximation that can be checked only at far higher rates
    case: str = ""  # empty for a method's main figure; otherwise what differs, as "all-ones message"


class Security(Figure):
    """The core-SVP cost of one attack on one problem, in bits."""

    problem: Problem
    attack: Attack
    classical: int
    quantum: int
    block_size: int
    estimator: str
    method: Method = "careful"  # "paper" marks a second figure, for the paper's view of a problem
    assumptions: str = ""


class Analysis(Figure):
    scheme: str
    parameters: dict[str, bool | int | str]
    overrides: dict[str, bool | int | str] = {}
    sizes: Sizes
    failures: Sequence[Failure] = ()  # both are empty if the family has no analysis.py
    security: Sequence[Security] = ()

    def failure(self, method: Method = "careful", case: str = "") -> Failure | None:
        return next((f for f in self.failures if (f.method, f.case) == (method, case)), None)

    @property
    def best_failure(self) -> Failure | None:
        return self.failure("careful") or self.failure("paper")

    def cost(self, problem: Problem, attack: Attack, method: Method = "careful") -> Security | None:
        """Where the paper sees the problem as we do, both methods give the same figure."""
        found = {s.method: s for s in self.security if (s.problem, s.attack) == (problem, attack)}
        return found.get(method) or found.get("careful")

    @property
    def weakest(self) -> Security | None:
        careful = (figure for figure in self.security if figure.method == "careful")
        return min(careful, key=lambda figure: figure.block_size, default=None)
