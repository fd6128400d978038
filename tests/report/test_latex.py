"""Tables as an author submits them: compiled in the classes of LNCS and IEEE."""

import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored_runs import PAIR, fail

from kembench.host.system import has_tex_file
from kembench.report.formats import latex, latex_macros
from kembench.report.formats.latex_text import escape
from kembench.report.formats.marks import letters, off_numbers
from kembench.report.tables.table import Cell, Table

pytest_plugins = ["stored_runs"]

CLASSES = {"llncs": r"\documentclass{llncs}", "IEEEtran": r"\documentclass[conference]{IEEEtran}"}
in_both_classes = pytest.mark.parametrize("kind", CLASSES)
needs_tex = pytest.mark.skipif(
    not all(map(has_tex_file, ["llncs.cls", "IEEEtran.cls", "ptmr7t.tfm"])),
    reason="texlive-publishers or texlive-fonts-recommended is not installed",
)

TIMES = {
    "kyber512/ref": 61_000,
    "nev512/ref": 30_000,
    "mlkem512/ref": 57_500,
    "ctru512/ref": 8_400,
    "cntr512/ref": 44_000,
    "kyber768/ref": 99_000,
    "mlkem768/ref": 165_100,
    "nev1024/ref": 70_000,
    "ntruhrss701/ref": 1_950_000,
}
TEN_BY_EIGHT = r"""
title = "Speed and size at levels 1 and 3"
implementation = "ref"
baseline = "Kyber-512"
columns = [
    { group = "kilocycles", title = "keypair", figure = "keypair", unit = "kilocycles" },
    { group = "kilocycles", title = "enc", figure = "enc", unit = "kilocycles", best = "lowest" },
    { group = "kilocycles", title = "dec", figure = "dec", unit = "kilocycles" },
    { title = "speed-up", figure = "round_trip", compare = "speedup", best = "highest" },
    { group = "bytes", title = "pk", latex = '$|\mathit{pk}|$', figure = "pk", best = "lowest" },
    { group = "bytes", title = "ct", figure = "ct" },
    { group = "bytes", title = "stack", figure = "stack" },
    { title = "log₂ δ", figure = "failure", method = "paper" },
]
rows = [
    { label = "Kyber-512", latex = 'Kyber-512~\cite{kyber}', subject = "kyber512" },
    { label = "ML-KEM-512", subject = "mlkem512" },
    { label = "NEV-512", subject = "nev512" },
    { label = "CTRU-512", latex = 'CTRU, $\eta = 3$', subject = "ctru512" },
    { label = "CNTR-512", subject = "cntr512", note = "With q₂ = 2¹⁰ ≤ q & 100% of $x$." },
    { label = "Kyber-768", subject = "kyber768" },
    { label = "ML-KEM-768", subject = "mlkem768" },
    { label = "NEV-1024", subject = "nev1024" },
    { label = "NTRU-HRSS", subject = "ntruhrss701" },
    { label = "BAT", published = [29400, 11.1, 59.7, "", 521, 473, "", -146], source = "Fouque et al.", machine = "Core i5" },
]
"""  # noqa: E501
# It stops LaTeX at a tabular whose type is smaller than a footnote's.
GUARD = r"""\makeatletter{\footnotesize\xdef\least{\f@size}}
\AddToHook{env/tabular/begin}{\ifdim\f@size pt<\least pt \errmessage{too small}\fi}\makeatother"""


def compiled(folder, kind, body):
    """The log. Without graphicx, nothing can be scaled."""
    bibliography = r"\begin{thebibliography}{1}\bibitem{kyber}Bos et al.\end{thebibliography}"
    preamble = [CLASSES[kind], r"\usepackage{booktabs}", r"\begin{document}", GUARD]
    lines = [*preamble, r"\section{Results}", body, r"\clearpage", bibliography, r"\end{document}"]
    (folder / "paper.tex").write_text("\n".join(lines))
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    for _ in range(2):
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def assert_clean(log):
    assert "Output written" in log, log[-1500:]
    assert not re.findall(r"Overfull.*|Float too large.*|(?:Citation|Reference) .* undefined", log)


@pytest.fixture
def table(store, report):
    store(TIMES, cpu="AMD EPYC 7B13 64-Core Processor", change=fail("ct", "taint"))
    (made,) = report(TEN_BY_EIGHT).tables
    return made


@needs_tex
@in_both_classes
def test_ten_rows_and_eight_columns_fit(table, tmp_path, kind):
    text = latex.render_table(table)
    assert_clean(compiled(tmp_path, kind, text))
    assert text.count(r"\toprule") == text.count(r"\caption") == 1
    assert r"Kyber-512~\cite{kyber}" in text
    assert r"CTRU, $\eta = 3$" in text
    assert r"log\textsubscript{2} $\delta$" in text
    assert r"2\textsuperscript{10} $\le$ q \& 100\% of \$x\$" in text
    assert r"NTRU-HRSS \mbox{\bfseries(fails ct)}" in text
    assert "Quoted from Fouque et al. (Core i5)" in text
    assert len(re.search(r"\\caption\{(.*)\}\\label", text)[1]) < 140


@needs_tex
@in_both_classes
def test_the_bare_tabular_and_its_macros(table, tmp_path, kind):
    tabular, macros = latex.render_tabular(table), latex_macros.render(table)
    assert r"\caption" not in tabular
    (tmp_path / "tabular.tex").write_text(tabular)
    (tmp_path / "macros.tex").write_text(macros)
    body = r"""\input{macros}
        \typeout{GOT \kembench{mine/nev-512/speed-up} \kembench{mine/bat/bytes-pk/quoted}}
        On \kembench{mine/machine}, $\kembench{mine/nev-512/log2-delta}$.
        \begin{table*}\caption{Ours, with \kembench{mine/compiler}.}
        \centering\footnotesize\setlength\tabcolsep{2pt}\input{tabular}\par
        \kembench{mine/notes}\end{table*}"""
    log = compiled(tmp_path, kind, body)
    assert_clean(log)
    speedup = next(line.cells[4].text for _, line in table.lines() if "NEV-512" in line.label)
    assert f"GOT {speedup} 521" in log
    gone = compiled(tmp_path, kind, r"\input{macros}\kembench{mine/saber/speed-up}")
    assert "no figure called mine/saber/speed-up" in gone


@needs_tex
@in_both_classes
def test_a_table_beyond_a_page_is_cut_up_and_loses_no_cell(tmp_path, kind):
    wide = Table("Wide", ["", *(f"column number {i}" for i in range(14))], range(1, 15), name="w")
    numbers = iter(range(10_000_000, 20_000_000, 7))
    for row in range(50):
        figures = (Cell(f"{n:,}", n) for n, _ in zip(numbers, range(14), strict=False))
        label = Cell("a long label " * (row % 5 + 1), marks=wide.marks(f"Note {row % 30}. " * 9))
        wide.add([label, *figures], f"Group {row // 20} " * 30)
    text = latex.render_table(wide)
    assert_clean(compiled(tmp_path, kind, text))
    assert all(text.count(c.text) == 1 for _, line in wide.lines() for c in line.cells[1:])
    assert all(f"Note {number}." in text for number in range(30))


def test_numbers_line_up_on_the_point():
    table = Table("", ["", "x"], range(1, 2))
    for text in ("1,165", "8.40", "-44.1"):
        table.add(["row", Cell(text, 0)])
    cells = re.findall(r"row & (.*) \\\\", latex.render_tabular(table))
    assert cells == [r"1,165\hphantom{.00}", "8.40", r"$-$44.1\hphantom{0}"]


def test_no_mark_sits_on_a_number_and_no_note_is_lost(table):
    printed = off_numbers(table)
    figures = [line.cells[i] for _, line in printed.lines() for i in printed.numeric]
    assert any(line.cells[i].marks for _, line in table.lines() for i in table.numeric)
    assert not any(cell.marks for cell in figures if cell.value is not None)
    assert all(note in " ".join(printed.notes) for note in table.marked_notes.values())


def test_a_moved_mark_says_which_column_it_means():
    table = Table("", ["", "x", "y"], range(1, 3))
    table.add(["one", Cell("1", 1, marks=table.marks("Rough.")), Cell("2", 2)])
    table.add(["two", Cell("3", 3), Cell("4", 4)])
    printed = off_numbers(table)
    assert [line.label for _, line in printed.lines()] == ["one [1]", "two"]
    assert printed.notes == ["[1] Under x: Rough."]
    assert letters("[27] [1] [26]") == "a,z,aa"


@pytest.mark.parametrize("form", ["latex", "tabular", "markdown", "csv", "terminal"])
def test_a_finding_outlives_statuses_and_notes(store, kembench, form):
    store(PAIR, change=fail("ct", "taint"))
    options = ["--format", form, "--omit", "statuses", "--omit", "notes"]
    lines = kembench("report", *PAIR, *options).stdout.splitlines()
    (marked,) = (line for line in lines if "fails ct" in line)
    assert "nev512/ref" in marked
    assert not any("Symmetric" in line or " pass " in line for line in lines)


def test_only_the_key_latex_is_latex(store, report):
    store(PAIR)
    (table,) = report(r"""
        columns = [{ title = '\bf pk [1]', figure = "pk" }]
        rows = [{ label = '\input{x}', group = "$ [2]", subject = "nev512", note = '\cite{y}' }]
        notes = ['[3] \relax']
    """).tables
    for text in (latex.render_table(table), latex.render_tabular(table)):
        assert not re.search(r"\\(bf|input|cite)\b", text)
        assert "pk {[}1{]}" in text
        assert r"\$ {[}2{]}" in text


@given(st.text())
def test_no_text_becomes_a_latex_command(text):
    commands = r"\\text(backslash|ascii\w+|less|greater|bar)\{\}|\\[#$%&_{}]|\\[`'^~\"cvHu]\{\w\}"
    symbols = r"\$(\^?\\[A-Za-z]+( [A-Z])?|''?|-)\$|\{[][*]?\}"
    rest = re.sub(f"{commands}|{symbols}", "", escape(text))
    rest = re.sub(r"\\textsu(b|per)script\{[^{}]*\}", "", rest)
    assert not set(rest) & set("\\{}$&#^_%~\n")
