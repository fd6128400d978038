"""The output of the commands that make runs. What matters most comes last, and stays on screen."""

from collections.abc import Sequence
from pathlib import Path

from kembench.catalog import Catalog
from kembench.cli.common import print_json
from kembench.cli.options import Destination
from kembench.host.files import write_atomically
from kembench.host.paths import Output, shown
from kembench.records import run_files
from kembench.report import best, document
from kembench.report.archive import Archive
from kembench.report.formats import junit, markdown, summary
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import prepared
from kembench.report.tables.matrix import grid
from kembench.stages.ct.matrix import LEVELS
from kembench.workflows import reporting
from kembench.workflows.journal import StoredRun


def _begin(
    stored: Sequence[StoredRun], destination: Destination, *, problems_only: bool = True
) -> Terminal:
    """Gives the verdicts. With --json, the terminal that it returns is silent."""
    runs = [run for run, _ in stored]
    if destination.junit:
        write_atomically(destination.junit, junit.render(*runs))
    terminal = Terminal(silent=destination.json)
    terminal.verdicts((entry for run in runs for entry in run.entries), problems_only=problems_only)
    return terminal


def _end(stored: Sequence[StoredRun], destination: Destination) -> None:
    if destination.json:
        print_json([entry for run, path in stored for entry in summary.render(run, path)])


def _where(stored: StoredRun) -> str:
    run, path = stored
    return f"Run: {shown(path)} (seed {run.seed})"


def _write_page(
    stored: StoredRun, output: Output, *, per_scheme: bool = False
) -> tuple[document.Report, Path]:
    """Markdown alone, which is quick."""
    run, path = stored
    if run.race:
        digests = {entry.binary_sha256 for entry in run.entries if entry.binary_sha256}
        others = (file for file in run_files([output.results]) if file != path)
        run = Archive.load(others, digests).with_checks(run)
        if per_scheme:
            run = best.best_of_each_scheme(run)
    report, page = document.of_runs([run], "kembench run"), output.reports / f"{run.id}.md"
    write_atomically(page, markdown.render(report))
    return report, page


def _deliver(made: reporting.ComposedReport, output: Output, terminal: Terminal) -> None:
    page = made.write(output)
    terminal.tables(made.shown)
    terminal.line(f"Report: {shown(page)}")


def show_stage(
    stored: Sequence[StoredRun], destination: Destination, *, per_scheme: bool = False
) -> None:
    """There is one run for each kind of CPU."""
    terminal = _begin(stored, destination, problems_only=any(run.race for run, _ in stored))
    for each in stored:
        report, page = _write_page(each, destination.output, per_scheme=per_scheme)
        for line in ("", _where(each), f"Report: {shown(page)}"):
            terminal.line(line)
        terminal.tables(report.tables[::-1])
    _end(stored, destination)


def show_matrix(stored: Sequence[StoredRun], destination: Destination) -> None:
    terminal = _begin(stored, destination)
    for each in stored:
        _write_page(each, destination.output)
        for line in ("", _where(each), "", *grid(each[0].entries, LEVELS)):
            terminal.line(line)
    _end(stored, destination)


def show_headline(stored: StoredRun, destination: Destination) -> None:
    terminal, run = _begin([stored], destination), stored[0]
    terminal.line(_where(stored))
    report = document.of_runs([run], "kembench: headline report")
    tables = [table for table in report.tables if table.name == prepared.NAME]
    made = reporting.ComposedReport("headline", report, run, [*tables, *report.tables[1::-1]])
    _deliver(made, destination.output, terminal)
    _end([stored], destination)


def show_tables(
    stored: Sequence[StoredRun], catalog: Catalog, tables: Sequence[str], destination: Destination
) -> None:
    """These tables, or all, from every stored run."""
    terminal, output = _begin(stored, destination), destination.output
    made, _ = reporting.from_results(output.results, catalog, tables)
    _deliver(made, output, terminal)
    _end(stored, destination)
