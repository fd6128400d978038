"""The command `report`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from kembench.catalog import Catalog
from kembench.cli.parser import Options
from kembench.errors import InputError, suggest
from kembench.host.files import write_atomically
from kembench.host.paths import Output, shown
from kembench.papers.definition import Definition
from kembench.papers.library import NamedDefinition, load_definitions, with_rows
from kembench.papers.subjects import Subjects
from kembench.records import Run, outline, run_files
from kembench.report import document
from kembench.report.archive import Archive, machine_of
from kembench.report.figures import Figures
from kembench.report.formats import junit
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import overview, regressions
from kembench.report.tables.table import Table
from kembench.workflows.present import Present

if TYPE_CHECKING:
    from kembench.report.formats.charts import Chart


@dataclass(frozen=True)
class Made:
    name: str  # of its folder
    report: document.Report
    timed: Run | None  # the featured run, with its samples
    shown: Sequence[Table]  # in the terminal, in this order
    charts: Sequence["Chart"] = ()  # beside those of the featured run


def _made(name: str, report: document.Report, archive: Archive, tables: Sequence[Table]) -> Made:
    timed = None
    if featured := report.featured:
        labels = {entry.label for entry in featured.entries}
        whole = archive.with_checks(archive.with_samples(featured))
        timed = whole.model_copy(
            update={"entries": [e for e in whole.entries if e.label in labels]}
        )
    return Made(name, report, timed, tables)


def compose(
    archive: Archive, catalog: Catalog, tables: Sequence[str], selectors: Sequence[str] = ()
) -> Made:
    """The tables and plug-ins named, or else the newest comparison with every table and claim."""
    subjects = Subjects(catalog, archive.entries())
    if not tables and not selectors:
        report = document.of_runs(document.newest_runs(archive), "kembench: full report")
        first = report.tables[:1]
        if newest := regressions.shards(archive.runs):
            report.add("Regressions", [regressions.table(newest)])
            first = report.sections["Regressions"] if newest[0] is archive.runs[0] else first
        document.add_definitions(report, load_definitions([], subjects), archive, subjects)
        featured, yardstick = report.featured, catalog.sets["headline"][0].id
        machine = machine_of(featured) if featured and featured.race else None
        report.add(
            "Every plug-in", [overview.table(Figures(archive, subjects), machine, yardstick)]
        )
        return _made("all", report, archive, [*report.sections.get("Claims", [])[:1], *first])

    definitions = load_definitions(tables, subjects) if tables else []
    if selectors:
        named = Definition.model_construct(title="Plug-ins", plugins=[s.lower() for s in selectors])
        definitions.append(NamedDefinition("plug-ins", with_rows(named, subjects)))
    report = document.Report("kembench: report")
    document.add_definitions(report, definitions, archive, subjects)
    return _made(
        definitions[0].name if len(definitions) == 1 else "tables", report, archive, report.tables
    )


def deliver(made: Made, output: Output, terminal: Terminal | None) -> None:
    from kembench.report import writing  # pandas and Matplotlib are slow to import

    page = writing.write(made.report, made.timed, output.reports / made.name, made.charts)
    if terminal:
        terminal.tables(made.shown)
        terminal.line(f"Report: {shown(page)}")


def _print(made: Made, form: str) -> None:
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


def place_of(word: str, results: Path) -> Path | None:
    places = (Path(word), results / word, results / f"{word}.json")
    return next((place for place in places if word and place.exists()), None)


def _split(words: Sequence[str], results: Path) -> tuple[list[Path], list[str]]:
    """Runs and folders of runs, and the selectors."""
    places = {word: place_of(word, results) for word in words}
    selectors = [word for word, place in places.items() if place is None]
    for word in selectors:
        if word.lower().endswith((".json", ".gz")) or word[:8].isdigit():
            hint = suggest(Path(word).stem, (file.stem for file in results.glob("*.json")))
            raise InputError(f"'{word}' is neither a file nor a run in {shown(results)}.{hint}")
    for place in places.values():
        if place and place.suffix.lower() == ".toml":
            raise InputError(f"{shown(place)}: a table file goes after --table")
    return [place for place in places.values() if place], selectors


def run(options: Options) -> int:
    output, catalog = Output.under(options.out), Catalog.load(options.sources)
    places, selectors = _split(options.words, output.results)
    files = [place for place in places if place.is_file()]
    named = [run for run in map(outline, files) if run]  # here a bad file is an error
    usual = [output.results] * output.results.is_dir()
    present = None if options.history else Present(catalog)
    archive = Archive.load(run_files(places or usual), present=present)
    if not archive.runs and not options.tables and not selectors:
        where = ", ".join(map(shown, places or [output.results]))
        raise InputError(f"{where} holds no run; make one with `bench` or the main job")

    if options.history:
        from kembench.report import history

        subjects = Subjects(catalog, archive.entries())
        ids = {id for selector in selectors for id in subjects.select(selector.lower())}
        over_time, drawn = history.compose(archive, ids)
        made = Made("history", over_time, None, over_time.tables, drawn)
    elif named and len(files) == len(places) and not options.tables and not selectors:
        # Other runs may have checked the binaries that these timed.
        archive = Archive.load(
            dict.fromkeys([*files, *run_files(usual)]),
            [
                *(run.id for run in named),
                *(entry.binary_sha256 or run.id for run in named for entry in run.entries),
            ],
        )
        runs = document.of_runs(list(map(archive.with_checks, named)), "kembench: report")
        made = _made(named[0].id, runs, archive, runs.tables[::-1])
    else:
        made = compose(archive, catalog, options.tables, selectors)
    if options.junit:
        write_atomically(options.junit, junit.render(*(named or archive.runs)))

    form = "json" if options.json else options.format
    terminal = Terminal() if form == "terminal" else None
    if terminal and made.report.featured:
        terminal.verdicts(made.report.featured.entries, problems_only=True)
    deliver(made, output, terminal)
    if not terminal:
        _print(made, form)
    return 0
