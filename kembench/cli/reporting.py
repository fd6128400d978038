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
from kembench.papers.definition import OMISSIONS
from kembench.records import Run, outline
from kembench.report.formats import junit
from kembench.report.formats.terminal import Terminal
from kembench.workflows import reporting
from kembench.workflows.present import Present
from kembench.workflows.variants import load_catalog

FORMATS = (
    "terminal",
    "markdown",
    "latex",
    "tabular",
    "macros",
    "csv",
    "json",
    "gbench",
    "supercop",
)


def _print(made: reporting.ComposedReport, form: str) -> None:
    from kembench.report.formats import (
        frames,
        google_benchmark,
        latex,
        latex_macros,
        markdown,
        supercop,
    )

    report = made.report
    is_single = len(report.tables) == 1 or made.shown[-1].name == "comparison"
    if form in ("csv", "tabular") and not is_single:
        raise InputError(
            f"--format {form} prints one table; each has a file in the report's folder"
        )
    if form in ("gbench", "supercop") and not (made.timed and made.timed.race):
        raise InputError(f"--format {form} needs a run with timings")
    writers = {
        "markdown": lambda: markdown.render(report),
        "latex": lambda: "\n".join(map(latex.render_table, report.tables)),
        "tabular": lambda: latex.render_tabular(made.shown[-1]),
        "macros": lambda: "".join(map(latex_macros.render, report.tables)),
        "csv": lambda: frames.csv(made.shown[-1]),
        "json": lambda: frames.json_text(report),
        "gbench": lambda: google_benchmark.render(made.timed) if made.timed else "",
        "supercop": lambda: supercop.render(made.timed) if made.timed else "",
    }
    sys.stdout.write(writers[form]())


def _compose(
    words: Sequence[str], tables: Sequence[str], catalog: Catalog, results: Path, *, history: bool
) -> tuple[reporting.ComposedReport, list[Run]]:
    """The report, and the runs that it is about."""
    places, selectors = reporting.split_words(words, results)
    if not places and not history:
        made, archive = reporting.from_results(results, catalog, tables, selectors)
        return made, archive.runs

    files = [place for place in places if place.is_file()]
    named = [run for run in map(outline, files) if run]  # here a bad file is an error
    if named and len(files) == len(places) and not (tables or selectors or history):
        others = reporting.files_beside(files, results)
        return reporting.of_named_runs(named, [*files, *others]), named

    places = places or ([results] if results.is_dir() else [])
    archive = reporting.named_archive(places, results, None if history else Present(catalog))
    if not archive.runs and not tables and not selectors:
        raise reporting.no_run_in(places or [results])
    if history:
        return reporting.of_history(archive, catalog, selectors), named or archive.runs
    return reporting.compose(archive, catalog, tables, selectors), named or archive.runs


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
@click.option(
    "--omit",
    "omitted",
    type=click.Choice(OMISSIONS, case_sensitive=False),
    multiple=True,
    help="Leave these out of the tables. It may be repeated.",
)
@click.option("--history", is_flag=True, help="Chart the stored runs over commits.")
@options.per_scheme
@options.sources
@options.destination_with_junit
def report(
    words: Sequence[str],
    tables: Sequence[str],
    form: str,
    omitted: Sequence[str],
    history: bool,
    per_scheme: bool,
    sources: Sequence[Path],
    destination: options.Destination,
) -> int:
    """Make tables, claims and charts from stored runs.

    \b
    Examples:
      kembench report
      kembench report --table nev-2 --format latex
      kembench report results/20261231-032902-9376f9f.json
    """
    if per_scheme and (history or tables):
        raise InputError("--per-scheme shows one run; leave out --table and --history")
    output = destination.output
    made, runs = _compose(words, tables, load_catalog(sources), output.results, history=history)
    if per_scheme:
        made = reporting.of_best_implementations(made)
    made = made.without(omitted)
    if destination.junit:
        write_atomically(destination.junit, junit.render(*runs))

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
