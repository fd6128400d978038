"""From findings to a verdict: waivers, grouping and wording, for every way of finding leaks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kembench.catalog import Plugin
from kembench.records.evidence import Declassified, TaintEvidence, TaintFinding
from kembench.records.verdict import Status, Verdict
from kembench.runner.findings import PATHS, Finding, Findings
from kembench.stages.ct.waivers import reason_for

# Lines of each sort in a verdict's details. Its evidence has everything.
_MOST_CAUSES = 8
_MOST_WAIVED = 4
_MOST_RELEASES = 8


@dataclass
class Observation:
    """What one check saw of one binary."""

    findings: Findings
    clean: str  # the summary of a pass
    gap: str | None = None  # why silence would prove nothing
    stopped: str | None = None  # why the run ended early
    unexamined: list[str] = field(default_factory=list)  # what it therefore left out
    inconclusive: bool = False  # the findings may be artefacts of a run that ended early
    releases: list[str] = field(default_factory=list)  # a line for each value taken as public
    declassified: list[Declassified] = field(default_factory=list)
    divisions: int = 0  # how many were watched


@dataclass(frozen=True)
class _Judged:
    finding: Finding
    paths: list[str]
    reason: str | None  # of its waiver

    def __str__(self) -> str:
        return f"{', '.join(self.paths)}: {self.finding.kind} in {self.finding.place}"


def leak_status(plugin: Plugin) -> Status:
    return Status.EXPECTED if plugin.constant_time is False else Status.FAIL


def judge(name: str, plugin: Plugin, seen: Observation) -> Verdict:
    judged = _apply_waivers(seen.findings, plugin)
    standing = [each for each in judged if each.reason is None]
    waived = [each for each in judged if each.reason is not None]
    causes = _causes(standing)
    unfinished = _unfinished(seen)

    only_leaks = all(each.finding.is_leak for each in standing)
    status = leak_status(plugin) if only_leaks else Status.FAIL
    if causes and not seen.inconclusive and not (unfinished and status is Status.EXPECTED):
        summary = causes.pop(0)
        if causes:
            summary += f" (and {len(causes)} more)"
        if unfinished:
            summary += f"; then {unfinished}"
    elif gap := unfinished or seen.gap:
        status, summary = Status.NOT_CHECKED, gap
        causes = [f"unconfirmed: {cause}" for cause in causes]
    elif waived:
        reasons = dict.fromkeys(each.reason or "" for each in waived)
        status, summary = Status.WAIVED, f"{len(waived)} found: {'; '.join(reasons)}"
    else:
        status, summary = Status.PASS, seen.clean

    details = [
        *_shortened(causes, _MOST_CAUSES, "causes"),
        *_shortened([f"waived: {cause}" for cause in _causes(waived)], _MOST_WAIVED, "waived"),
        *_shortened(seen.releases, _MOST_RELEASES, "declassified"),
    ]
    evidence = TaintEvidence(
        findings=[_record(each) for each in judged],
        divisions=seen.divisions,
        declassified=seen.declassified,
        releases=seen.releases,
        unexamined=seen.unexamined,
    )
    return Verdict(name=name, status=status, summary=summary, details=details, evidence=evidence)


def _unfinished(seen: Observation) -> str | None:
    if seen.stopped and seen.unexamined:
        return f"{seen.stopped}; not examined: {', '.join(seen.unexamined)}"
    return seen.stopped


def _apply_waivers(findings: Findings, plugin: Plugin) -> list[_Judged]:
    """A finding that is waived on only some of its paths becomes two."""
    judged = []
    for finding, paths in findings.items():
        by_reason: dict[str | None, list[str]] = {}
        for path in paths:
            by_reason.setdefault(reason_for(finding, path, plugin.waivers), []).append(path)
        judged += [_Judged(finding, on, reason) for reason, on in by_reason.items()]
    return judged


def _causes(judged: Sequence[_Judged]) -> list[str]:
    """A line for each kind of finding in each function, which names the first place."""
    groups: dict[tuple[str, str], list[_Judged]] = {}
    for each in judged:
        groups.setdefault((each.finding.kind, each.finding.place.routine), []).append(each)
    lines = []
    for first, *others in groups.values():
        paths = {path for each in (first, *others) for path in each.paths}
        ordered = [*sorted(paths - set(PATHS)), *(path for path in PATHS if path in paths)]
        line = str(_Judged(first.finding, ordered, first.reason))
        places = {each.finding.place.frame for each in others} - {first.finding.place.frame}
        if places:
            line += f", and at {len(places)} more {'places' if len(places) > 1 else 'place'} there"
        lines.append(line)
    return lines


def _shortened(lines: list[str], most: int, what: str) -> list[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"and {len(lines) - most} more {what}: see the report, or --json"]


def _record(judged: _Judged) -> TaintFinding:
    place = judged.finding.place
    return TaintFinding(
        kind=judged.finding.kind,
        paths=judged.paths,
        function=place.function,
        file=place.file,
        line=place.line,
        callers=list(place.callers),
        waived=judged.reason,
    )
