"""A paper's claims, each with a verdict computed from stored runs and from `analyze`."""

from collections.abc import Iterator
from dataclasses import replace

from kembench.analyze.figures import METHOD_NAMES
from kembench.papers.definition import COSTS, Case, Conditions, Paper
from kembench.papers.library import NamedDefinition
from kembench.papers.subjects import scheme_of
from kembench.records.verdict import Status
from kembench.report.archive import MachineKey
from kembench.report.claims.judgement import (
    ClaimVerdict,
    Evidence,
    JudgedCase,
    JudgedClaim,
    decide,
    sentence,
)
from kembench.report.claims.speed_claims import SpeedCase
from kembench.report.figures import Figures, FigureValue


def judge(file: NamedDefinition, figures: Figures) -> Iterator[JudgedClaim]:
    """A claim about speed is judged once for each machine that raced it."""
    definition = file.definition
    paper = definition.paper or Paper(name=file.name)
    for number, claim in enumerate(definition.claims):
        conditions = definition.conditions_of(claim)
        timed = any(case.timed for case in claim.all_cases)
        raced = False
        for machine in figures.archive.race_groups if timed else ():
            cases = [_judge_case(figures, case, conditions, machine) for case in claim.all_cases]
            if any(judged.case.timed and judged.evidence for judged in cases):
                raced = True
                yield JudgedClaim(file.name, number, paper, claim, conditions, machine[0], cases)
        if not raced:
            newest = next(iter(figures.archive.race_groups), None)
            cases = [_judge_case(figures, case, conditions, newest) for case in claim.all_cases]
            yield JudgedClaim(file.name, number, paper, claim, conditions, None, cases)


def _judge_case(
    figures: Figures, case: Case, conditions: Conditions, machine: MachineKey | None
) -> JudgedCase:
    if case.timed:
        return SpeedCase(figures, case, conditions, machine).judge()
    if case.figure == "constant_time":
        judged = _constant_time(figures, case, conditions.code)
    else:
        judged = _computed(figures, case)
    if conditions.unmet and judged.evidence:
        remarks = (*judged.remarks, *map(sentence, conditions.unmet))
        return replace(judged, verdict=ClaimVerdict.OTHER_CONDITIONS, remarks=remarks)
    return judged


def _computed(figures: Figures, case: Case) -> JudgedCase:
    """A size, a count, a failure rate or a security level."""
    scheme = scheme_of(case.subject or "")
    if case.baseline:
        found = figures.between(case, scheme, scheme_of(case.baseline), (case.name, case.name))
    else:
        found = figures.of_scheme(case, scheme, case.name)
    if found is None:
        remark = "There is no such figure for these schemes."
        return JudgedCase(case, ClaimVerdict.NOT_TESTED, remarks=(remark,))
    verdict = decide(found, case.accepted)
    if case.figure not in ("failure", *COSTS):
        return JudgedCase(case, verdict, Evidence(found, ""))

    other_case = case.model_copy(
        update={"method": "paper" if case.method != "paper" else "careful"}
    )
    other = figures.of_scheme(other_case, scheme, case.name)
    beside: tuple[Evidence, ...] = ()
    if other and other.value != found.value:
        beside = (Evidence(other, METHOD_NAMES[other_case.method]),)
    basis = METHOD_NAMES[case.method] if beside or found.failure else "core-SVP"
    return JudgedCase(case, verdict, Evidence(found, basis), _kind_of(found), beside)


def _kind_of(found: FigureValue) -> tuple[str, ...]:
    failure = found.failure
    if failure is None or failure.kind == "exact":
        return ()
    if failure.extrapolated:
        return ("This figure is extrapolated, so it can neither confirm nor refute the claim.",)
    if failure.kind == "estimate":
        return ("This figure is an estimate.",)
    if failure.method == "paper":
        return (
            "The paper's figure and ours are both upper bounds, by the paper's method. The verdict "
            "is about the value of that bound; the true rate may be lower than either.",
        )
    return (
        "The figure is an upper bound, and the true rate lies in the range shown. Only the upper "
        "end can confirm the claim, and only the lower end can refute it.",
    )


def _constant_time(figures: Figures, case: Case, code: str | None) -> JudgedCase:
    assert case.subject
    checked = list(_constant_time_checks(figures))
    named = None
    for each in checked:
        if code and figures.subjects.identity(each.entries[0]).is_code(code, case.subject):
            named = each
            break
    evidence = named or next((each for each in checked if each.entries[0].id == case.subject), None)
    if not evidence:
        remark = "No run has checked this code for constant time."
        return JudgedCase(case, ClaimVerdict.NOT_TESTED, remarks=(remark,))

    status = evidence.entries[0].stage_status("ct")
    remarks = [f"The constant-time check of the code here gave: {status.value}."]
    if code and not named:
        remarks.append(f"The code that the claim names, {code}, was not checked.")
        verdict = ClaimVerdict.OTHER_CONDITIONS
    elif status is Status.PASS:
        verdict = ClaimVerdict.HOLDS
    elif status in (Status.FAIL, Status.EXPECTED):
        verdict = ClaimVerdict.DOES_NOT_HOLD
    else:  # only some checks ran, or somebody has waived what they found
        verdict = ClaimVerdict.INCONCLUSIVE
    return JudgedCase(case, verdict, evidence, tuple(remarks))


def _constant_time_checks(figures: Figures) -> Iterator[Evidence]:
    """Newest first, without those that reached no verdict: valgrind cannot run every build."""
    archive = figures.archive
    for run in archive.native_runs:
        for stored, entry in zip(run.entries, archive.with_checks(run).entries, strict=True):
            if "ct" in stored.verdicts and entry.stage_status("ct") is not Status.NOT_CHECKED:
                basis = figures.subjects.identity(entry).short_name
                yield Evidence(None, basis, (run,), (entry,))
