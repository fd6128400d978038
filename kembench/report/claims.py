"""A paper's claims, each with a verdict computed from stored runs and from `analyze`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from kembench.papers.definition import Case, Claim, Conditions, Statistic, Transform
from kembench.papers.library import NamedDefinition
from kembench.papers.racing import Timer, added_flags, case_timers
from kembench.papers.subjects import scheme_of
from kembench.report import fairness
from kembench.report.archive import Heat, Machine
from kembench.report.figures import Figures, Found, number_text
from kembench.results import STAGES, Entry
from kembench.verdict import Status


class Outcome(StrEnum):
    """In rising order of weight: a claim has the outcome of its weightiest case."""

    HOLDS = "holds"
    NOT_TESTED = "not tested"
    INCONCLUSIVE = "inconclusive"
    OTHER_CONDITIONS = "under other conditions"
    DOES_NOT_HOLD = "does not hold"


@dataclass(frozen=True)
class Test:
    case: Case
    outcome: Outcome
    found: Found | None = None
    remarks: tuple[str, ...] = ()
    heat: Heat | None = None


@dataclass(frozen=True)
class Judged:
    sheet: str
    paper: str
    claim: Claim
    machine: str | None  # None if it does not depend on one, or was tested on none
    tests: list[Test]

    @property
    def outcome(self) -> Outcome:
        outcomes = {test.outcome for test in self.tests}
        if outcomes == {Outcome.HOLDS, Outcome.NOT_TESTED}:
            return Outcome.INCONCLUSIVE
        return max(outcomes, key=list(Outcome).index)


def decide(found: Found, accepted: tuple[float, float]) -> Outcome:
    least, most = accepted
    if least <= found.low and found.high <= most:
        return Outcome.HOLDS
    if found.high < least or found.low > most:
        extrapolated = found.failure is not None and found.failure.extrapolated
        return Outcome.INCONCLUSIVE if extrapolated else Outcome.DOES_NOT_HOLD
    return Outcome.INCONCLUSIVE


def _differences(entry: Entry, hashes: str | None, transform: Transform | None) -> Iterator[str]:
    if hashes and not f"{entry.symmetric},".lower().startswith(f"{hashes.lower()},"):
        yield f"{entry.id} uses {entry.symmetric or 'unknown hashes'}, the paper {hashes}"
    for key, wanted in transform or ():
        if wanted is not None and (own := getattr(entry.claims, key)) != wanted:
            ours, theirs = (fairness.claim_word(value).lower() for value in (own, wanted))
            yield f"{entry.id} has {key.replace('_', ' ')}: {ours}, the paper {theirs}"


class Referee:
    def __init__(self, figures: Figures) -> None:
        self._figures = figures

    def judge(self, sheet: NamedDefinition) -> Iterator[Judged]:
        definition = sheet.definition
        paper = definition.paper.name if definition.paper else sheet.name
        for claim in definition.claims:
            conditions = definition.conditions_of(claim)
            usual = definition.paper.statistic if definition.paper else "median"
            statistic = conditions.statistic or usual

            def on(
                machine: Machine | None,
                claim: Claim = claim,
                c: Conditions = conditions,
                s: Statistic = statistic,
            ) -> Judged:
                tests = [self._test(case, c, s, machine) for case in claim.all_cases]
                raced = machine and any(test.heat for test in tests)
                return Judged(
                    sheet.name, paper, claim, machine[0] if machine and raced else None, tests
                )

            timed = any(case.timed for case in claim.all_cases)
            raced = [
                judged
                for judged in map(on, self._figures.archive.heats if timed else ())
                if judged.machine
            ]
            yield from raced or [on(None)]

    def _test(
        self, case: Case, conditions: Conditions, statistic: Statistic, machine: Machine | None
    ) -> Test:
        if case.timed:
            return self._speed(case, conditions, statistic, machine)
        if case.figure == "constant_time":
            return self._constant_time(case)
        scheme = scheme_of(case.subject or "")
        if case.baseline:
            names = case.name, case.name
            found = self._figures.between(case, scheme, scheme_of(case.baseline), names)
        else:
            found = self._figures.of_scheme(case, scheme, case.name)
        if found is None:
            return Test(case, Outcome.NOT_TESTED, remarks=("no figure for these schemes",))
        remarks: tuple[str, ...] = ()
        if failure := found.failure:
            remarks = (f"extrapolated {failure.kind}" if failure.extrapolated else failure.kind,)
        if conditions.unmet:
            return Test(case, Outcome.OTHER_CONDITIONS, found, (*remarks, *conditions.unmet))
        return Test(case, decide(found, case.accepted), found, remarks)

    def _constant_time(self, case: Case) -> Test:
        """By the newest run that reached a verdict: valgrind cannot run every build."""
        archive = self._figures.archive
        for run in archive.native_runs:
            for place, entry in enumerate(run.entries):
                if entry.id == case.subject and "ct" in entry.verdicts:
                    status = archive.with_checks(run).entries[place].stage_status("ct")
                    if status is not Status.NOT_CHECKED:
                        outcome = Outcome.HOLDS if status is Status.PASS else Outcome.DOES_NOT_HOLD
                        return Test(case, outcome, None, (f"ct of the code here: {status.value}",))
        return Test(case, Outcome.NOT_TESTED, remarks=("no verdict of ct",))

    def _heat(
        self, machine: Machine | None, timers: Sequence[Timer | None], flags: tuple[str, ...]
    ) -> Heat | None:
        pair = [timer for timer in timers if timer]
        heat = machine and self._figures.archive.fullest(machine, pair, flags, strict=False)
        return heat if heat and heat.count(pair) == len(timers) else None

    def _speed(
        self, case: Case, conditions: Conditions, statistic: Statistic, machine: Machine | None
    ) -> Test:
        own, baseline, stand_in = case_timers(case, self._figures.subjects)
        flags, other = added_flags(conditions.cflags), baseline or stand_in
        if own is None or other is None:
            lacking = case.baseline if own else case.subject
            return Test(case, Outcome.NOT_TESTED, remarks=(f"no code for {lacking}",))
        heat = self._heat(machine, (own, other), flags)
        if heat is None or case.compare is None:
            return Test(case, Outcome.NOT_TESTED, remarks=("the two were not raced together",))
        ours, theirs = (heat.run.entries[heat.places[timer.plugin]] for timer in (own, other))
        if failed := [entry.id for entry in (ours, theirs) if entry.failed]:
            return Test(case, Outcome.NOT_TESTED, None, (f"{failed[0]} failed a check",), heat)

        found = self._figures.ratio(heat, own, other, statistic).compared(case.compare)
        differences = [
            *conditions.unmet,
            *([f"{other.plugin} stands in for {case.baseline}"] if baseline is None else []),
            *_differences(ours, conditions.hashes, conditions.transform),
            *_differences(
                theirs,
                conditions.baseline_hashes or conditions.hashes,
                conditions.baseline_transform or conditions.transform,
            ),
        ]
        if heat.flags != flags:
            built, wanted = (" ".join(each) or "-O3" for each in (heat.flags, flags))
            differences.append(f"built with {built}, the paper with {wanted}")
        test = Test(case, decide(found, case.accepted), found, (), heat)
        if differences:
            test = replace(test, outcome=Outcome.OTHER_CONDITIONS, remarks=tuple(differences))
        unchecked = [
            f"{stage} of {entry.id}"
            for entry in {ours.id: ours, theirs.id: theirs}.values()
            for stage in STAGES
            if entry.stage_status(stage) is Status.NOT_CHECKED
        ]
        if unchecked:
            test = replace(test, remarks=(*test.remarks, f"not checked: {', '.join(unchecked)}"))
        return test


def what(case: Case) -> str:
    figure = case.name or str(case.figure).replace("_", " ")
    details = (case.problem and case.problem.upper(), case.attack, case.case)
    own = case.baseline_name and case.baseline == case.subject
    theirs = " ".join(filter(None, (None if own else case.baseline, case.baseline_name)))
    over = f", {case.compare} against {theirs}" if case.baseline else ""
    return f"{case.subject}: {' '.join(filter(None, (figure, *details)))}{over}"


def claimed(case: Case) -> str:
    if case.figure == "constant_time":
        return "no leak"
    if case.claimed == -math.inf:
        return "never"
    least, most = case.accepted
    relation = "at least " if most == math.inf else "at most " if least == -math.inf else ""
    percent = "%" * (case.compare in ("saving", "excess"))
    slack = max(abs(end - case.claimed) for end in (least, most) if math.isfinite(end))
    return f"{relation}{case.claimed:,.10g}{percent}" + f" (within {slack:.3g})" * bool(slack)


def found_text(test: Test) -> str:
    if (found := test.found) is None:
        return ""
    value, low, high = (number_text(v, test.case) for v in (found.value, found.low, found.high))
    return f"{value} ({low} to {high})" if test.case.timed else value
