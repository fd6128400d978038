"""Tables and verdicts on standard output: coloured in a terminal, plain in a pipe."""

import re
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from kembench.report.table import Table
from kembench.report.tables import status_word
from kembench.results import Entry
from kembench.verdict import Status

_STYLES = {
    "pass": "green",
    "FAIL": "bold red",
    "expected leak": "magenta",
    "not checked": "yellow",
    "not applicable": "dim",
}
_RULE_UNDER_HEAD = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


def _text(text: str, style: str = "") -> Text:
    # Messages quote files and plug-ins, which must not be able to drive the terminal.
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text), style=style)


class Terminal:
    def __init__(self) -> None:
        # Wider than any table: a narrow terminal may wrap a line, but no digit is ever cut off.
        self._console = Console(width=10_000, highlight=False)

    def line(self, text: str = "", style: str = "") -> None:
        self._console.print(_text(text, style), soft_wrap=True)

    def table(self, table: Table) -> None:
        shown = RichTable(
            box=_RULE_UNDER_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
        )
        for i, column in enumerate(table.columns):
            shown.add_column(_text(column), justify="right" if i in table.numeric else "left")
        for heading, rows in table.groups.items():
            if heading:
                shown.add_row(_text(heading, "italic"))
            for first, *rest in rows:
                cells = (_text(cell, _STYLES.get(cell, "")) for cell in rest)
                shown.add_row(_text(f"  {first}" if heading else first), *cells)
        self.line()
        self.line(table.title, "bold")
        for segments in self._console.render_lines(shown, pad=False):
            line = Text.assemble(*((part.text, part.style or "") for part in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
        for note in table.notes:
            self.line(note)

    def verdicts(self, entries: Iterable[Entry], *, problems_only: bool) -> None:
        hidden = (Status.PASS, Status.EXPECTED, Status.NOT_APPLICABLE) if problems_only else ()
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
