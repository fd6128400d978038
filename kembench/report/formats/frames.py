"""Tables as pandas DataFrames, and from those CSV and JSON."""

import json
import math
from collections.abc import Iterator

import pandas as pd

from kembench.report.claims.judgement import Evidence, JudgedClaim
from kembench.report.document import Report
from kembench.report.figures import FigureValue
from kembench.report.tables.claim_tables import claimed_text, subject_text
from kembench.report.tables.table import ABSENT, Cell, Line, Table

FORMAT = 1


def _unique(names: list[str]) -> list[str]:
    return [name if name not in names[:i] else f"{name} ({i})" for i, name in enumerate(names)]


def _values(cell: Cell, with_interval: bool) -> Iterator[object]:
    text = None if cell.text in ("", ABSENT) else cell.text
    yield text if cell.value is None else cell.value
    if with_interval:
        yield from cell.interval or (None, None)


def _marks(line: Line) -> list[str]:
    marks = " ".join([*(cell.marks for cell in line.cells), line.source])
    return list(dict.fromkeys(marks.split()))


def to_frame(table: Table) -> pd.DataFrame:
    """Numbers stay numbers. `source` tells our lines from those quoted from a paper."""
    lines = list(table.lines())
    ranged = [any(line.cells[i].interval for _, line in lines) for i in range(len(table.columns))]
    heads = [
        f"{head or 'row'}{suffix}"
        for head, has in zip(table.heads, ranged, strict=True)
        for suffix in (("", " low", " high") if has else ("",))
    ]
    rows = [
        [
            group or None,
            "quoted" if line.quoted else "kembench",
            *(v for pair in zip(line.cells, ranged, strict=True) for v in _values(*pair)),
            " ".join([*_marks(line), line.cells[0].finding]).strip() or None,
        ]
        for group, line in lines
    ]
    return pd.DataFrame(rows, columns=_unique(["group", "source", *heads, "notes"]), dtype=object)


def _inert(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    starts = ("=", "+", "-", "@")
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(starts) else value


def csv(table: Table) -> str:
    frame = to_frame(table)
    notes = {mark: f"{mark} {text}" for mark, text in table.marked_notes.items()}
    marks = frame.iloc[:, -1]
    frame.iloc[:, -1] = [" ".join(notes.get(m, m) for m in (cell or "").split()) for cell in marks]
    inert = pd.DataFrame(
        [[_inert(value) for value in row] for row in frame.itertuples(index=False)], dtype=object
    ).reindex(columns=range(frame.shape[1]))
    header = [str(_inert(name)) for name in frame.columns]
    return inert.to_csv(index=False, header=header, lineterminator="\n")


def _found(found: FigureValue | None) -> dict[str, float | None]:
    """JSON has no infinity."""
    values = (found.value, found.low, found.high) if found else (math.inf,) * 3
    finite = (value if math.isfinite(value) else None for value in values)
    return dict(zip(("found", "low", "high"), finite, strict=True))


def _evidence(evidence: Evidence | None) -> dict[str, object]:
    runs = [run.id for run in evidence.runs] if evidence else []
    return {
        **_found(evidence.found if evidence else None),
        "found_with": evidence.basis if evidence else None,
        "run": runs[0] if runs else None,
        "runs": runs,
        "plugins": [entry.id for entry in evidence.entries] if evidence else [],
    }


def _claim(judged: JudgedClaim) -> dict[str, object]:
    cases = [
        {
            "figure": subject_text(result.case),
            "claimed": claimed_text(result.case),
            **_evidence(result.evidence),
            "verdict": result.verdict.value,
            "remarks": result.remarks,
            "beside": [_evidence(evidence) for evidence in result.beside],
        }
        for result in judged.cases
    ]
    return {
        "paper": judged.paper.name,
        "text": judged.claim.text,
        "where": judged.claim.where,
        "note": judged.claim.note,
        "code": judged.conditions.code,
        "baseline_code": judged.conditions.baseline,
        "machine": judged.machine,
        "verdict": judged.verdict.value,
        "cases": cases,
    }


def json_text(report: Report) -> str:
    tables = [
        {
            "name": table.name,
            "title": table.title,
            "caption": table.caption,
            "notes": table.notes,
            "rows": to_frame(table).to_dict("records"),
        }
        for table in report.tables
    ]
    document = {
        "format": FORMAT,
        "runs": [run.id for run in report.runs],
        "tables": tables,
        "claims": list(map(_claim, report.claims)),
    }
    return json.dumps(document, indent=1) + "\n"
