"""Footnote marks for the formats that raise them. Raised beside a number, one reads as a power."""

import string
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kembench.report.tables.table import Cell, Line, Table
from kembench.report.tables.trimming import with_marks


def letters(marks: str) -> str:
    """[1] [3] as a,c. After z comes aa."""
    return ",".join(_letter(number) for number in sorted(int(m[1:-1]) for m in marks.split()))


def _letter(number: int) -> str:
    higher, last = divmod(number - 1, len(string.ascii_lowercase))
    return (_letter(higher) if higher else "") + string.ascii_lowercase[last]


def _is_number(table: Table, place: int, cell: Cell) -> bool:
    return place in table.numeric and any(map(str.isdigit, cell.text))


def _adding(cell: Cell, marks: Sequence[str]) -> Cell:
    return replace(cell, marks=" ".join(dict.fromkeys([*cell.marks.split(), *marks])))


def _shared(cells: Sequence[Cell]) -> list[str]:
    """The marks that all of these cells have."""
    first = cells[0].marks.split() if cells else []
    return [mark for mark in first if all(mark in cell.marks.split() for cell in cells)]


def _removing(cell: Cell, marks: Sequence[str]) -> Cell:
    return replace(cell, marks=" ".join(mark for mark in cell.marks.split() if mark not in marks))


def _column_name(table: Table, place: int) -> str:
    if table.head(place).latex:  # its title is not what a paper shows
        return f"column {place + 1}"
    span = table.span(place)
    return ", ".join(filter(None, (span, table.head(place).text)))


def _move_to_heads(table: Table, lines: Sequence[Line]) -> None:
    for place in table.numeric:
        cells = [line.cells[place] for line in lines]
        if marks := _shared([cell for cell in cells if _is_number(table, place, cell)]):
            table.name_column(place, _adding(table.head(place), marks))
            for line in lines:
                line.cells[place] = _removing(line.cells[place], marks)


def _move_to_label(table: Table, line: Line) -> None:
    """The note then says which columns it is about, unless it is about all that the row has."""
    numbers = [place for place, cell in enumerate(line.cells) if _is_number(table, place, cell)]
    places_of: dict[str, list[int]] = defaultdict(list)
    for place in numbers:
        for mark in line.cells[place].marks.split():
            places_of[mark].append(place)
        line.cells[place] = replace(line.cells[place], marks="")
    for mark, places in places_of.items():
        note = table.marked_notes[mark]
        if places != numbers and note not in table.row_notes:
            note = f"Under {'; '.join(_column_name(table, place) for place in places)}: {note}"
            table.note_columns[note] = places
        line.cells[0] = _adding(line.cells[0], [table.footnote(note)])


def off_numbers(table: Table) -> Table:
    """A copy in which marks stand on the heads of columns and on the labels of rows.

    A note on each of our rows needs no mark at all.
    """
    table = with_marks(table, lambda text: text)
    ours = [line for _, line in table.lines() if not line.quoted]
    _move_to_heads(table, ours)
    for _, line in table.lines():
        _move_to_label(table, line)
    everywhere = _shared([line.cells[0] for line in ours]) if len(ours) > 1 else []
    general = [table.marked_notes[mark] for mark in everywhere]
    for _, line in table.lines():
        if line.continues:  # its label is not shown
            line.cells[0] = replace(line.cells[0], marks="")
        elif not line.quoted:
            line.cells[0] = _removing(line.cells[0], everywhere)
    table.notes[table.footnotes : table.footnotes] = [
        f"In all our rows: {text}" for text in general
    ]
    return with_marks(table, lambda text: text)
