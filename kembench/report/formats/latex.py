"""Tables in LaTeX. They need the packages booktabs, graphicx and longtable."""

import itertools
import re
import unicodedata

import pandas as pd

from kembench.report.document import WARNING, Report
from kembench.report.tables.table import Cell, Line, Table

_LINES_A_PAGE = 45
_FLOATS_AT_A_TIME = 8  # LaTeX holds only so many that it has not yet placed

_SPECIAL = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    # After a row's end, these would be read as its options.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_GREEK = "alpha beta gamma delta epsilon zeta eta kappa mu pi rho sigma tau phi chi psi omega"
_SYMBOLS = {
    "PRIME": "'",
    "MULTIPLICATION SIGN": r"\times",
    "MINUS SIGN": "-",
    "MIDDLE DOT": r"\cdot",
    "MICRO SIGN": r"\mu",
    "PLUS-MINUS SIGN": r"\pm",
    "ALMOST EQUAL TO": r"\approx",
    "LESS-THAN OR EQUAL TO": r"\le",
    "GREATER-THAN OR EQUAL TO": r"\ge",
    "RIGHTWARDS ARROW": r"\to",
    "GREEK SMALL LETTER LAMDA": r"\lambda",
    **{f"GREEK SMALL LETTER {name.upper()}": f"\\{name}" for name in _GREEK.split()},
    **{f"GREEK CAPITAL LETTER {name.upper()}": f"\\{name}" for name in ("Delta", "Phi", "Psi")},
}
# Accents and punctuation that pdflatex sets from UTF-8 without another package.
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u0327"
_NATIVE = "\u00df\u00e6\u00f8\u00e5\u2013\u2014\u2018\u2019\u201c\u201d\u2026\u00a7"


def _character(character: str) -> str:
    if character.isascii() and character.isprintable():
        return _SPECIAL.get(character, character)
    if symbol := _SYMBOLS.get(unicodedata.name(character, "")):
        return f"${symbol}$"
    accented = character <= "\u00ff" and unicodedata.normalize("NFD", character)[-1] in _ACCENTS
    return character if accented or character in _NATIVE else f"{{[}}U+{ord(character):04X}{{]}}"


def escape(text: str) -> str:
    escaped = "".join(map(_character, " ".join(text.split())))
    return re.sub(r"-(?=-)", "-{}", escaped)


def _marked(text: str, marks: str) -> str:
    numbers = ",".join(re.findall(r"\d+", marks))
    return f"{text}$^{{{numbers}}}$" if numbers else text


def _cell(cell: Cell, *, quoted: bool) -> str:
    text = escape(cell.text)
    if cell.value is not None and text.startswith("-"):
        text = f"$-${text[1:]}"
    return _marked(rf"\textit{{{text}}}" if quoted and text else text, cell.marks)


def _row(line: Line) -> list[str]:
    label = _cell(line.cells[0], quoted=False)
    if line.quoted:
        label = r"\quad\textit{quoted}" if line.continues else rf"{label} \textit{{(quoted)}}"
    return [label, *(_cell(cell, quoted=line.quoted) for cell in line.cells[1:])]


def _head(text: str) -> str:
    match = re.fullmatch(r"(.*?)((?: ?\[\d+\])*)", text, re.DOTALL)
    assert match is not None
    return _marked(escape(match[1]), match[2])


def _body(table: Table) -> list[str]:
    """The lines between the rules."""
    width, rows = len(table.columns), []
    for heading, lines in table.groups.items():
        if heading:
            # A paragraph that takes no width from the columns, however long it is.
            box = rf"\parbox[t]{{0.6\linewidth}}{{\strut\textbf{{{_head(heading)}}}\strut}}"
            rows.append(rf"\addlinespace\makebox[0pt][l]{{{box}}} \\")
        frame = pd.DataFrame(map(_row, lines), columns=range(width))
        rows += frame.style.hide(axis="index").hide(axis="columns").to_latex().splitlines()[1:-1]
    return rows


def _heading(table: Table) -> list[str]:
    lines = [r"\toprule"]
    if table.spans:
        cells, rules, at = [], [], 1
        for span, columns in itertools.groupby(table.spans):
            count = len(list(columns))
            cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(span)}}}")
            if span:
                rules.append(rf"\cmidrule(lr){{{at}-{at + count - 1}}}")
            at += count
        lines += [" & ".join(cells) + r" \\", "".join(rules)]
    return [*lines, " & ".join(map(_head, table.columns)) + r" \\", r"\midrule"]


def render_table(table: Table) -> str:
    columns = "".join("r" if i in table.numeric else "l" for i in range(len(table.columns)))
    parts = (part.rstrip(".") + "." for part in (table.title, *table.caption))
    caption = rf"\caption{{{escape(' '.join(parts))}}}\label{{tab:{table.name}}}"
    notes = [
        re.sub(r"^\{\[\}(\d+)\{\]\} ", r"$^{\1}$", escape(note)) + r"\par" for note in table.notes
    ]
    if notes:
        notes = [r"{\footnotesize\raggedright", *notes, "}"]
    heading, body = _heading(table), _body(table)
    if len(body) + 2 * len(table.notes) > _LINES_A_PAGE:
        lines = [
            rf"{{\scriptsize\setlength\tabcolsep{{2pt}}\setlength\LTcapwidth{{\linewidth}}\begin{{longtable}}{{{columns}}}",
            *(caption + r" \\", *heading, r"\endfirsthead", *heading, r"\endhead"),
            *(*body, r"\bottomrule", r"\end{longtable}}", *notes),
        ]
    else:
        lines = [
            *(r"\begin{table}[htbp]\centering", caption),
            *(rf"\sbox0{{\small\begin{{tabular}}{{{columns}}}", *heading, *body),
            r"\bottomrule\end{tabular}}",
            r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi\par\smallskip",
            *(*notes, r"\end{table}"),
        ]
    return "\n".join(lines) + "\n"


def render(report: Report) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=15mm]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
        r"\begin{document}",
        rf"\section*{{{escape(report.title)}}}",
        escape(WARNING),
    ]
    for heading, tables in report.sections.items():
        lines.append(rf"\subsection*{{{escape(heading)}}}")
        for number, table in enumerate(tables, 1):
            lines.append(render_table(table))
            if number % _FLOATS_AT_A_TIME == 0:
                lines.append(r"\clearpage")
        lines.append(r"\clearpage")
    return "\n".join([*lines, r"\end{document}", ""])
