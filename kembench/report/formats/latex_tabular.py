"""One booktabs tabular."""

from collections.abc import Sequence
from dataclasses import replace

from kembench.report.formats import latex_layout as layout
from kembench.report.formats.latex_layout import EM, Panel
from kembench.report.formats.latex_text import escape
from kembench.report.formats.marks import letters
from kembench.report.tables.table import ABSENT, Cell, Line, Table

GroupedLines = Sequence[tuple[str, Line]]


def raised(marks: str) -> str:
    return rf"\textsuperscript{{\,{letters(marks)}}}" if marks else ""


def _words(cell: Cell) -> str:
    # The braces keep a font command in its cell, and a leading [ from the row before.
    text = f"{{{cell.latex}}}" if cell.latex else escape(cell.text)
    finding = rf" \mbox{{\bfseries({escape(cell.finding)})}}" if cell.finding else ""
    return text + finding + raised(cell.marks)


def _paragraph(text: str, width: float, shape: str = r"\raggedright") -> str:
    return rf"\parbox[t]{{{width / EM:.1f}em}}{{{shape}\strut {text}\strut}}"


def _breakable(cell: Cell) -> str:
    words = _words(replace(cell, marks=""))
    if not cell.latex:
        words = words.replace("/", r"/\allowbreak{}")
    return rf"{words}\allowbreak{raised(cell.marks)}" if cell.marks else words


def _label(line: Line, width: float) -> str:
    if line.continues:
        return r"\quad\textit{quoted}" + raised(line.source)
    quoted = r" \textit{(quoted)}" + raised(line.source) if line.quoted else ""
    if layout.label_width(line) <= width:
        return _words(line.cells[0]) + quoted
    return _paragraph(_breakable(line.cells[0]) + quoted, width, r"\raggedright\hangindent1em")


def _font(text: str, cell: Cell, line: Line) -> str:
    # Unlike \textbf, series b keeps the width of the digits, and so the points stay in line.
    bold = r"\fontseries{b}\selectfont" if cell.best else ""
    if cell.best and line.quoted:
        bold = r"\bfseries"  # Computer Modern has no italics in that series
    italic = r"\itshape" if line.quoted else ""
    return f"{{{bold}{italic} {text}}}" if text and (bold or italic) else text


def _padding(tail: str, longest: str) -> str:
    """It makes up the width that a number lacks after its point."""
    lacking = list(longest)
    for character in tail:
        alike = [each for each in lacking if each == character or (each + character).isdigit()]
        if alike:
            lacking.remove(alike[0])
    zeros = "".join("0" if each.isdigit() else each for each in lacking)
    return rf"\hphantom{{{escape(zeros)}}}" if zeros.strip() else ""


def _figure(table: Table, line: Line, place: int, width: float, longest: str) -> str:
    cell, numeric = line.cells[place], place in table.numeric
    if cell.text == ABSENT:
        return "--" + raised(cell.marks)
    if numeric and (parts := layout.number_parts(cell.text)):
        number = escape(cell.text).replace("-", "$-$")
        return _font(number, cell, line) + _padding(parts[1], longest)
    if layout.cell_width(cell) <= width:
        return _font(_words(cell), cell, line)
    shape = r"\raggedleft" if numeric else r"\raggedright"
    return _paragraph(_font(_breakable(cell), cell, line), width, shape)


def _stack(lines: Sequence[str], alignment: str) -> str:
    if len(lines) <= 1:
        return "".join(lines)
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{body}\end{{tabular}}"


def _alignment(table: Table, place: int) -> str:
    return "r" if place in table.numeric else "l"


def _head(table: Table, place: int, width: float) -> str:
    head = table.head(place)
    if head.latex:
        return _words(head)
    lines = [escape(line) for line in layout.head_lines(head, width)] or [""]
    lines[-1] += raised(head.marks)
    return _stack(lines, _alignment(table, place))


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _spans(table: Table, panel: Panel) -> list[str]:
    cells, rules, first = [], [], 1
    for span, places, width in panel.spans(table):
        last = first + len(places) - 1
        at_edge = last == len(panel.widths)
        if span:
            text = _stack([escape(line) for line in layout.wrapped(span, width)], "c")
            cells.append(
                rf"\multicolumn{{{len(places)}}}{{{'c@{}' if at_edge else 'c'}}}{{{text}}}"
            )
            rules.append(rf"\cmidrule({'l' if at_edge else 'lr'}){{{first}-{last}}}")
        else:
            cells += ["" for _ in places]
        first = last + 1
    return [_row(cells), "".join(rules)] if rules else []


def _group(heading: Cell, panel: Panel) -> str:
    text = rf"\textbf{{{escape(heading.text)}}}{raised(heading.marks)}"
    if heading_lines(heading, panel) == 1:
        return rf"\multicolumn{{{len(panel.widths)}}}{{@{{}}l@{{}}}}{{{text}}} \\"
    return rf"\makebox[0pt][l]{{{_paragraph(text, panel.width - EM)}}} \\"


def heading_lines(heading: Cell, panel: Panel) -> int:
    bold = 1.16
    return layout.paragraph_lines(bold * layout.cell_width(heading), panel.width)


def render(table: Table, panel: Panel, lines: GroupedLines) -> str:
    alignments = "".join(_alignment(table, place) for place in panel.widths)
    rows = [rf"\begin{{tabular}}{{@{{}}{alignments}@{{}}}}", r"\toprule"]
    if table.spans:
        rows += _spans(table, panel)
    rows += [_row([_head(table, *column) for column in panel.widths.items()]), r"\midrule"]
    tails = {place: layout.longest_tail(table, place) for place in panel.widths}
    before = None
    for group, line in lines:
        if group != before and before is not None:
            rows.append(r"\addlinespace")
        if group != before and group:
            rows.append(_group(table.heading(group), panel))
        before = group
        figures = [
            _figure(table, line, place, width, tails[place])
            for place, width in panel.widths.items()
            if place > 0
        ]
        rows.append(_row([_label(line, panel.widths[0]), *figures]))
    return "\n".join([*rows, r"\bottomrule", r"\end{tabular}"])
