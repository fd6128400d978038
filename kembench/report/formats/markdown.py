"""A report as a Markdown page."""

import re
import shlex
from collections.abc import Sequence

from kembench.records import Run
from kembench.records.verdict import Status
from kembench.report.document import WARNING, Report
from kembench.report.formats.templates import render_template
from kembench.report.tables import regressions
from kembench.report.tables.leaks import full_listing
from kembench.report.tables.statuses import status_word


def escape(value: object) -> str:
    """Keeps text from being read as Markdown or HTML. An underscore inside a word is inert."""
    text = " ".join(str(value).split())
    return re.sub(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def render(report: Report) -> str:
    values = {
        "warning": WARNING,
        "status_word": status_word,
        "join": shlex.join,
        "full_listing": full_listing,
    }
    return render_template("report.md.j2", escape, report=report, **values)


def render_summary(runs: Sequence[Run]) -> str:
    """Of `regress`, for a pull request."""
    problems = [
        (entry, verdict)
        for entry in regressions.entries(runs)
        for verdicts in entry.verdicts.values()
        for verdict in verdicts
        if verdict.status in (Status.FAIL, Status.NOT_CHECKED)
    ]
    values = {"table": regressions.table(runs), "problems": problems, "status_word": status_word}
    return render_template("summary.md.j2", escape, **values)
