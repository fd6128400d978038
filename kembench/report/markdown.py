"""A run as a Markdown page."""

import re
import shlex

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from kembench.paths import data_root
from kembench.report import tables
from kembench.results import Run


def escape(value: object) -> str:
    """Keeps text from being read as Markdown or HTML. An underscore inside a word is inert."""
    text = " ".join(str(value).split())
    return re.sub(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def render(run: Run) -> str:
    environment = Environment(
        loader=FileSystemLoader(data_root() / "reports" / "templates"),
        undefined=StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("run.md.j2").render(
        run=run,
        command=shlex.join(["kembench", *run.command]),
        tables=tables.all_tables(run),
        conditions=tables.conditions(run),
        status_word=tables.status_word,
    )
