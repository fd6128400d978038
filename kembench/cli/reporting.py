"""The command `report`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from kembench.catalog import Catalog
from kembench.cli import options
from kembench.errors import InputError
from kembench.host.files import write_atomically
from kembench.host.paths import shown
from kembench.records import outline, run_files
from kembench.report.archive import Archive
from kembench.report.formats import junit
from kembench.report.formats.terminal import Terminal
from kembench.workflows import reporting
from kembench.workflows.present import Present

FORMATS = ("terminal", "markdown", "latex", "csv", "json", "gbench")


def _print(made: reporting.ComposedReport, form: str) -> None:
    from kembench.report.formats import frames, google_benchmark, latex, markdown

    report = made.report
    if form == "csv" and len(report.tables) != 1 and made.shown[-1].name != "comparison":
        raise InputError("--format csv prints one table; each has a file in the report's folder")
    if form == "gbench" and made.timed is None:
        raise InputError("--format gbench needs a run with timings")
    writers = {
        "markdown": lambda: markdown.render(report),
        "latex": lambda: "\n".join(map(latex.render_table, report.tables)),
        "csv": lambda: frames.csv(made.shown[-1]),
        "json": lambda: frames.json_text(report),
        "gbench": lambda: google_benchmark.render(made.timed) if made.timed else "",
    }
    sys.stdout.write(writers[form]())


@click.command("report")
@click.argument(
    "words",
    metavar="[RUN | FOLDER | SELECTOR]...",
    nargs=-1,
    shell_complete=options.complete_selector,
)
@options.tables
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    default="terminal",
    help="What to print.",
)
@click.option("--history", is_flag=True, help="Chart the stored runs over commits.")
@options.sources
@options.destination_with_junit
def report(
    words: Sequence[str],
    tables: Sequence[str],
    form: str,
    history: bool,
    sources: Sequence[Path],
    destination: options.Destination,
) -> int:
    """Make tables, claims and charts from stored runs.

    \b
    Examples:
      kembench report
      kembench report --table nev-2 --format latex
      kembench report results/20261225-151730-9531e62.json
    """
    output, catalog = destination.output, Catalog.load(sources)
    places, selectors = reporting.split_words(words, output.results)
    files = [place for place in places if place.is_file()]
    named = [run for run in map(outline, files) if run]  # here a bad file is an error
    usual = [output.results] if output.results.is_dir() else []
    present = None if history else Present(catalog)
    archive = Archive.load(run_files(places or usual), present=present)
    if not archive.runs and not tables and not selectors:
        where = ", ".join(map(shown, places or [output.results]))
        raise InputError(f"{where} holds no run; make one with `bench` or the main job")

    if history:
        made = reporting.of_history(archive, catalog, selectors)
    elif named and len(files) == len(places) and not tables and not selectors:
        made = reporting.of_named_runs(named, [*files, *run_files(usual)])
    else:
        made = reporting.compose(archive, catalog, tables, selectors)
    if destination.junit:
        write_atomically(destination.junit, junit.render(*(named or archive.runs)))

    page = made.write(output)
    if destination.json or form != "terminal":
        _print(made, "json" if destination.json else form)
        return 0
    terminal = Terminal()
    if made.report.featured:
        terminal.verdicts(made.report.featured.entries, problems_only=True)
    terminal.tables(made.shown)
    terminal.line(f"Report: {shown(page)}")
    return 0
