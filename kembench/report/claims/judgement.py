"""The verdict on a claim, and the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from kembench.papers.definition import Case, Claim, Conditions, Paper
from kembench.records import Entry, Run
from kembench.report.figures import FigureValue


class ClaimVerdict(StrEnum):
    """In rising order of weight: a claim has the verdict of its weightiest case."""

    HOLDS = "holds"
    NOT_TESTED = "not tested"
    INCONCLUSIVE = "inconclusive"
    OTHER_CONDITIONS = "under other conditions"
    DOES_NOT_HOLD = "does not hold"


@dataclass(frozen=True)
class Evidence:
    """A figure, and how it was obtained."""

    found: FigureValue | None  # None for constant time, which has no number
    basis: str  # the two codes that were raced, or the method of an analysis
    runs: tuple[Run, ...] = ()  # of one machine, newest first
    entries: tuple[Entry, ...] = ()  # in the newest run


@dataclass(frozen=True)
class JudgedCase:
    case: Case
    verdict: ClaimVerdict
    evidence: Evidence | None = None
    remarks: tuple[str, ...] = ()  # full sentences
    beside: tuple[Evidence, ...] = ()  # related figures, which do not decide the verdict

    @property
    def all_evidence(self) -> list[Evidence]:
        return [self.evidence, *self.beside] if self.evidence else list(self.beside)


@dataclass(frozen=True)
class JudgedClaim:
    file: str
    number: int  # of the claim in its file
    paper: Paper
    claim: Claim
    conditions: Conditions
    machine: str | None  # None if it does not depend on one, or was tested on none
    cases: list[JudgedCase]

    @property
    def verdict(self) -> ClaimVerdict:
        verdicts = {case.verdict for case in self.cases}
        if verdicts == {ClaimVerdict.HOLDS, ClaimVerdict.NOT_TESTED}:
            return ClaimVerdict.INCONCLUSIVE
        return max(verdicts, key=list(ClaimVerdict).index)


def decide(found: FigureValue, accepted: tuple[float, float]) -> ClaimVerdict:
    """By the numbers alone. An extrapolation has no known error, so it decides nothing."""
    if found.failure and found.failure.extrapolated:
        return ClaimVerdict.INCONCLUSIVE
    least, most = accepted
    if least <= found.low and found.high <= most:
        return ClaimVerdict.HOLDS
    if found.high < least or found.low > most:
        return ClaimVerdict.DOES_NOT_HOLD
    return ClaimVerdict.INCONCLUSIVE


def over_machines(verdicts: Iterable[ClaimVerdict]) -> ClaimVerdict:
    """One verdict for a claim that several machines tested: that of the most telling test."""
    found = set(verdicts)
    if {ClaimVerdict.HOLDS, ClaimVerdict.DOES_NOT_HOLD} <= found:
        return ClaimVerdict.INCONCLUSIVE
    most_telling_first = (
        ClaimVerdict.HOLDS,
        ClaimVerdict.DOES_NOT_HOLD,
        ClaimVerdict.INCONCLUSIVE,
        ClaimVerdict.OTHER_CONDITIONS,
        ClaimVerdict.NOT_TESTED,
    )
    return min(found, key=most_telling_first.index)


def sentence(text: str) -> str:
    """For a condition that a claim file gives as a phrase."""
    return f"{text[0].upper()}{text[1:]}".rstrip(".") + "."
