"""Tables in LaTeX: as floats, as bare tabulars, and as a document. They need only booktabs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from kembench.records import STAGES
from kembench.report.document import WARNING, Report
from kembench.report.formats import latex_layout as layout
from kembench.report.formats import latex_tabular
from kembench.report.formats.latex_layout import A4, LNCS, Page, Panel
from kembench.report.formats.latex_text import escape
from kembench.report.formats.marks import letters, off_numbers
from kembench.report.tables import trimming
from kembench.report.tables.statuses import STAGE_NAMES, status_columns
from kembench.report.tables.table import Line, Table

_FLOATS_AT_A_TIME = 8  # LaTeX holds only so many that it has not yet placed

# The gaps take what the columns leave of the line, from 3 pt to 12 pt.
_SPREAD = r"""\setlength\tabcolsep{0pt}\sbox0{\kembenchtabular}%
\setlength\tabcolsep{\dimexpr(\linewidth-\wd0-1pt)/HALF_GAPS\relax}%
\ifdim\tabcolsep>6pt \setlength\tabcolsep{6pt}\fi
\ifdim\tabcolsep<1.5pt \setlength\tabcolsep{1.5pt}\fi
\kembenchtabular\par\smallskip"""


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def _statuses_as_notes(table: Table) -> Table:
    """One sentence gives the usual verdicts, and footnotes the others."""
    table = trimming.with_marks(table, lambda text: text)
    places, notes = status_columns(table), table.marked_notes

    def verdicts(line: Line) -> str:
        cells = [line.cells[place] for place in places]
        words = (f"{STAGE_NAMES[s]}, {c.text}" for s, c in zip(STAGES, cells, strict=True))
        remarks = (notes[mark] for cell in cells for mark in cell.marks.split())
        return " ".join([f"{'; '.join(words)}.", *remarks])

    judged = [line for _, line in table.lines() if line.cells[places.start].text]
    counts = Counter(map(verdicts, judged))
    for usual, _ in counts.most_common(1):
        for line in judged:
            if verdicts(line) != usual:
                marks = f"{line.cells[0].marks} {table.footnote(f'Verdicts: {verdicts(line)}')}"
                line.cells[0] = replace(line.cells[0], marks=marks.strip())
        unless = ", unless marked" if len(counts) > 1 else ""
        table.notes.append(f"Verdicts on the timed binaries{unless}: {usual}")
    return trimming.without(table, ["statuses"])


def for_paper(table: Table, page: Page = LNCS) -> Table:
    """Without what only the user needs. Status columns become notes where room is short."""
    asides, brief = table.asides, table.brief_notes
    table = trimming.with_marks(
        table, lambda text: None if text in asides else brief.get(text, text)
    )
    table.notes = [note for note in table.notes if note not in asides]
    machine = f"Machine: {table.facts.get('machine')}"  # which the caption names
    table.caption = [
        f"System: {line.removeprefix(machine).lstrip(',; ')}" if line.startswith(machine) else line
        for line in table.caption
        if line not in asides
    ]
    printed = off_numbers(table)
    if status_columns(table) and table.with_notes and not layout.is_roomy(printed, page):
        return off_numbers(_statuses_as_notes(table))
    return printed


def caption(table: Table) -> str:
    facts, parts = table.facts, [_sentence(table.title)]
    if "machine" in facts:
        what = f"{facts['statistic']} {facts['times']}" if "times" in facts else "measured"
        where = "" if table.title.endswith(f"; {facts['machine']}") else f" on {facts['machine']}"
        if facts["target"] != "native":
            where = f" on {facts['target']}"
        if where or "times" in facts:
            parts.append(f"{what[0].upper()}{what[1:]}{where}.")
    return " ".join(parts)


def _general_notes(table: Table) -> list[str]:
    return list(map(_sentence, [*table.plain_notes, *table.caption])) if table.with_notes else []


def _paragraph(table: Table, marks: Sequence[str], general: Sequence[str]) -> str:
    notes = table.marked_notes
    marked = [
        rf"\textsuperscript{{{letters(mark)}}}\,{escape(_sentence(notes[mark]))}"
        for mark in notes
        if mark in marks
    ]
    return "\n".join([*marked, *map(escape, general)])


def all_notes(table: Table) -> str:
    return _paragraph(table, list(table.marked_notes), _general_notes(table))


@dataclass
class _Float:
    tabulars: list[tuple[Panel, list[tuple[str, Line]]]] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)  # whose notes it prints
    general_notes: list[str] = field(default_factory=list)
    height: float = 0  # in lines


class _Pagination:
    """Floats of at most a page, which work in two columns too. A note stands at its first use."""

    def __init__(self, table: Table, page: Page) -> None:
        self._table, self._page = table, page
        self.floats = [_Float()]
        for panel in layout.panels(table, page):
            self._add_panel(panel)
        general = _general_notes(table)
        if not self._has_room(self._text_height(general)):
            self.floats.append(_Float())
        self.floats[-1].general_notes = general

    def _has_room(self, height: float) -> bool:
        current = self.floats[-1]
        return not current.tabulars or current.height + height <= self._page.lines

    def _text_height(self, texts: Sequence[str]) -> float:
        return 1.04 * layout.text_width("   ".join(texts)) / self._page.width

    def _in_panel(self, line: Line, panel: Panel) -> Line:
        """Without the marks of notes on other panels' columns."""
        label, notes = line.cells[0], self._table.marked_notes
        marks = [
            mark
            for mark in label.marks.split()
            if panel.widths.keys() & self._table.note_columns.get(notes[mark], [0])
        ]
        return replace(line, cells=[replace(label, marks=" ".join(marks)), *line.cells[1:]])

    def _rows(self, panel: Panel) -> Iterator[tuple[str, list[Line]]]:
        """Our line stays with the quoted one under it."""
        for group, whole_lines in self._table.groups.items():
            lines = [self._in_panel(line, panel) for line in whole_lines]
            starts = [i for i, line in enumerate(lines) if not line.continues]
            for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
                yield group, lines[start:stop]

    def _cost(
        self, panel: Panel, group: str, lines: list[Line], before: str | None
    ) -> tuple[float, list[str]]:
        """The height that a row adds, and its new marks. `before` is the group of the row above."""
        table = self._table
        cells = [line.cells[place] for line in lines for place in panel.widths]
        height: float = sum(map(panel.line_height, lines))
        if before is None:
            cells += map(table.head, panel.widths)
            height += panel.head_height(table)
        if group and group != before:
            cells.append(table.heading(group))
            height += latex_tabular.heading_lines(table.heading(group), panel) + 0.4
        used = " ".join([*(cell.marks for cell in cells), *(line.source for line in lines)])
        printed = {mark for each in self.floats for mark in each.marks}
        marks = [mark for mark in dict.fromkeys(used.split()) if mark not in printed]
        return height + self._text_height([table.marked_notes[m] for m in marks]), marks

    def _add_panel(self, panel: Panel) -> None:
        rows = list(self._rows(panel)) or [("", [])]
        everything = [line for _, lines in rows for line in lines]
        whole = self._cost(panel, "", everything, None)[0] + 1.4 * len(self._table.groups)
        if not self._has_room(whole):
            self.floats.append(_Float())
        before: str | None = None
        for group, lines in rows:
            height, marks = self._cost(panel, group, lines, before)
            if not self._has_room(height):
                self.floats.append(_Float())
                before = None
                height, marks = self._cost(panel, group, lines, before)
            current = self.floats[-1]
            if before is None:
                current.tabulars.append((panel, []))
            current.tabulars[-1][1].extend((group, line) for line in lines)
            current.marks += marks
            current.height += height
            before = group


def _floats(table: Table, page: Page) -> list[str]:
    table = for_paper(table, page)
    parts = _Pagination(table, page).floats
    is_wide = any(panel.needs_two_columns for part in parts for panel, _ in part.tabulars)
    environment = "table*" if is_wide else "table"
    rendered = []
    for number, part in enumerate(parts):
        lines = [rf"\begin{{{environment}}}[htbp]"]
        if number == 0:
            lines.append(rf"\caption{{{escape(caption(table))}}}\label{{tab:{table.name}}}")
        lines.append(r"\centering\footnotesize")
        if number > 0:
            lines.append(r"\tablename~\thetable, continued\par\smallskip")
        for panel, rows in part.tabulars:
            half_gaps = max(2 * (len(panel.widths) - 1), 1)
            lines += [r"\def\kembenchtabular{%", latex_tabular.render(table, panel, rows) + "}%"]
            lines.append(_SPREAD.replace("HALF_GAPS", str(half_gaps)))
        if notes := _paragraph(table, part.marks, part.general_notes):
            lines.append(rf"\parbox{{\linewidth}}{{{notes}}}")
        rendered.append("\n".join([*lines, rf"\end{{{environment}}}", ""]))
    return rendered


def _origin(table: Table) -> str:
    run = f", from run {table.facts['run']}" if "run" in table.facts else ""
    return f"% Table {table.name} by kembench{run}. It needs \\usepackage{{booktabs}}.\n"


def render_table(table: Table) -> str:
    return _origin(table) + "".join(_floats(table, LNCS))


def render_tabular(table: Table) -> str:
    """For the author's own float, so it is never cut up. Its notes are among the macros."""
    printed = for_paper(table)
    panel = layout.one_panel(printed, LNCS)
    return _origin(table) + latex_tabular.render(printed, panel, list(printed.lines())) + "%\n"


def render(report: Report) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=15mm]{geometry}",
        r"\usepackage{booktabs}",
        r"\begin{document}",
        rf"\section*{{{escape(report.title)}}}",
        escape(WARNING),
    ]
    for heading, tables in report.sections.items():
        lines.append(rf"\subsection*{{{escape(heading)}}}")
        floats = (each for table in tables for each in _floats(table, A4))
        for number, each in enumerate(floats, 1):
            lines.append(each)
            if number % _FLOATS_AT_A_TIME == 0:
                lines.append(r"\clearpage")
        lines.append(r"\clearpage")
    return "\n".join([*lines, r"\end{document}", ""])
