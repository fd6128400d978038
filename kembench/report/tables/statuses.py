"""The columns kat, check and ct of any table."""

from collections.abc import Sequence

from kembench.records import STAGES, Entry
from kembench.records.verdict import Status, combine
from kembench.report.tables.table import Cell, Table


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
            notes += filter(None, map(_origins, entries))
        status = combine(entry.stage_status(stage) for entry in entries)
        cells.append(Cell(status_word(status), marks=table.marks(*dict.fromkeys(notes))))
    return cells


def _remarks(entry: Entry, stage: str) -> list[str]:
    return [text for text in (entry.partial.get(stage), entry.remarks.get(stage)) if text]


def _origins(entry: Entry) -> str | None:
    stages_of: dict[str, list[str]] = {}
    for stage, run in entry.origins.items():
        stages_of.setdefault(run, []).append(stage)
    parts = [f"{', '.join(stages)} from run {run}" for run, stages in stages_of.items()]
    return f"Verdicts: {'; '.join(parts)}." if parts else None
