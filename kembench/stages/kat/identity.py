"""Telling whether outside code computes a built-in scheme, whatever it is called."""

from collections.abc import Iterable, Iterator, Sequence

from kembench.catalog import Scheme
from kembench.records.evidence import Identity
from kembench.records.verdict import Status, Verdict
from kembench.runner import Callee, Model
from kembench.stages.kat.agreement import compare_on_stream, exchange
from kembench.stages.kat.session import Mismatch

NAME = "identity"
_SCREENING_CASES = 2
_SHOWN = 4


def lookalikes(scheme: Scheme, known: Iterable[Scheme]) -> list[Scheme]:
    """The built-in schemes that one of unknown descent could be."""
    if scheme.built_in or scheme.parent:
        return []
    return [
        other for other in known if other.built_in and other.model and other.sizes == scheme.sizes
    ]


def _named(schemes: Sequence[Scheme]) -> str:
    names = ", ".join(scheme.name for scheme in schemes[:_SHOWN])
    return names + (f" and {len(schemes) - _SHOWN} more" if schemes[_SHOWN:] else "")


def identify(
    callee: Callee, candidates: Sequence[Scheme], seed: int, cases: int, exchanges: int
) -> Iterator[Verdict]:
    """Coins go as one stream, so the way that requests are split hides no likeness."""
    differences = {}
    for scheme in candidates:
        try:
            compare_on_stream(callee, Model(scheme), seed, _SCREENING_CASES)
        except Mismatch as mismatch:
            differences[scheme] = f"not {scheme.name}: {mismatch}"
    same = [scheme for scheme in candidates if scheme not in differences]
    others = _named([*differences])
    if not same:
        summary = f"it has the sizes of {others}, but computes another function"
        details = [*differences.values()][:_SHOWN]
        yield Verdict(name=NAME, status=Status.NOT_APPLICABLE, summary=summary, details=details)
        return

    scheme = same[0]
    title = f" ({scheme.title})" if scheme.title != scheme.name else ""
    summary = f"this is {scheme.name}{title}" + (f", not {others}" if others else "")
    model = Model(scheme)
    try:
        other_pattern = compare_on_stream(callee, model, seed + 1, cases)
        exchange(callee, model, seed + 2, exchanges)
    except Mismatch as mismatch:
        raise Mismatch(f"it is {scheme.name} on some inputs only: {mismatch}") from None
    yield Verdict(
        name=NAME,
        status=Status.PASS,
        summary=f"{summary}: it agrees with that model on {cases} cases and {exchanges} exchanges",
        details=[other_pattern] if other_pattern else [],
        evidence=Identity(same_as=[each.name for each in same]),
    )
