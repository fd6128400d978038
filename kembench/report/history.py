"""Stored runs over commits."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass

from matplotlib.axes import Axes

from kembench.errors import InputError
from kembench.records import STAGES, Entry
from kembench.report import fairness
from kembench.report.archive import Archive, machine_of
from kembench.report.document import Report
from kembench.report.formats import charts
from kembench.report.tables.statuses import status_cells
from kembench.report.tables.table import ABSENT, Cell, Table

_CHARTED = 14  # plug-ins: seven colours in two styles of line
_TICKS = 12


@dataclass(frozen=True)
class Point:
    commit: str
    day: str
    entry: Entry
    time: float
    instructions: int | None


Series = dict[str, dict[str, Point]]  # by plug-in and compiler, and then by commit


def _series(archive: Archive, ids: Collection[str]) -> dict[tuple[str, str], Series]:
    """For each machine. Commits are in the order first measured, each with its newest run."""
    machines: dict[tuple[str, str], Series] = {}
    for run in map(archive.with_checks, (run for run in reversed(archive.native_runs) if run.race)):
        for entry in run.entries:
            commit = entry.commit or run.commit
            if entry.bench and commit and (entry.id in ids or not ids):
                name = commit.revision[:8] + ("+" if commit.modified else "")
                counts = entry.bench.footprint.instructions
                total = sum(counts.values()) if counts else None
                point = Point(name, f"{run.created:%Y-%m-%d}", entry, entry.bench.round_trip, total)
                label = f"{entry.id} ({fairness.built_with(entry)})"
                machines.setdefault(machine_of(run), {}).setdefault(label, {})[name] = point
    return machines


def _table(series: Series, cpu: str, unit: str) -> Table:
    columns = ["commit", "measured", "round trip", "instructions", "change", "peak stack", *STAGES]
    table = Table(f"History on {cpu}, in {unit}", columns, range(2, 6), name="history")
    for label, points in series.items():
        before: int | None = None
        for point in points.values():
            assert point.entry.bench is not None
            count = point.instructions
            stack = max(point.entry.bench.footprint.known_stack.values(), default=None)
            change = 100 * (count / before - 1) if count and before else None
            cells = [
                Cell(f"{point.time:,.0f}", point.time),
                Cell(f"{count:,}" if count else ABSENT, count),
                Cell(ABSENT if change is None else f"{change:+.2f} %", change),
                Cell(ABSENT if stack is None else f"{stack:,}", stack),
            ]
            statuses = status_cells(table, [point.entry])
            table.add([point.commit, point.day, *cells, *statuses], label)
            before = count
    table.notes.append(
        "Instruction counts are exact. Times are from separate runs, and move with the machine's "
        "load; `regress` compares two commits side by side. A + marks uncommitted changes."
    )
    return table


def _paint(axes: Axes, series: Series, value: Callable[[Point], float | None], unit: str) -> None:
    commits = list(dict.fromkeys(commit for points in series.values() for commit in points))
    longest = sorted(series, key=lambda label: -len(series[label]))[:_CHARTED]
    for i, label in enumerate(longest):
        plotted = sorted(
            (commits.index(c), v) for c, point in series[label].items() if (v := value(point))
        )
        style = "o-" if i < len(charts.COLOURS) else "s--"
        colour = charts.COLOURS[i % len(charts.COLOURS)]
        axes.plot(
            [x for x, _ in plotted],
            [y / 1000 for _, y in plotted],
            style,
            color=colour,
            ms=3,
            label=charts.wrapped(label, 50),
        )
    step = -(-len(commits) // _TICKS)
    axes.set_xticks(
        range(0, len(commits), step),
        map(charts.printable, commits[::step]),
        rotation=60,
        ha="right",
    )
    axes.set_ylim(bottom=0)
    axes.set_ylabel(f"round trip,\nthousands of {unit}")
    axes.grid(axis="y")
    axes.figure.legend(loc="outside lower center", fontsize=7)


def compose(archive: Archive, ids: Collection[str]) -> tuple[Report, list[charts.Chart]]:
    report, drawn = (
        Report("kembench: history", runs=[run for run in archive.native_runs if run.race]),
        [],
    )
    machines = _series(archive, ids)
    if not machines:
        raise InputError("no stored run has both timings and a commit")
    for number, ((cpu, unit), series) in enumerate(machines.items(), 1):
        report.add("History", [_table(series, cpu, unit)])
        kinds: dict[str, tuple[str, Callable[[Point], float | None]]] = {
            "instructions": ("instructions", lambda point: point.instructions),
            "time": (unit, lambda point: point.time),
        }
        for kind, (of, value) in kinds.items():
            paint = functools.partial(_paint, series=series, value=value, unit=of)
            title = f"{kind.capitalize()} over commits: {cpu}"
            height = 2.6 + 0.27 * min(len(series), _CHARTED)
            drawn.append(charts.draw(f"{kind}-{number}", title, height, paint))
    return report, drawn
