"""The verdict on which built-in scheme some outside code computes."""

from collections.abc import Sequence

from kembench.catalog import Plugin, Scheme
from kembench.records.evidence import Identity
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee, Model
from kembench.runner.agreement import compare_on_stream, exchange
from kembench.runner.identity import may_reject_otherwise, screen
from kembench.runner.session import Mismatch, OtherRejection

NAME = "identity"
_SHOWN = 4
_ADVICE = "if that is meant, list the plug-in under 'rejects_otherwise' in a manifest"


def _named(schemes: Sequence[Scheme]) -> str:
    names = ", ".join(scheme.name for scheme in schemes[:_SHOWN])
    return names + (f" and {len(schemes) - _SHOWN} more" if schemes[_SHOWN:] else "")


def _wrong_rejection(scheme: Scheme, difference: str) -> Verdict:
    summary = f"it is {scheme.name} on valid ciphertexts, but rejects otherwise: {difference}"
    return Verdict(name=NAME, status=Status.FAIL, summary=summary, details=[_ADVICE])


def identify(
    callee: Callee,
    plugin: Plugin,
    candidates: Sequence[Scheme],
    seed: int,
    cases: int,
    exchanges: int,
) -> Verdict:
    likeness = screen(callee, candidates, seed)
    scheme, differences = likeness.nearest, likeness.differences
    if scheme is None:
        summary = f"it has the sizes of {_named(candidates)}, but computes another function"
        details = [f"not {other.name}: {why}" for other, why in differences.items()][:_SHOWN]
        return Verdict(name=NAME, status=Status.NOT_APPLICABLE, summary=summary, details=details)

    excused = may_reject_otherwise(plugin, scheme)
    if not likeness.same and not excused:
        return _wrong_rejection(scheme, differences[scheme])
    model, rejects_alike = Model(scheme), bool(likeness.same)
    try:
        try:
            other_pattern = compare_on_stream(callee, model, seed + 1, cases, damaged=rejects_alike)
        except OtherRejection as mismatch:
            if not excused:
                return _wrong_rejection(scheme, str(mismatch))
            rejects_alike = False
            other_pattern = compare_on_stream(callee, model, seed + 1, cases, damaged=False)
        exchange(callee, model, seed + 2, exchanges)
    except Mismatch as mismatch:
        raise Mismatch(f"it is {scheme.name} on some inputs only: {mismatch}") from None

    title = f" ({scheme.title})" if scheme.title != scheme.name else ""
    summary = f"this is {scheme.name}{title}"
    if not rejects_alike:
        summary += " with another rejection, as declared"
    elif differences:
        summary += f", not {_named([*differences])}"
    verdict = Verdict(
        name=NAME,
        status=Status.PASS,
        summary=f"{summary}: it agrees with that model on {cases} cases and {exchanges} exchanges",
        details=[other_pattern] if other_pattern else [],
    )
    if rejects_alike:
        verdict.evidence = Identity(same_as=[each.name for each in likeness.same])
    return verdict
