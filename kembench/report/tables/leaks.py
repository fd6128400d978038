"""All that a check for leaks found, of which its verdict shows only a screenful."""

from kembench.records.evidence import TaintEvidence
from kembench.records.verdict import Verdict


def full_listing(verdict: Verdict) -> list[str]:
    """Each finding with all of its callers, and the releases that the details leave out."""
    if not isinstance(verdict.evidence, TaintEvidence):
        return []
    lines = []
    for finding in verdict.evidence.findings:
        place = finding.function
        if finding.file:
            place += f" ({finding.file}:{finding.line})"
        stack = ", called from ".join([place, *finding.callers])
        line = f"{', '.join(finding.paths)}: {finding.kind} in {stack}"
        lines.append(f"{line}; waived: {finding.waived}" if finding.waived else line)
    return lines + [line for line in verdict.evidence.releases if line not in verdict.details]
