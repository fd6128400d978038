"""The exact comparisons: answers, constant-time findings, stack and instructions."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from kembench.build import Binary
from kembench.records.evidence import Counts, TaintEvidence
from kembench.records.measurements import OPERATIONS, Footprint
from kembench.records.regression import ANSWERS, INSTRUCTIONS, LEAKS, STACK
from kembench.records.verdict import Status, Verdict, overall
from kembench.stages.kat.answers import answers_for

_STACK_SLACK = 64  # bytes, which the alignment of one frame may cost


def _stored(binary: Binary) -> set[tuple[object, ...]]:
    scheme = binary.plugin.scheme
    return {
        (answers.method, *answers.drbg_seeds, *digest)
        for answers in answers_for(scheme)
        if not answers.explains
        for digest in answers.digests[scheme.name].items()
    }


def has_new_answers(base: Binary, head: Binary) -> bool:
    return bool(_stored(head) - _stored(base))


def answers(known: Sequence[Verdict], difference: str | None, *, new_answers: bool) -> Verdict:
    """`known` is the head against its stored answers, `difference` the head against the base."""

    def verdict(status: Status, summary: str) -> Verdict:
        return Verdict(name=ANSWERS, status=status, summary=summary)

    for bad in (Status.FAIL, Status.NOT_CHECKED):
        if first := next((each for each in known if each.status is bad), None):
            return verdict(bad, f"{first.name}: {first.summary}")
    if difference is None:
        return verdict(Status.PASS, "the same bytes as the base")
    if known and new_answers:
        return verdict(Status.PASS, "changed, and the new answers are stored with it")
    return verdict(Status.FAIL, f"changed, and no new answer is stored: {difference}")


def findings(verdicts: Sequence[Verdict]) -> Counter[str]:
    """Of the taint check, without their lines, which move."""
    found: Counter[str] = Counter()
    for verdict in verdicts:
        if isinstance(verdict.evidence, TaintEvidence):
            for each in verdict.evidence.findings:
                function = re.sub(r"[ +]0x[0-9a-f]+$", "", each.function)
                found[f"{each.kind} in {function}"] += 1
    return found


def leaks(head: Sequence[Verdict], base: Sequence[Verdict] | None) -> Verdict:
    """`base` is needed only where the head has findings."""
    status = overall(head)
    worst = next((verdict for verdict in head if verdict.status is status), head[0])
    if base is None or not findings(head):
        return Verdict(name=LEAKS, status=status, summary=worst.summary)
    if status is overall(base) is Status.EXPECTED:
        return Verdict(name=LEAKS, status=status, summary="both sides declare that they leak")
    if new := findings(head) - findings(base):
        details = [worst.summary, *(line for line in worst.details if "declassif" not in line)]
        return Verdict(
            name=LEAKS, status=Status.FAIL, summary=f"new: {'; '.join(new)}", details=details
        )
    summary = f"the base has these findings too: {'; '.join(findings(head))}"
    return Verdict(name=LEAKS, status=Status.UNCHANGED, summary=summary)


def _changes(base: Mapping[str, int], head: Mapping[str, int]) -> str:
    return ", ".join(f"{op} {base[op]:,} to {head[op]:,}" for op in OPERATIONS)


def stack(base: Footprint, head: Footprint, threshold: float) -> Verdict:
    if not (base.stack_measured and head.stack_measured):
        summary = "the code runs on stacks of its own, which are not measured"
        return Verdict(name=STACK, status=Status.NOT_APPLICABLE, summary=summary)
    before, after = base.stack_bytes, head.stack_bytes
    grown = [
        op
        for op in OPERATIONS
        if after[op] - before[op] > max(before[op] * threshold / 100, _STACK_SLACK)
    ]
    outcome = f"{', '.join(grown)} grew by more than" if grown else "no operation grew by more than"
    return Verdict(
        name=STACK,
        status=Status.FAIL if grown else Status.PASS,
        summary=f"{outcome} {threshold:g} %; bytes: {_changes(before, after)}",
        evidence=Counts(base=before, head=after),
    )


def instructions(base: Mapping[str, int] | None, head: Mapping[str, int] | None) -> Verdict:
    """For the reader alone: more instructions may well take less time."""
    status = Status.NOT_APPLICABLE
    if not base or not head:
        return Verdict(name=INSTRUCTIONS, status=status, summary="they cannot be counted exactly")
    counts = Counts(base=dict(base), head=dict(head))
    return Verdict(name=INSTRUCTIONS, status=status, summary=_changes(base, head), evidence=counts)
