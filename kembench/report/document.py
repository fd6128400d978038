"""A whole report, apart from any output format, and how it is put together from runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kembench.papers.library import NamedDefinition
from kembench.papers.racing import table_timers
from kembench.papers.subjects import Subjects
from kembench.records import Run, statistics
from kembench.report.archive import Archive, machine_of
from kembench.report.claims import referee
from kembench.report.claims.judgement import JudgedClaim
from kembench.report.figures import Figures
from kembench.report.tables import claim_tables, filling, regressions, run_tables
from kembench.report.tables.table import Table

WARNING = "These schemes are for research and comparison, not for protecting real data."


@dataclass
class Report:
    title: str
    sections: dict[str, list[Table]] = field(default_factory=dict)
    featured: Run | None = None  # the run that is charted, and whose verdicts are listed
    claims: list[JudgedClaim] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # that the figures come from
    labels: dict[str, str] = field(default_factory=dict)  # of plug-ins in the charts, by id

    @property
    def tables(self) -> list[Table]:
        return [table for section in self.sections.values() for table in section]

    def add(self, heading: str, added: Sequence[Table]) -> None:
        """Keeps the tables' names apart, as they name files."""
        for table in added:
            taken, stem, number = {other.name for other in self.tables}, table.name, 1
            while table.name in taken:
                number += 1
                table.name = f"{stem}.{number}"
            self.sections.setdefault(heading, []).append(table)


def of_runs(runs: Sequence[Run], title: str) -> Report:
    report = Report(title, featured=runs[0] if runs else None, runs=list(runs))
    if joined := regressions.shards(runs):
        report.add("Regressions", [regressions.table(joined)])
    runs = [run for run in runs if run not in joined]
    for run in runs:
        heading = "Comparison" if run.race else "Checks"
        where = f": {run.machine.processor}, run {run.id}" if len(runs) > 1 else ""
        report.add(heading + where, run_tables.all_tables(run))
    return report


def newest_runs(archive: Archive) -> list[Run]:
    """Each machine's newest run with timings, or else the newest of all."""
    newest = {machine_of(run): run for run in reversed(archive.native_runs) if run.race}
    chosen = [newest[machine] for machine in archive.race_groups] or [
        run for run in archive.native_runs if not run.regression
    ][:1]
    # A race of the code that claims name serves those claims, and does not open the report.
    chosen.sort(key=lambda run: any(entry.code for entry in run.entries))
    return [_with_todays_intervals(archive.with_checks(run), archive) for run in chosen]


def _with_todays_intervals(run: Run, archive: Archive) -> Run:
    """An earlier release stored narrower intervals than its samples bear out."""
    if run.race is None:
        return run
    whole = archive.with_samples(run)
    for place, entry in enumerate(run.entries):
        if entry.bench and entry.bench.ratio:
            ratio = statistics.round_trip_ratio(whole, whole.entries[place])
            entry.bench = entry.bench.model_copy(update={"ratio": ratio})
    return run


def add_definitions(
    report: Report,
    files: Sequence[NamedDefinition],
    archive: Archive,
    subjects: Subjects,
    users_runs: Archive | None = None,
) -> None:
    """`users_runs` take the place of `archive` for the files that are not shipped."""
    usual = Figures(archive, subjects)
    users = Figures(users_runs, subjects) if users_runs else usual
    figures = {file.name: usual if file.shipped else users for file in files}
    report.claims = [judged for file in files for judged in referee.judge(file, figures[file.name])]
    if report.claims:
        # The notes of a file that also has a table stand under that table.
        notes = {file.name: [] if file.definition.rows else file.definition.notes for file in files}
        details = claim_tables.details(report.claims, notes)
        report.add("Claims", [claim_tables.summary(report.claims), *details])
    for file in files:
        paper = file.definition.paper
        report.add(paper.name if paper else "Tables", filling.fill(file, figures[file.name]))

    race_groups = [
        (file, race_group)
        for file in files
        for race_group in filling.race_groups_for(file.definition, figures[file.name])
    ]
    used = [*report.runs, *(race_group.run for _, race_group in race_groups)]
    for case in (case for judged in report.claims for case in judged.cases):
        used += [run for evidence in case.all_evidence for run in evidence.runs]
    report.runs = list({run.id: run for run in used}.values())
    native = [(file, race_group) for file, race_group in race_groups if race_group.run.native]
    if report.featured is None and native:
        file, race_group = native[0]
        ids = dict.fromkeys(timer.plugin for timer in table_timers(file.definition, subjects))
        places = [race_group.places[id] for id in ids if id in race_group.places]
        report.featured = figures[file.name].rebased(race_group, places)
        report.labels = filling.labels(file.definition, subjects)
