"""A table with fewer columns or notes. A plug-in with a finding stays marked."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from kembench.records import STAGES
from kembench.report.tables.statuses import STAGES_NOTE, finding_text, status_columns
from kembench.report.tables.table import Cell, Line, Table


def without(table: Table, omitted: Collection[str]) -> Table:
    if "statuses" in omitted:
        table = _without_statuses(table)
    if "notes" in omitted:
        table = replace(with_marks(table, lambda _: None), notes=[], with_notes=False)
    return table


def _without_statuses(table: Table) -> Table:
    if not (places := status_columns(table)):
        return table

    def shortened(line: Line) -> Line:
        words = {stage: line.cells[i].text for stage, i in zip(STAGES, places, strict=True)}
        label = replace(line.cells[0], finding=finding_text(words))
        return replace(line, cells=[label, *line.cells[1 : places.start]])

    table = replace(
        table,
        columns=table.columns[: places.start],
        spans=table.spans[: places.start],
        groups={group: list(map(shortened, lines)) for group, lines in table.groups.items()},
        notes=[note for note in table.notes if note != STAGES_NOTE],
    )
    return with_marks(table, lambda text: text)


def with_marks(table: Table, reword: Callable[[str], str | None]) -> Table:
    """A copy whose footnotes are numbered in the order of reading.

    `reword` gives the new text of each, or None to drop it. One that marks nothing is dropped too.
    """
    copy = replace(
        table,
        columns=list(table.columns),
        groups={},
        notes=table.plain_notes,
        footnotes=0,
        column_parts={},
        group_parts={},
    )
    notes = table.marked_notes

    def renumbered(marks: str) -> str:
        return copy.marks(*(reword(notes[mark]) for mark in marks.split()))

    def marked(cells: Sequence[Cell]) -> list[Cell]:
        return [replace(cell, marks=renumbered(cell.marks)) for cell in cells]

    for place, head in enumerate(marked(list(map(table.head, range(len(table.columns)))))):
        copy.name_column(place, head)
    for group, lines in table.groups.items():
        name = copy.name_group(*marked([table.heading(group)]))
        copy.groups.setdefault(name, []).extend(
            replace(line, cells=marked(line.cells), source=renumbered(line.source))
            for line in lines
        )
    return copy
