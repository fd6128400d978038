"""Tables and verdicts on standard output: coloured in a terminal, plain in a pipe."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.segment import Segment
from rich.table import Table as RichTable
from rich.text import Text

from kembench.records import Entry
from kembench.records.verdict import Status
from kembench.report.tables.statuses import status_word
from kembench.report.tables.table import TONES, Cell, Line, Table

_COLOURS = {"good": "green", "bad": "bold red", "leak": "magenta", "open": "yellow", "idle": "dim"}
_STYLES = {word: _COLOURS[tone] for word, tone in TONES.items()}
_RULE_UNDER_HEAD = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def _text(text: str, style: str = "") -> Text:
    # Messages quote files and plug-ins, which must not be able to drive the terminal.
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text), style=style)


def _style(cell: Cell, *, quoted: bool) -> str:
    if cell.best:
        return "bold"
    return "dim" if quoted else _STYLES.get(cell.text, "")


def _cells(line: Line, *, indent: bool) -> list[Text]:
    """Quoted figures stand in quotation marks, as a pipe has no colour."""
    texts = [line.label, *(f'"{c}"' if line.quoted and c.text else str(c) for c in line.cells[1:])]
    styles = [_style(cell, quoted=line.quoted) for cell in line.cells]
    cells = [
        _text(text.replace("\n", " "), style) for text, style in zip(texts, styles, strict=True)
    ]
    return [Text("  " * (indent + line.continues + line.cells[0].depth)) + cells[0], *cells[1:]]


class Terminal:
    def __init__(self, *, silent: bool = False) -> None:
        # Wider than any table: a narrow terminal may wrap a line, but no digit is ever cut off.
        self._console = Console(width=10_000, highlight=False, quiet=silent)

    def line(self, text: str = "", style: str = "") -> None:
        self._console.print(_text(text, style), soft_wrap=True)

    def table(self, table: Table, *, caption: bool = True) -> None:
        shown = RichTable(
            box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        spans = table.spans or [""] * len(table.columns)
        for i, (span, column) in enumerate(zip(spans, table.columns, strict=True)):
            head = _text(f"{span}\n{column}" if table.spans else column)
            shown.add_column(head, justify="right" if i in table.numeric else "left")
        for group, line in table.lines():
            shown.add_row(*_cells(line, indent=bool(group)))
        rendered = self._console.render_lines(shown, pad=False)
        body = len(rendered) - sum(map(len, table.groups.values()))

        self.line()
        self.line(table.title, "bold")
        self._segments(rendered[:body] if table.groups else [])
        for heading, lines in table.groups.items():
            if heading:
                self.line(heading, "italic")
            self._segments(rendered[body : body + len(lines)])
            body += len(lines)
        for note in table.notes + table.caption * caption:
            self.line(note)

    def tables(self, tables: Sequence[Table]) -> None:
        """A caption that the next table repeats is printed once."""
        for table, following in zip(tables, [*tables[1:], None], strict=False):
            self.table(table, caption=following is None or following.caption != table.caption)

    def _segments(self, lines: Iterable[list[Segment]]) -> None:
        for segments in lines:
            line = Text.assemble(*((part.text, part.style or "") for part in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)

    def verdicts(self, entries: Iterable[Entry], *, problems_only: bool) -> None:
        hidden = set(Status) - {Status.FAIL, Status.NOT_CHECKED} if problems_only else set()
        for entry in entries:
            shown = [
                verdict
                for stage, verdicts in entry.verdicts.items()
                for verdict in verdicts
                if verdict.status not in hidden or entry.stage_status(stage) is Status.NOT_CHECKED
            ]
            if shown:
                self.line(entry.label, "bold")
            for verdict in shown:
                word = status_word(verdict.status)
                said = _text(f"  {verdict.name}: {verdict.summary}")
                self._console.print(
                    Text.assemble("  ", (word, _STYLES[word]), said), soft_wrap=True
                )
                for detail in verdict.details:
                    self.line(f"        {detail}")
