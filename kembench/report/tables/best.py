"""Which figures of a column are bold."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kembench.papers.definition import Column, Row
from kembench.report.tables.table import Cell, Line, Table


@dataclass(frozen=True)
class Contender:
    row: Row
    line: Line
    ranked: bool  # it computes the right bytes


IsClose = Callable[[Row, Row, Column], bool]


def _value(cell: Cell, column: Column) -> float | None:
    never_fails = column.figure == "failure" and cell.text == "never"
    return -math.inf if never_fails else cell.value


def _field(contenders: Sequence[Contender], column: Column, place: int) -> list[Contender]:
    """A quoted size competes where we have none. A quoted time is from another machine."""
    by_label: dict[str, Contender] = {}
    for each in contenders:
        comparable = each.ranked and not (each.line.quoted and column.raced)
        if comparable and _value(each.line.cells[place], column) is not None:
            by_label.setdefault(each.row.label, each)
    return list(by_label.values())


def _winners(
    field: Sequence[Contender], column: Column, place: int, is_close: IsClose
) -> list[Contender]:
    choose = min if column.best == "lowest" else max
    leader = choose(field, key=lambda each: _value(each.line.cells[place], column) or 0)
    leading = leader.line.cells[place]

    def ties(other: Contender) -> bool:
        cell = other.line.cells[place]
        if cell.text == leading.text or cell.value == leading.value:
            return True
        if cell.interval and leading.interval:
            return max(cell.interval[0], leading.interval[0]) <= min(
                cell.interval[1], leading.interval[1]
            )
        return column.timed and is_close(other.row, leader.row, column)

    return list(filter(ties, field))


def mark(
    table: Table, columns: Sequence[Column], contenders: Sequence[Contender], is_close: IsClose
) -> None:
    """Within each group of rows. A figure that the race cannot tell from the best is best too."""
    for place, column in enumerate(columns, 1):
        if column.best is None:
            continue
        for group in table.groups:
            members = [each for each in contenders if (each.row.group or "") == group]
            field = _field(members, column, place)
            for winner in _winners(field, column, place, is_close) if len(field) > 1 else ():
                winner.line.cells[place] = replace(winner.line.cells[place], best=True)
    if any(cell.best for _, line in table.lines() for cell in line.cells):
        within = " in its group" if len(table.groups) > 1 else ""
        timed = any(column.best and column.timed for column in columns)
        ties = ", or not told apart from it by the race" if timed else ""
        table.notes.append(f"Bold: the best{within}{ties}.")
