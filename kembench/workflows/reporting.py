"""Putting a report together from stored runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kembench.catalog import Catalog
from kembench.errors import InputError, suggest
from kembench.host.paths import Output, data_root, shown
from kembench.papers.definition import Definition
from kembench.papers.library import NamedDefinition, is_shipped, load_definitions, with_rows
from kembench.papers.subjects import Subjects
from kembench.records import Run, run_files
from kembench.report import best, document
from kembench.report.archive import Archive, machine_of, read_outlines
from kembench.report.figures import Figures
from kembench.report.tables import overview, regressions, trimming
from kembench.report.tables.table import Table
from kembench.workflows.present import Present

if TYPE_CHECKING:
    from kembench.report.formats.charts import Chart

_FROM_REFERENCE = "These times are from kembench's reference run, as no other race is stored"


@dataclass(frozen=True)
class ComposedReport:
    name: str  # of its folder
    report: document.Report
    timed: Run | None  # the featured run, with its samples
    shown: Sequence[Table]  # in the terminal, in this order
    charts: Sequence["Chart"] = ()  # beside those of the featured run

    def without(self, omitted: Collection[str]) -> "ComposedReport":
        sections = {
            heading: [trimming.without(table, omitted) for table in tables]
            for heading, tables in self.report.sections.items()
        }
        shown = [trimming.without(table, omitted) for table in self.shown]
        return replace(self, report=replace(self.report, sections=sections), shown=shown)

    def write(self, output: Output) -> Path:
        """In every format. Returns the HTML page."""
        from kembench.report import writing  # pandas and Matplotlib are slow to import

        return writing.write(self.report, self.timed, output.reports / self.name, self.charts)


def _with_samples(
    name: str, report: document.Report, archive: Archive, tables: Sequence[Table]
) -> ComposedReport:
    timed = None
    if featured := report.featured:
        labels = {entry.label for entry in featured.entries}
        whole = archive.with_checks(archive.with_samples(featured))
        timed = whole.model_copy(
            update={"entries": [e for e in whole.entries if e.label in labels]}
        )
    return ComposedReport(name, report, timed, tables)


def from_results(
    results: Path, catalog: Catalog, tables: Sequence[str], selectors: Sequence[str] = ()
) -> tuple[ComposedReport, Archive]:
    """As `compose`, where no run is named. The reference run yields to the user's own races."""
    files = run_files([results]) if results.is_dir() else []
    reference = [file for file in files if _is_reference(file)]
    runs = read_outlines(file for file in files if file not in reference)
    present, shipped = Present(catalog), list(map(is_shipped, tables))
    has_users_table = bool(selectors) or not all(shipped)
    has_raced = any(run.race for run, _ in runs)
    users_runs = Archive(runs, present) if has_raced and has_users_table else None
    if users_runs and not any(shipped):
        return compose(users_runs, catalog, tables, selectors), users_runs

    archive = Archive([*runs, *read_outlines(reference)], present)
    if not archive.runs and not tables and not selectors:
        raise no_run_in([results])
    made = compose(archive, catalog, tables, selectors, users_runs)
    if has_users_table and not has_raced:
        for table in made.report.tables:
            if "run" in table.facts:
                table.caption.append(_FROM_REFERENCE)
    return made, archive


def _is_reference(file: Path) -> bool:
    folder = data_root() / "results" / "reference"
    return file == folder.with_suffix(".json") or file.is_relative_to(folder)


def no_run_in(places: Sequence[Path]) -> InputError:
    where = ", ".join(map(shown, places))
    return InputError(f"{where} holds no run; make one with `bench` or the main job")


def named_archive(places: Sequence[Path], results: Path, present: Present | None) -> Archive:
    """The runs named give the times. Any stored run may give verdicts on their binaries."""
    files = run_files(places)
    runs = read_outlines(files)
    digests = {entry.binary_sha256 for run, _ in runs for entry in run.entries} - {None}
    named = {file.resolve() for file in files}
    others = [file for file in files_beside(places, results) if file.resolve() not in named]
    checks = read_outlines(others, list(map(str, digests))) if digests else []
    return Archive(runs, present, [run for run, _ in checks])


def files_beside(places: Sequence[Path], results: Path) -> list[Path]:
    """The usual runs, and those of any other results/ that a named run lies in."""
    parents = (place.resolve().parent for place in places if place.is_file())
    folders = [results, *(parent for parent in parents if parent.name == results.name)]
    return run_files(folder for folder in dict.fromkeys(folders) if folder.is_dir())


def compose(
    archive: Archive,
    catalog: Catalog,
    tables: Sequence[str],
    selectors: Sequence[str] = (),
    users_runs: Archive | None = None,
) -> ComposedReport:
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
        return _with_samples(
            "all", report, archive, [*report.sections.get("Claims", [])[:1], *first]
        )

    definitions = load_definitions(tables, subjects) if tables else []
    if selectors:
        named = Definition.model_construct(title="Plug-ins", plugins=[s.lower() for s in selectors])
        definitions.append(NamedDefinition("plug-ins", with_rows(named, subjects)))
    report = document.Report("kembench: report")
    document.add_definitions(report, definitions, archive, subjects, users_runs)
    return _with_samples(
        definitions[0].name if len(definitions) == 1 else "tables", report, archive, report.tables
    )


def place_of(word: str, results: Path) -> Path | None:
    places = (Path(word), results / word, results / f"{word}.json")
    return next((place for place in places if word and place.exists()), None)


def split_words(words: Sequence[str], results: Path) -> tuple[list[Path], list[str]]:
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


def of_named_runs(named: Sequence[Run], files: Sequence[Path]) -> ComposedReport:
    """Each as it was. Other runs among `files` may have checked the binaries that these timed."""
    mentions = [run.id for run in named]
    mentions += [
        entry.binary_sha256 for run in named for entry in run.entries if entry.binary_sha256
    ]
    archive = Archive.load(dict.fromkeys(files), mentions)
    report = document.of_runs(list(map(archive.with_checks, named)), "kembench: report")
    return _with_samples(named[0].id, report, archive, report.tables[::-1])


def of_best_implementations(made: ComposedReport) -> ComposedReport:
    """Of the run that this report features."""
    if made.timed is None or made.timed.race is None:
        raise InputError("--per-scheme needs a run with timings")
    cut = best.best_of_each_scheme(made.timed)
    report = document.of_runs([cut], "kembench: the best implementation of each scheme")
    return ComposedReport(f"{cut.id}-per-scheme", report, cut, report.tables[::-1])


def of_history(archive: Archive, catalog: Catalog, selectors: Sequence[str]) -> ComposedReport:
    from kembench.report import history  # Matplotlib is slow to import

    subjects = Subjects(catalog, archive.entries())
    ids = {id for selector in selectors for id in subjects.select(selector.lower())}
    report, charts = history.compose(archive, ids)
    return ComposedReport("history", report, None, report.tables, charts)
