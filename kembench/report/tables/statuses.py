"""The columns kat, check and ct of any table."""

from collections.abc import Mapping, Sequence

from kembench.records import STAGES, Entry
from kembench.records.verdict import Status, combine
from kembench.report.tables.table import Cell, Table

STAGE_NAMES = {"kat": "known answers", "check": "conformance", "ct": "constant time"}
STAGES_NOTE = (
    "The columns kat, check and ct give the verdicts on the timed binaries: known answers, "
    "conformance and constant time."
)


def status_word(status: Status) -> str:
    return "FAIL" if status is Status.FAIL else status.value


def status_cells(table: Table, entries: Sequence[Entry]) -> list[Cell]:
    """A cell for each stage, over all the entries of a row.

    Footnotes say what a partial stage did, and which other run a verdict comes from.
    """
    cells = []
    for stage in STAGES:
        notes = [f"{stage}: {text}." for entry in entries for text in _remarks(entry, stage)]
        if stage == STAGES[-1]:
            notes += map(table.aside, filter(None, map(_origins, entries)))
        status = combine(entry.stage_status(stage) for entry in entries)
        cells.append(Cell(status_word(status), marks=table.marks(*dict.fromkeys(notes))))
    return cells


def status_columns(table: Table) -> range:
    """Where they stand beside figures. A table of verdicts alone has none to spare."""
    places = range(len(table.columns) - len(STAGES), len(table.columns))
    has_them = tuple(table.columns[places.start :]) == STAGES and bool(table.numeric)
    return places if has_them and places.start >= table.numeric.stop else range(0)


def finding_text(words: Mapping[str, str]) -> str:
    """What a label must say where no column shows these statuses of the stages."""
    failed = [stage for stage, word in words.items() if word == status_word(Status.FAIL)]
    parts = [f"fails {', '.join(failed)}"] if failed else []
    for stage, word in words.items():
        if word == Status.EXPECTED.value:
            parts.append("not constant-time")
        elif word == Status.WAIVED.value:
            parts.append(f"{stage} waived")
    return "; ".join(parts)


def label_with_finding(entry: Entry) -> Cell:
    """For a table without the columns."""
    words = {stage: status_word(entry.stage_status(stage)) for stage in STAGES}
    return Cell(entry.label, finding=finding_text(words))


def _remarks(entry: Entry, stage: str) -> list[str]:
    return [text for text in (entry.partial.get(stage), entry.remarks.get(stage)) if text]


def _origins(entry: Entry) -> str | None:
    stages_of: dict[str, list[str]] = {}
    for stage, run in entry.origins.items():
        stages_of.setdefault(run, []).append(stage)
    parts = [f"{', '.join(stages)} from run {run}" for run, stages in stages_of.items()]
    return f"Verdicts: {'; '.join(parts)}." if parts else None
