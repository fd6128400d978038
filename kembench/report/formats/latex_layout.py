"""Fitting a table to a page without scaling it: heads wrap, then text, and last it is cut up.

Widths are estimates in points, for LNCS's footnote size. TeX takes up their error in the gaps.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kembench.records.measurements import OPERATIONS
from kembench.report.formats.marks import letters
from kembench.report.tables.table import Cell, Line, Table

EM = 9.25  # of Computer Modern at 9 pt
GAP = 5.0  # between columns, at the least
_IEEE_COLUMN = 252 / 0.88  # its 8 pt Times takes 0.88 of the width
_WIDEST_HEAD, _NARROWEST_HEAD = 70, 30
_HEAD_LINES = 3
_NARROWEST_LABEL, _NARROWEST_TEXT = 70, 40
_SLACK = 1.12  # of a paragraph, for the ends of its lines

# In ems; a character that is not listed has 0.75.
_CLASSES = {
    0.29: "fijl.,:;'![]",
    0.34: " -I",
    0.39: "rst()",
    0.45: "cez",
    0.5: "0123456789ago/*_",
    0.55: "bdhknpquvxyJS",
    0.84: "m%#",
    1.0: "MW",
}
_EMS = {character: width for width, members in _CLASSES.items() for character in members}


@dataclass(frozen=True)
class Page:
    width: float
    lines: int  # that a float may have, beside its caption


LNCS = Page(width=347, lines=44)  # 122 mm by 193 mm
A4 = Page(width=512, lines=58)  # with the margins of report.tex


def text_width(text: str) -> float:
    return EM * sum(_EMS.get(character, 0.75) for character in text)


def _marks_width(marks: str) -> float:
    return 0.8 * text_width(f" {letters(marks)}") if marks else 0


def cell_width(cell: Cell) -> float:
    width = text_width(cell.text)
    if cell.latex:
        cited = text_width(" [00]") * cell.latex.count(r"\cite")
        visible = re.sub(r"\\cite\w*(\[.*?\])?\{.*?\}|\\\w+(?=\{)|[${}^_]", "", cell.latex)
        width = max(width, text_width(re.sub(r"\\[A-Za-z]+", "x", visible))) + cited
    if cell.finding:
        width += text_width(f" ({cell.finding})")
    return width + _marks_width(cell.marks)


def label_width(line: Line) -> float:
    if line.continues:
        return EM + text_width("quoted") + _marks_width(line.source)
    quoted = text_width(" (quoted)") + _marks_width(line.source) if line.quoted else 0
    return cell_width(line.cells[0]) + quoted


def wrapped(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def head_lines(head: Cell, width: float) -> list[str]:
    return [head.text] if head.latex else wrapped(head.text, width - _marks_width(head.marks))


def _head_width(head: Cell, wanted: float) -> float:
    """The nearest to what is wanted at which it takes only a few lines."""
    if head.latex or not head.text.strip():
        return cell_width(head)
    while len(lines := wrapped(head.text, wanted)) > _HEAD_LINES:
        wanted += 5
    return max(map(text_width, lines)) + _marks_width(head.marks)


def number_parts(text: str) -> tuple[str, str] | None:
    """A number's whole part, and the rest from its point on."""
    match = re.fullmatch(r"((?:[<>\u2248] ?)?[-+]?\d[\d,]*)((?:\.\d+)? ?%?)", text)
    return (match[1], match[2]) if match else None


def longest_tail(table: Table, place: int) -> str:
    cells = (line.cells[place] for _, line in table.lines())
    tails = (parts[1] for cell in cells if (parts := number_parts(cell.text)))
    return max(tails, key=text_width, default="")


@dataclass(frozen=True)
class Panel:
    """The labels with some of the other columns, as one tabular."""

    widths: dict[int, float]  # by the column's place in the table

    @property
    def width(self) -> float:
        return sum(self.widths.values()) + GAP * (len(self.widths) - 1)

    @property
    def needs_two_columns(self) -> bool:
        return self.width > _IEEE_COLUMN

    def spans(self, table: Table) -> Iterator[tuple[str, list[int], float]]:
        """Each heading above the columns, with its columns and their width."""
        for span, members in itertools.groupby(self.widths, table.spans.__getitem__):
            places = list(members)
            yield span, places, Panel({place: self.widths[place] for place in places}).width

    def head_height(self, table: Table) -> float:
        heads = [len(head_lines(table.head(place), width)) for place, width in self.widths.items()]
        spans = self.spans(table) if table.spans else ()
        above = max((len(wrapped(span, width)) + 0.5 for span, _, width in spans), default=0)
        return max(heads) + above + 2  # with the rules

    def line_height(self, line: Line) -> int:
        needs = {place: cell_width(line.cells[place]) for place in self.widths}
        needs[0] = label_width(line)
        heights = [1]
        for place, width in self.widths.items():
            if needs[place] > width:  # in a narrow column, most words take a line each
                by_words = len(wrapped(str(line.cells[place]).replace("/", "/ "), width - EM))
                heights.append(max(by_words, paragraph_lines(needs[place], width)))
        return max(heights)


def paragraph_lines(length: float, width: float) -> int:
    if length <= width:
        return 1
    return math.ceil(_SLACK * length / max(width - 2 * EM, EM))


class _Columns:
    def __init__(self, table: Table) -> None:
        self._table = table
        places = range(len(table.columns))
        self._natural = [self._body(place) for place in places]
        self._least = [self._unbreakable(place) for place in places]

    def _body(self, place: int) -> float:
        lines = [line for _, line in self._table.lines()]
        if place == 0:
            return max(map(label_width, lines), default=0)
        tail, widths = longest_tail(self._table, place), [0.0]
        for line in lines:
            cell = line.cells[place]
            parts = number_parts(cell.text) if place in self._table.numeric else None
            width = text_width(parts[0] + tail) if parts else cell_width(cell)
            widths.append(1.03 * width if line.quoted else width)
        return max(widths)

    def _unbreakable(self, place: int) -> float:
        cells = [line.cells[place] for _, line in self._table.lines()]
        words = (word for cell in cells for word in re.findall(r"[^\s/-]+[/-]?", cell.text))
        findings = (f"({cell.finding})" for cell in cells)
        widest = max(map(text_width, [*words, *findings]), default=0)
        return 1.04 * widest + (EM if place == 0 else 0)  # a label's further lines are indented

    def panel(self, places: Sequence[int], head: float, text: float) -> Panel:
        """With heads and text wrapped at these widths, as far as they can be."""
        widths = {}
        for place in places:
            floor = _NARROWEST_LABEL if place == 0 else _NARROWEST_TEXT
            body = min(self._natural[place], max(text, floor, self._least[place]))
            widths[place] = max(
                body, _head_width(self._table.head(place), max(head, body, _NARROWEST_HEAD))
            )
        for span, members, width in list(
            Panel(widths).spans(self._table) if self._table.spans else ()
        ):
            widths[members[-1]] += max(_head_width(Cell(span), width) - width, 0)
        return Panel(widths)

    def fitted(self, places: Sequence[int], page: Page) -> Panel:
        """The least wrapped panel that fits, or else the narrowest."""
        attempts = [(float(head), math.inf) for head in range(_WIDEST_HEAD, -1, -10)]
        attempts += [(0, text) for text in range(int(page.width), 0, -5)]
        narrowest = self.panel(places, 0, 0)
        if narrowest.width > page.width:
            return narrowest
        panels = (self.panel(places, head, text) for head, text in attempts)
        return next((panel for panel in panels if panel.width <= page.width), narrowest)

    def fits(self, places: Sequence[int], width: float) -> bool:
        return self.panel(places, 0, 0).width <= width


def _blocks(table: Table, columns: _Columns, labels: list[int], page: Page) -> list[list[int]]:
    """Columns under one heading stay together, if they fit a page."""
    blocks: list[list[int]] = []
    rest = range(len(labels), len(table.columns))

    def heading(place: int) -> str:
        span = table.span(place)
        return span or ("operations" if table.head(place).text in OPERATIONS else "")

    for span, members in itertools.groupby(rest, heading):
        places = list(members)
        if span and columns.fits([*labels, *places], page.width):
            blocks.append(places)
        else:
            blocks += [[place] for place in places]
    return blocks


def is_roomy(table: Table, page: Page) -> bool:
    """Whether it fits with only its heads wrapped."""
    return _Columns(table).panel(range(len(table.columns)), 0, math.inf).width <= page.width


def one_panel(table: Table, page: Page) -> Panel:
    """It may be wider than the page."""
    return _Columns(table).fitted(range(len(table.columns)), page)


def panels(table: Table, page: Page) -> list[Panel]:
    """As few as fit the page, and as even as they can be."""
    columns = _Columns(table)
    labels = list(range(max(table.numeric.start, 1) if table.numeric else 1))
    blocks = _blocks(table, columns, labels, page)

    def packed(width: float) -> list[list[int]]:
        parts: list[list[int]] = []
        for block in blocks:
            if parts and columns.fits([*parts[-1], *block], width):
                parts[-1] += block
            else:
                parts.append([*labels, *block])
        return parts or [labels]

    parts = packed(page.width)
    for width in range(int(page.width), 0, -10) if len(parts) > 1 else ():
        if len(evener := packed(width)) > len(parts):
            break
        parts = evener
    return [columns.fitted(places, page) for places in parts]
