"""A report as one HTML page that needs no network."""

import base64
import itertools
import shlex
from collections.abc import Sequence

from kembench.report.document import WARNING, Report
from kembench.report.formats.charts import Chart
from kembench.report.formats.marks import letters, off_numbers
from kembench.report.formats.templates import render_template
from kembench.report.tables.leaks import full_listing
from kembench.report.tables.statuses import status_word
from kembench.report.tables.table import TONES, Line, Table


def _rows(lines: Sequence[Line]) -> list[list[Line]]:
    """Our line and the quoted one under it are sorted and filtered as one."""
    rows: list[list[Line]] = []
    for line in lines:
        if line.continues:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows


def _spans(table: Table) -> list[tuple[str, int]]:
    return [(span, len(list(columns))) for span, columns in itertools.groupby(table.spans)]


def _notes_of(table: Table, marks: str) -> str:
    return " ".join(table.marked_notes[mark] for mark in marks.split())


def _image(chart: Chart) -> str:
    # As an image, an SVG can neither run a script nor clash with the page's ids.
    return f"data:image/svg+xml;base64,{base64.b64encode(chart.svg.encode()).decode()}"


def render(report: Report, charts: Sequence[Chart]) -> str:
    helpers = {"rows": _rows, "spans": _spans, "notes_of": _notes_of, "image": _image}
    return render_template(
        "report.html.j2",
        None,
        report=report,
        charts=charts,
        warning=WARNING,
        tones=TONES,
        status_word=status_word,
        full_listing=full_listing,
        join=shlex.join,
        letters=letters,
        off_numbers=off_numbers,
        **helpers,
    )
