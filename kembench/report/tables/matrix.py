"""The verdicts of `ct --matrix` as one grid."""

from collections.abc import Sequence

from kembench.records import Entry
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT, TaintEvidence
from kembench.records.verdict import Status

_LETTERS = {BRANCH: "B", ADDRESS: "A", DIVISION: "D", SQUARE_ROOT: "D"}
_LEGEND = (
    "A secret decides an address (A), a branch (B) or a division (D). X: another finding.",
    "In small letters: an expected leak. w: waived. ?: not checked. -: no such build.",
)


def _cell(entry: Entry) -> str:
    if entry.status not in (Status.FAIL, Status.EXPECTED):
        return {Status.PASS: "ok", Status.WAIVED: "w"}.get(entry.status, "?")
    evidence = (verdict.evidence for verdict in entry.verdicts["ct"])
    findings = [f for each in evidence if isinstance(each, TaintEvidence) for f in each.findings]
    kinds = {_LETTERS.get(finding.kind, "X") for finding in findings if not finding.waived}
    letters = "".join(sorted(kinds)) or "X"
    return letters if entry.status is Status.FAIL else letters.lower()


def grid(entries: Sequence[Entry], levels: Sequence[str]) -> list[str]:
    """A row for each plug-in, and for each compiler a group of columns."""
    cells: dict[str, dict[tuple[str, str], str]] = {}
    for entry in entries:
        if entry.compiler:
            compiler, _, level = entry.compiler.label.rpartition(" ")
            cells.setdefault(entry.id, {})[compiler, level] = _cell(entry)
    compilers = list(dict.fromkeys(compiler for row in cells.values() for compiler, _ in row))
    first = max(map(len, cells), default=0)

    def line(label: str, groups: Sequence[Sequence[str]]) -> str:
        texts = ("".join(f"{cell:5}" for cell in group) for group in groups)
        padded = (
            t.ljust(max(5 * len(levels), len(c))) for t, c in zip(texts, compilers, strict=True)
        )
        return "  ".join([label.ljust(first), *padded]).rstrip()

    rows = (
        line(name, [[row.get((c, level), "-") for level in levels] for c in compilers])
        for name, row in cells.items()
    )
    heads = [line("", [[c] for c in compilers]), line("", [levels] * len(compilers))]
    return [*heads, *rows, *_LEGEND]
