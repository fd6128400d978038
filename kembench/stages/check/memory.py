"""Memcheck with nothing marked secret. It also sees assembly and prebuilt code."""

from pathlib import Path

from kembench.build import Binary
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH
from kembench.records.verdict import Status
from kembench.runner.dispatch import lacking_features
from kembench.runner.findings import Finding
from kembench.runner.memcheck import UNDEFINED_OUTPUT, run_memcheck

_LOOPS = 3


def _describe(finding: Finding) -> str:
    if finding.kind == UNDEFINED_OUTPUT:
        return f"{finding.kind}, which comes from {finding.place}"
    kind = finding.kind
    if kind in (ADDRESS, BRANCH):
        kind = kind.replace("a secret", "uninitialised data")
    return f"{kind} in {finding.place}"


def memcheck(workspace: Workspace, program: Path, binary: Binary, seed: int) -> tuple[Status, str]:
    if lacking := lacking_features(binary):
        return Status.NOT_APPLICABLE, f"valgrind cannot run {', '.join(lacking)} instructions"
    log = run_memcheck(workspace, binary, [program, seed, _LOOPS], ["--track-origins=yes"])
    if not log.findings:
        return Status.PASS, "no uninitialised data is used, and no access leaves a buffer"
    (first, paths), *others = log.findings.items()
    more = f" (and {len(others)} more)" if others else ""
    return Status.FAIL, f"{', '.join(paths)}: {_describe(first)}{more}"
