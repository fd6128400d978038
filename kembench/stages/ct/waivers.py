"""Findings of the taint check that a manifest accepts, with its reasons."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from kembench.catalog.manifest import Waiver
from kembench.runner.memcheck import Finding, Log


def _covers(waiver: Waiver, finding: Finding, path: str) -> bool:
    functions = (finding.place.function, *finding.place.callers)
    # A caller is followed by its place, and the compiler's clones are named as in f.constprop.0.
    names = (function.partition(" (")[0].partition(".")[0] for function in functions)
    return (not waiver.operations or path in waiver.operations) and any(
        fnmatchcase(name, waiver.function) for name in names
    )


def waived(log: Log, waivers: Sequence[Waiver]) -> dict[Finding, str]:
    """The reason for each leak that is waived on all of its paths. Memory errors never are."""
    reasons = {}
    for finding, paths in log.findings.items() if log.ended else ():
        operations = (path.removesuffix("_rejected") for path in paths)
        found = [next((w for w in waivers if _covers(w, finding, op)), None) for op in operations]
        if finding.is_leak and all(found):
            reasons[finding] = "; ".join(dict.fromkeys(w.reason for w in found if w))
    return reasons
