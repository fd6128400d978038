"""What a check of a running plug-in finds, whichever tool watched it."""

from dataclasses import dataclass
from pathlib import Path

from kembench.host.places import Place
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT, SYSTEM_CALL

PATHS = ("keypair", "enc", "dec", "dec_rejected")


@dataclass(frozen=True)
class Finding:
    kind: str
    place: Place

    @property
    def is_leak(self) -> bool:
        """As opposed to a memory error."""
        return self.kind in (BRANCH, ADDRESS, DIVISION, SQUARE_ROOT, SYSTEM_CALL)


# Each finding with the paths that it is on, in the order in which they first occurred.
Findings = dict[Finding, list[str]]

Address = tuple[Path, int]  # a library and an offset
Addresses = dict[Finding, set[Address | None]]  # the instructions of each; None if unknown


def add_finding(findings: Findings, finding: Finding, path: str) -> None:
    paths = findings.setdefault(finding, [])
    if path not in paths:
        paths.append(path)


def operation_of(path: str) -> str:
    return path.removesuffix("_rejected")
