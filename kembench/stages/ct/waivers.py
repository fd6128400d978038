"""Leaks that a manifest accepts, with its reasons."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from kembench.catalog.manifest import Waiver
from kembench.runner.findings import Finding, operation_of


def reason_for(finding: Finding, path: str, waivers: Sequence[Waiver]) -> str | None:
    """Why the finding is accepted on this path. A memory error never is."""
    if not finding.is_leak:
        return None
    for waiver in waivers:
        if waiver.operations and operation_of(path) not in waiver.operations:
            continue
        if any(fnmatchcase(name, waiver.function) for name in finding.place.names):
            return waiver.reason
    return None
