"""A table file, filled in: our figures, and under them the published ones."""

from collections.abc import Iterator

from kembench.files import Printed
from kembench.papers.definition import COSTS, Column, Definition, Paper, Row, Statistic
from kembench.papers.library import NamedDefinition
from kembench.papers.racing import Timer, added_flags, cell_timer, table_timers
from kembench.papers.subjects import scheme_of
from kembench.report import fairness
from kembench.report.archive import Heat
from kembench.report.figures import Figures, Found, number_text, time_of
from kembench.report.table import ABSENT, Cell, Table
from kembench.report.tables import NOT_RANKED, status_word
from kembench.results import STAGES, Entry
from kembench.targets import NATIVE
from kembench.verdict import combine

NOT_TIMED = "not timed"

_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6}
_CORE_SVP = "Our figures are core-SVP: one sieve in BKZ's block size b, at 2^0.292b or 2^0.265b."


def _source(paper: Paper) -> str:
    title = f'"{paper.title}"' if paper.title else paper.name
    how = "; ".join(filter(None, (paper.machine, paper.compiler)))
    return f"Quoted: {', '.join(filter(None, (paper.authors, title)))}{f' ({how})' * bool(how)}"


def _quoted(value: int | float | str, column: Column) -> Cell:
    if isinstance(value, str):
        return Cell(value)
    percent = "%" * (column.compare in ("saving", "excess"))
    separator = "" if column.figure == "parameter" else ","
    decimals = f".{value.decimals}f" if isinstance(value, Printed) and value.decimals else ""
    return Cell(f"{value:{separator}{decimals}}{percent}", value)


class _Filler:
    def __init__(self, definition: Definition, figures: Figures, heat: Heat | None) -> None:
        self._definition, self._figures, self._heat = definition, figures, heat
        self._statistic: Statistic = definition.paper.statistic if definition.paper else "median"
        self._used: dict[str, Entry] = {}
        columns = definition.columns
        self._timed = [column for column in columns if column.timed]
        stages = STAGES if self._timed and heat else ()
        titles = ["", *(column.title for column in columns), *stages]
        self._table = Table("", titles, range(1, 1 + len(columns)))
        if any(column.group for column in columns):
            groups = (column.group or "" for column in columns)
            self._table.spans = ["", *groups, *("" for _ in stages)]

    def table(self, name: str, title: str) -> Table:
        table, definition = self._table, self._definition
        table.name, table.title = name, title
        for i, column in enumerate(definition.columns, 1):
            estimator = column.estimator and f"Quoted, by another estimator: {column.estimator}."
            marks = table.marks(
                column.note, estimator, _CORE_SVP if column.figure in COSTS else None
            )
            table.columns[i] = f"{column.title} {marks}".strip()
        for row in definition.rows:
            self._add(row)
        if self._heat and self._used:
            run = self._heat.run
            conditions = fairness.conditions(run, list(self._used.values()))
            table.caption = [*conditions, self._units(), fairness.origin(run)]
        if definition.paper and any(row.published for row in definition.rows):
            table.caption.append(_source(definition.paper))
        if any(cell.text == NOT_TIMED for _, line in table.lines() for cell in line.cells):
            target = f" --target {definition.target}" * (definition.target != NATIVE.name)
            table.notes.append(
                f"Only plug-ins of one race share a table; `bench{target} --table` races them."
            )
        table.notes += definition.notes
        return table

    def _units(self) -> str:
        assert self._heat is not None
        assert self._heat.run.race is not None
        counter = self._heat.run.race.counter.unit
        ours = {"cycles": counter, "kilocycles": f"thousands of {counter}"}
        units = dict.fromkeys(column.unit for column in self._timed if not column.compare)
        said = [
            f"{ours[u]} for the paper's {u}"
            if u in ours and self._definition.paper
            else ours.get(u, u)
            for u in units
        ]
        return f"Our times: {', '.join([self._statistic, *said])}"

    def _add(self, row: Row) -> None:
        table, columns = self._table, self._definition.columns
        scheme = scheme_of(row.subject or "")
        other = self._figures.subjects.other_variant(scheme, row.sizes.items())
        known = scheme in self._figures.subjects.schemes and not other
        cells = [self._cell(row, column) if known else Cell() for column in columns]
        entries = [entry for column in columns if (entry := self._entry(row, column))]
        self._used |= {entry.label: entry for entry in entries}

        notes = [row.note, other and f"The {scheme} at hand is another variant: {other}."]
        label = Cell(row.label, marks=table.marks(*notes, *self._cautions(row)))
        stages = table.columns[1 + len(columns) :]
        statuses = [
            status_word(combine(entry.stage_status(stage) for entry in entries)) if entries else ""
            for stage in stages
        ]
        ours = any(cell.text not in ("", ABSENT) for cell in cells)
        if ours or not row.published:
            table.add([label, *cells, *statuses], row.group or "")
        if row.published:
            quoted = map(_quoted, row.published, columns)
            table.quote([label, *quoted, *("" for _ in stages)], row.group or "", continues=ours)

    def _timer(self, row: Row | None, column: Column, over: str | None = None) -> Timer | None:
        subjects = self._figures.subjects
        return cell_timer(self._definition, row, column, subjects, over) if row else None

    def _entry(self, row: Row | None, column: Column) -> Entry | None:
        return self._heat.entry(self._timer(row, column)) if self._heat else None

    def _cautions(self, row: Row) -> Iterator[str | None]:
        """On the row's first timed plug-in, against its baseline's."""
        reference = self._definition.baseline_of(row)
        for column in (column for column in self._timed if column.figure != "kernel"):
            if entry := self._entry(row, column):
                baseline = self._entry(reference, column)
                yield fairness.own_generator(entry)
                yield fairness.unlike_work(entry, baseline or entry)
                yield fairness.symmetric_code(entry, baseline or entry)
                return

    def _cell(self, row: Row, column: Column) -> Cell:
        if column.figure is None:
            return Cell()
        if column.timed:
            return self._time(row, column)
        scheme, figures = scheme_of(row.subject or ""), self._figures
        if column.figure == "parameter":
            value = figures.subjects.schemes[scheme].parameters.get((column.name or "").lower())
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
        return self._shown(figures.between(column, scheme, theirs, names), column)

    def _time(self, row: Row, column: Column) -> Cell:
        timer, heat = self._timer(row, column), self._heat
        against = self._timer(
            row if column.over else self._definition.baseline_of(row), column, column.over
        )
        if timer is None or (column.compare and against is None):
            return Cell(ABSENT)
        if heat is None or heat.run.race is None or (entry := heat.entry(timer)) is None:
            return Cell(NOT_TIMED)
        if column.compare is None or against is None:
            return self._in_unit(time_of(entry, timer, self._statistic), column, entry)
        if (baseline := heat.entry(against)) is None:
            return Cell(NOT_TIMED)
        if entry.failed or baseline.failed:
            return Cell(NOT_RANKED)
        ratio = self._figures.ratio(heat, timer, against, self._statistic)
        return self._shown(ratio.compared(column.compare), column)

    def _in_unit(self, time: float, column: Column, entry: Entry) -> Cell:
        assert self._heat is not None
        assert self._heat.run.race is not None
        if column.unit in _PER_SECOND:
            time *= _PER_SECOND[column.unit] / self._heat.run.race.counter.per_second
        elif column.unit == "kilocycles":
            time /= 1000
        marks = self._table.marks("It failed a check, and is not ranked." if entry.failed else None)
        return Cell(number_text(time, column), time, marks=marks)

    def _shown(self, found: Found | None, column: Column) -> Cell:
        if found is None:
            return Cell(ABSENT)
        text, marks = number_text(found.value, column), ""
        if failure := found.failure:
            kind = f"extrapolated {failure.kind}" if failure.extrapolated else failure.kind
            marks = self._table.marks(f"{kind.capitalize()}. {failure.assumptions}")
        value = found.value if abs(found.value) != float("inf") else None
        return Cell(text, value, (found.low, found.high) if column.timed else None, marks)


def heats_for(definition: Definition, figures: Figures) -> list[Heat]:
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
        for machine in figures.archive.heats_on[definition.target]
        for flags in definition.cflags
    )
    return [heat for heat in found if heat]


def fill(sheet: NamedDefinition, figures: Figures) -> list[Table]:
    definition = sheet.definition
    if not definition.rows:
        return []
    heats: list[Heat | None] = [*heats_for(definition, figures)] or [None]
    machines = {heat.run.machine.processor for heat in heats if heat}
    tables = []
    for number, heat in enumerate(heats, 1):
        where = (
            [" ".join(heat.flags), heat.run.machine.processor * (len(machines) > 1)] if heat else []
        )
        title = "; ".join(filter(None, (definition.title or sheet.name, *where)))
        name = sheet.name + f".{number}" * (number > 1)
        tables.append(_Filler(definition, figures, heat).table(name, title))
    return tables
