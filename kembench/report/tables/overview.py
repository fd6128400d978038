"""Every plug-in in the stored runs, in one table."""

from collections import Counter

from kembench.papers.racing import Timer
from kembench.records import STAGES, Entry, Run
from kembench.report import fairness, ranking
from kembench.report.archive import MachineKey, RaceGroup
from kembench.report.figures import Figures
from kembench.report.tables.statuses import status_cells
from kembench.report.tables.table import ABSENT, NOT_RANKED, Cell, Table


def _round_trip(plugin: str) -> Timer:
    return Timer(plugin, "round_trip", kernel=False)


def _ratio(
    table: Table, figures: Figures, race_group: RaceGroup, plugin: str, yardstick: str
) -> list[Cell]:
    subject, baseline = (
        race_group.run.entries[race_group.places[id]] for id in (plugin, yardstick)
    )
    if not (ranking.is_ranked(subject) and ranking.is_ranked(baseline)):
        return [Cell(NOT_RANKED), Cell(ABSENT)]
    found = figures.ratio(race_group, _round_trip(plugin), _round_trip(yardstick), "median")
    marks = table.row_marks(ranking.caution(subject), ranking.caution(baseline))
    ratio = Cell(f"{found.value:,.3f}", found.value, (found.low, found.high), marks)
    return [ratio, Cell(f"{found.low:,.3f} to {found.high:,.3f}")]


def table(figures: Figures, machine: MachineKey | None, yardstick: str) -> Table:
    """Times from different races cannot be compared, but their ratios to one plug-in can."""
    archive = figures.archive
    newest: dict[str, tuple[Run, Entry]] = {}
    # A run of the user's own vectors says as much about the file as about the code.
    runs = [run for run in archive.native_runs if not run.regression and not run.request.vectors]
    for run in map(archive.with_checks, runs):
        for entry in run.entries:
            if not entry.compiler or " " not in entry.compiler.label:
                newest.setdefault(entry.id, (run, entry))
    raced: dict[str, RaceGroup] = {}
    for each in archive.race_groups[machine] if machine else ():
        if not each.flags and yardstick in each.places:
            raced = dict.fromkeys(each.places, each) | raced

    columns = ["plug-in", "level", "pk", "ct bytes", "ratio", "95 % interval", *STAGES]
    made = Table(f"Round trip over that of {yardstick}", columns, range(1, 6), name="every-plug-in")
    rows = dict(sorted(newest.items(), key=lambda row: (row[1][1].family, row[0])))
    for id in rows.keys() & raced.keys():
        rows[id] = raced[id].run, raced[id].run.entries[raced[id].places[id]]
    builds = Counter(fairness.built_with(entry) for _, entry in rows.values())
    usual = max(builds, key=builds.__getitem__, default=None)
    for id, (run, entry) in rows.items():
        race_group, build = raced.get(id), fairness.built_with(entry)
        marks = made.marks(
            made.aside(f"Run: {run.id}."), f"Build: {build}." if build != usual else None
        )
        numbers = (entry.claims.level, entry.pk_bytes, entry.ct_bytes)
        facts = (Cell(ABSENT) if n is None else Cell(f"{n:,}", n) for n in numbers)
        ratio = (
            _ratio(made, figures, race_group, id, yardstick)
            if race_group
            else [Cell("not timed"), Cell(ABSENT)]
        )
        made.add(
            [Cell(id, marks=marks), *facts, *ratio, *status_cells(made, [entry])], entry.family
        )
    made.notes.append(
        "Each ratio is from the newest race of the two, with the default flags. Rows differ in "
        "security, hashing and checks of their inputs; `bench` footnotes that for those you name."
    )
    made.caption = [f"Machine: {machine[0]}"] if machine else []
    if usual:
        made.caption.append(f"Build: {usual}, unless a footnote names another")
    return made
