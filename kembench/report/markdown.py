"""A report as a Markdown page."""

import re
import shlex

from kembench.report.document import WARNING, Report
from kembench.report.tables import status_word
from kembench.report.templates import render_template


def escape(value: object) -> str:
    """Keeps text from being read as Markdown or HTML. An underscore inside a word is inert."""
    text = " ".join(str(value).split())
    return re.sub(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def render(report: Report) -> str:
    values = {"warning": WARNING, "status_word": status_word, "join": shlex.join}
    return render_template("report.md.j2", escape, report=report, **values)
