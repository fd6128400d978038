"""A table's conditions and figures as LaTeX macros, so that a paper's text agrees with it."""

import re
import unicodedata
from collections.abc import Iterator

from kembench.report.formats import latex
from kembench.report.formats.latex_text import escape
from kembench.report.tables.table import Cell, Table

# A key that is gone stops LaTeX, where it could else print nothing or an old figure.
_LOOKUP = r"""\providecommand\kembench[1]{%
  \ifcsname kembench/#1\endcsname\csname kembench/#1\endcsname
  \else\errmessage{kembench has no figure called #1}\fi}%
"""


def _key(text: str) -> str:
    """In characters that are safe within \\csname. A Greek letter gives its name."""
    spelt = ""
    for character in unicodedata.normalize("NFKD", text.replace("\u2032", "'")):
        name = unicodedata.name(character, "")
        if name.startswith("GREEK"):
            spelt += name.rpartition(" ")[2]
        elif not unicodedata.combining(character):
            spelt += character
    return re.sub(r"[^a-z0-9/'+.]+", "-", spelt.lower()).strip("-")


def _number(text: str) -> str:
    """For text and for mathematics."""
    escaped = re.sub(r"(?<=\d),(?=\d)", "{,}", escape(text))
    return re.sub(r"^-", r"\\ensuremath{-}", escaped)


def _of_cell(key: str, cell: Cell) -> Iterator[tuple[str, str]]:
    yield key, _number(cell.text)
    if cell.interval and cell.value is not None and cell.interval[0] != cell.interval[1]:
        decimals = re.search(r"\.(\d+)", cell.text)
        digits = len(decimals[1]) if decimals else 0
        percent = "%" if cell.text.endswith("%") else ""
        for name, end in zip(("low", "high"), cell.interval, strict=True):
            yield f"{key}/{name}", _number(f"{end:z,.{digits}f}{percent}")


def _figures(table: Table) -> Iterator[tuple[str, str]]:
    for _, line in table.lines():
        row = "/".join(_key(cell.text) for cell in line.cells[: table.numeric.start])
        for place in table.numeric:
            if (cell := line.cells[place]).value is None:
                continue
            span = table.span(place)
            column = _key(f"{span} {table.head(place).text}")
            yield from _of_cell(f"{row}/{column}" + ("/quoted" if line.quoted else ""), cell)


def render(table: Table) -> str:
    definitions = {name: escape(text) for name, text in table.facts.items()}
    definitions["caption"] = escape(latex.caption(table))
    definitions["notes"] = latex.all_notes(latex.for_paper(table))
    for key, text in _figures(table):
        unique, number = key, 1
        while unique in definitions:
            number += 1
            unique = f"{key}.{number}"
        definitions[unique] = text
    lines = [
        rf"\expandafter\gdef\csname kembench/{table.name}/{key}\endcsname{{{text}}}%"
        for key, text in definitions.items()
    ]
    usage = rf"% By kembench. After \input of this file, write \kembench{{{table.name}/caption}}."
    return "\n".join([usage, _LOOKUP + "\n".join(lines), ""])
