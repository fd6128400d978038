"""A table file, filled in: our figures, and under them the published ones."""

from collections.abc import Iterator
from dataclasses import replace

from kembench.host.files import Printed
from kembench.host.targets import NATIVE
from kembench.papers.definition import Column, Definition, Row, Statistic
from kembench.papers.library import NamedDefinition
from kembench.papers.racing import Timer, added_flags, cell_timer, flag_text, table_timers
from kembench.papers.subjects import Subjects, scheme_of
from kembench.records import STAGES, Entry
from kembench.report import fairness, ranking
from kembench.report.archive import RaceGroup
from kembench.report.figures import Figures, FigureValue, number_text, time_of
from kembench.report.tables import best, counts, trimming
from kembench.report.tables.estimate_cells import estimate_cell, is_estimated, model_notes
from kembench.report.tables.statuses import STAGES_NOTE, status_cells
from kembench.report.tables.table import ABSENT, NOT_RANKED, Cell, Table

NOT_TIMED = "not timed"

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6}
_QUOTIENTS_NOTE = (
    "As in the paper, each comparison divides the times in this table. A claim is judged on the "
    "paired ratio, which is less noisy and may differ a little."
)
_FAILURE_KINDS = {
    "exact": "This figure is exact.",
    "bound": "This figure is an upper bound.",
    "estimate": "This figure is an estimate.",
}


def _quoted(value: int | float | str, column: Column) -> Cell:
    if isinstance(value, str):
        return Cell(value)
    percent = "%" if column.in_percent else ""
    separator = "" if column.figure == "parameter" else ","
    decimals = f".{value.decimals}f" if isinstance(value, Printed) and value.decimals else ""
    return Cell(f"{value:{separator}{decimals}}{percent}", value)


class _TableBuilder:
    def __init__(
        self, definition: Definition, figures: Figures, race_group: RaceGroup | None
    ) -> None:
        self._definition, self._figures, self._race_group = definition, figures, race_group
        self._statistic: Statistic = definition.paper.statistic if definition.paper else "median"
        self._used: dict[str, Entry] = {}
        columns = definition.columns
        self._timed = [column for column in columns if column.timed]
        self._contenders: list[best.Contender] = []
        stages = STAGES if race_group and any(column.raced for column in columns) else ()
        titles = ["", *(column.title for column in columns), *stages]
        self._table = Table("", titles, range(1, 1 + len(columns)))
        if any(column.group for column in columns):
            groups = (column.group or "" for column in columns)
            self._table.spans = ["", *groups, *("" for _ in stages)]

    def table(self, name: str, title: str) -> Table:
        table, definition = self._table, self._definition
        table.name, table.title = name, title
        for i, column in enumerate(definition.columns, 1):
            estimator = column.estimator and f"The source is {column.estimator}, not our estimator."
            marks = table.marks(column.note, estimator, *model_notes(definition, column))
            table.name_column(i, Cell(column.title, marks=marks, latex=column.latex))
        for row in definition.rows:
            self._add(row)
        best.mark(table, definition.columns, self._contenders, self._is_close)
        if self._race_group and self._used:
            run, entries = self._race_group.run, list(self._used.values())
            table.caption = fairness.conditions(run, entries)
            table.facts = fairness.facts(run, entries) | {"statistic": self._statistic}
            if units := self._units():
                table.caption.append(units if definition.paper else table.aside(units))
            table.caption.append(table.aside(fairness.origin(run)))
            table.notes += counts.notes(definition.columns, run)
        if definition.paper and any(row.published and not row.source for row in definition.rows):
            table.caption.append(f"Quoted: {definition.paper.citation}")
        if any(cell.text == NOT_TIMED for _, line in table.lines() for cell in line.cells):
            target = "" if definition.target == NATIVE.name else f" --target {definition.target}"
            hint = (
                "A table holds the times of one race only. To fill every cell, run "
                f"`bench{target} --table` with this table's name or file."
            )
            table.notes.append(table.aside(hint))
        if self._used:
            table.notes.append(STAGES_NOTE)
            if definition.paper and any(column.compare for column in self._timed):
                table.notes.append(table.aside(_QUOTIENTS_NOTE))
        table.notes += definition.notes
        return trimming.without(table, definition.omit)

    def _units(self) -> str | None:
        assert self._race_group is not None
        assert self._race_group.run.race is not None
        counter = self._race_group.run.race.counter.unit
        ours = {"cycles": counter, "kilocycles": f"thousands of {counter}"}
        columns = [each for each in self._definition.columns if each.timed or each.figure == "cost"]
        if not columns:
            return None
        units = dict.fromkeys(column.unit for column in columns if not column.compare)
        if len(units) > 1:
            self._name_units(ours)
        elif units:
            self._table.facts["times"] = " and ".join(ours.get(unit, unit) for unit in units)
        said = [
            f"{ours[u]} for the paper's {u}"
            if u in ours and self._definition.paper
            else ours.get(u, u)
            for u in units
        ]
        return f"Our times: {', '.join([self._statistic, *said])}"

    def _name_units(self, ours: dict[str, str]) -> None:
        """At the head of each column of times, where these differ."""
        table = self._table
        table.facts["times"] = "times"
        for i, column in enumerate(self._definition.columns, 1):
            if (column.timed or column.figure == "cost") and not column.compare:
                head, mark = (
                    table.head(i),
                    table.footnote(f"In {ours.get(column.unit, column.unit)}."),
                )
                table.name_column(i, replace(head, marks=f"{head.marks} {mark}".strip()))

    def _add(self, row: Row) -> None:
        table, columns = self._table, self._definition.columns
        scheme = scheme_of(row.subject or "")
        other = self._figures.subjects.other_variant(scheme, row.sizes.items())
        known = scheme in self._figures.subjects.schemes and not other
        notes = [row.note, other and f"The {scheme} at hand is another variant: {other}."]
        label = Cell(row.label, marks=table.marks(*notes, *self._cautions(row)), latex=row.latex)
        cells = [self._cell(row, column) if known else Cell() for column in columns]
        label, *cells = self._with_symmetric_code(row, [label, *cells])
        entries = [entry for column in columns if (entry := self._entry(row, column))]
        self._used |= {entry.label: entry for entry in entries}

        stages = table.columns[1 + len(columns) :]
        statuses = status_cells(table, entries) if entries else [Cell()] * len(stages)
        ours = any(cell.text not in ("", ABSENT) for cell in cells)
        group, ranked = row.group or "", all(map(ranking.is_ranked, entries))
        if ours or not row.published:
            table.add([label, *cells, *statuses], group)
            self._contenders.append(best.Contender(row, table.groups[group][-1], ranked))
        if row.published:
            quoted = [label, *map(_quoted, row.published, columns), *(Cell() for _ in stages)]
            table.quote(quoted, group, continues=ours, source=table.marks(self._source(row)))
            self._contenders.append(best.Contender(row, table.groups[group][-1], ranked))

    def _source(self, row: Row) -> str | None:
        """A row with its own source does not take the machine of the table's paper."""
        if row.source:
            return f"Quoted from {row.source}" + (f" ({row.machine})." if row.machine else ".")
        return row.machine and f"Measured on {row.machine}."

    def _is_close(self, row: Row, leader: Row, column: Column) -> bool:
        """Whether the race leaves open which of two rows is faster."""
        ours, theirs = self._timer(row, column), self._timer(leader, column)
        if not (self._race_group and ours and theirs):
            return False
        ratio = self._figures.ratio(self._race_group, ours, theirs, self._statistic)
        return ratio.low <= 1 <= ratio.high

    def _timer(self, row: Row | None, column: Column, over: str | None = None) -> Timer | None:
        subjects = self._figures.subjects
        return cell_timer(self._definition, row, column, subjects, over) if row else None

    def _entry(self, row: Row | None, column: Column) -> Entry | None:
        return self._race_group.entry(self._timer(row, column)) if self._race_group else None

    def _timed_entries(self, row: Row) -> Iterator[tuple[int, Entry, Entry]]:
        """Each plug-in whose operations the row times: its first column, itself, its baseline."""
        reference, seen = self._definition.baseline_of(row), set()
        for i, column in enumerate(self._definition.columns):
            entry = self._entry(row, column)
            if entry and column.figure != "kernel" and entry.id not in seen:
                seen.add(entry.id)
                yield i, entry, self._entry(reference, column) or entry

    def _cautions(self, row: Row) -> Iterator[str | None]:
        for _, entry, baseline in self._timed_entries(row):
            yield fairness.own_generator(entry)
            yield fairness.unlike_work(entry, baseline)

    def _with_symmetric_code(self, row: Row, cells: list[Cell]) -> list[Cell]:
        """The note stands at the label, or at the first time of each of a row's plug-ins."""
        timed = list(self._timed_entries(row))
        for column, entry, baseline in timed:
            i = 1 + column if len(timed) > 1 else 0
            mark = self._table.marks(fairness.symmetric_code(entry, baseline))
            cells[i] = replace(cells[i], marks=f"{cells[i].marks} {mark}".strip())
        return cells

    def _cell(self, row: Row, column: Column) -> Cell:
        if column.figure is None:
            return Cell()
        if column.timed:
            return self._time(row, column)
        if column.raced:
            return self._count(row, column)
        scheme, figures = scheme_of(row.subject or ""), self._figures
        if is_estimated(row, column):
            declared = figures.subjects.catalog.schemes.get(scheme)
            return estimate_cell(self._table, declared, row, column)
        if column.figure == "parameter":
            value = figures.parameter(scheme, column.name or "")
            return Cell(
                ABSENT if value is None else str(value), value if isinstance(value, int) else None
            )
        if not column.compare:
            return self._shown(figures.of_scheme(column, scheme, column.name_in(row)), column)
        baseline = self._definition.baseline_of(row)
        theirs = scheme_of(baseline.subject or "") if baseline else ""
        if baseline is None or figures.subjects.other_variant(theirs, baseline.sizes.items()):
            return Cell(ABSENT)
        names = column.name_in(row), column.name_in(baseline)
        if column.reverse:
            scheme, theirs, names = theirs, scheme, (names[1], names[0])
        return self._shown(figures.between(column, scheme, theirs, names), column)

    def _time(self, row: Row, column: Column) -> Cell:
        timer, race_group = self._timer(row, column), self._race_group
        against = self._timer(
            row if column.over else self._definition.baseline_of(row), column, column.over
        )
        if timer is None or (column.compare and against is None):
            return Cell(ABSENT)
        if (
            race_group is None
            or race_group.run.race is None
            or (entry := race_group.entry(timer)) is None
        ):
            return Cell(NOT_TIMED)
        if column.compare is None or against is None:
            return self._in_unit(time_of(entry, timer, self._statistic), column, entry)
        if (baseline := race_group.entry(against)) is None:
            return Cell(NOT_TIMED)
        if not (ranking.is_ranked(entry) and ranking.is_ranked(baseline)):
            return Cell(NOT_RANKED)
        if column.reverse:
            timer, against, entry, baseline = against, timer, baseline, entry
        ratio = self._figures.ratio(race_group, timer, against, self._statistic)
        if self._definition.paper:
            # A reader will check it against the cells beside it, as with the paper's own.
            statistic = self._statistic
            value = time_of(entry, timer, statistic) / time_of(baseline, against, statistic)
            ratio = FigureValue(value, min(ratio.low, value), max(ratio.high, value))
        cell = self._shown(ratio.compared(column.compare), column)
        notes = [ranking.caution(entry), ranking.caution(baseline)]
        self._table.row_notes.update(filter(None, notes))
        if timer != against and ratio.low <= 1 <= ratio.high:
            notes.append("The race does not show, at 95 % confidence, which of the two is faster.")
        return replace(cell, marks=self._table.marks(*notes))

    def _count(self, row: Row, column: Column) -> Cell:
        timers = [self._timer(row, column)]
        if column.compare:
            other = row if column.over else self._definition.baseline_of(row)
            timers.append(self._timer(other, column, column.over))
        if None in timers:
            return Cell(ABSENT)
        race_group = self._race_group
        entries = [entry for timer in timers if race_group and (entry := race_group.entry(timer))]
        if race_group is None or race_group.run.race is None or len(entries) < len(timers):
            return Cell(NOT_TIMED)
        counter = race_group.run.race.counter
        values = [counts.of_entry(entry, column, self._statistic, counter) for entry in entries]
        if column.compare is None:
            if values[0] is not None and column.figure == "cost":
                return self._in_unit(values[0], column, entries[0])
            found = None if values[0] is None else FigureValue.exactly(values[0])
            return self._shown(found, column)
        if not all(map(ranking.is_ranked, entries)):
            return Cell(NOT_RANKED)
        ours, theirs = values[::-1] if column.reverse else values
        if ours is None or not theirs:
            return Cell(ABSENT)
        return self._shown(FigureValue.exactly(ours / theirs).compared(column.compare), column)

    def _in_unit(self, time: float, column: Column, entry: Entry) -> Cell:
        assert self._race_group is not None
        assert self._race_group.run.race is not None
        if column.unit in _PER_SECOND:
            time *= _PER_SECOND[column.unit] / self._race_group.run.race.counter.per_second
        elif column.unit == "kilocycles":
            time /= 1000
        unranked = None if ranking.is_ranked(entry) else "It failed a check, and is not ranked."
        marks = self._table.row_marks(unranked, ranking.caution(entry))
        return Cell(number_text(time, column), time, marks=marks)

    def _shown(self, found: FigureValue | None, column: Column) -> Cell:
        if found is None:
            return Cell(ABSENT)
        text, marks = number_text(found.value, column), ""
        if failure := found.failure:
            kind = _FAILURE_KINDS[failure.kind]
            if failure.extrapolated:
                kind = "This figure is extrapolated, and can be checked only at far higher rates."
            note = f"{kind} {failure.assumptions}"
            self._table.brief_notes[note] = kind
            marks = self._table.marks(note)
        value = found.value if abs(found.value) != float("inf") else None
        return Cell(text, value, (found.low, found.high) if column.timed else None, marks)


def race_groups_for(definition: Definition, figures: Figures) -> list[RaceGroup]:
    """For each machine and each set of flags, the race that fills the most cells."""
    timers = table_timers(definition, figures.subjects)
    found = (
        figures.archive.fullest(
            machine,
            timers,
            added_flags(flags),
            strict=len(definition.cflags) > 1,
            target=definition.target,
        )
        for machine in figures.archive.race_groups_on[definition.target]
        for flags in definition.cflags
    )
    race_groups = [race_group for race_group in found if race_group]
    most = max((race_group.count(timers) for race_group in race_groups), default=0)

    def is_incidental(race_group: RaceGroup) -> bool:
        """A race of the code that claims name, which happens to hold a few of these plug-ins."""
        return (
            any(entry.code for entry in race_group.run.entries)
            and 3 * race_group.count(timers) < 2 * most
        )

    return [race_group for race_group in race_groups if not is_incidental(race_group)]


def labels(definition: Definition, subjects: Subjects) -> dict[str, str]:
    """What the table calls each plug-in. A row of several adds their implementations."""
    found: dict[str, str] = {}
    for row in definition.rows:
        timers = (
            cell_timer(definition, row, column, subjects, over)
            for column in definition.columns
            for over in (None, column.over)
        )
        ids = dict.fromkeys(timer.plugin for timer in timers if timer)
        for id in ids:
            label = row.label if len(ids) == 1 else f"{row.label} ({id.partition('/')[2]})"
            # Rows of kernels share a plug-in, which is then none of theirs.
            found[id] = id if id in found or row.kernel else label
    return found


def fill(file: NamedDefinition, figures: Figures) -> list[Table]:
    definition = file.definition
    if not definition.rows:
        return []
    race_groups: list[RaceGroup | None] = [*race_groups_for(definition, figures)] or [None]
    machines = {race_group.run.machine.processor for race_group in race_groups if race_group}
    flag_sets = {race_group.flags for race_group in race_groups if race_group}
    tables = []
    for number, race_group in enumerate(race_groups, 1):
        title = definition.title or file.name
        if race_group and (race_group.flags or len(flag_sets) > 1 or len(definition.cflags) > 1):
            title += f"; built with {flag_text(race_group.flags)}"
        if race_group and len(machines) > 1:
            title += f"; {race_group.run.machine.processor}"
        name = file.name if number == 1 else f"{file.name}.{number}"
        tables.append(_TableBuilder(definition, figures, race_group).table(name, title))
    return tables
