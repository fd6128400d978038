"""The tables of one run."""

from collections.abc import Iterator
from dataclasses import replace

from kembench.host.targets import BOARD_FLASH, BOARD_RAM
from kembench.records import STAGES, Entry, Run
from kembench.records.measurements import OPERATIONS, Measurements, Ratio, Timing
from kembench.report import best, fairness, ranking
from kembench.report.tables import floor, prepared, profiles, properties
from kembench.report.tables.statuses import label_with_finding, status_cells, status_word
from kembench.report.tables.table import ABSENT, NOT_RANKED, Cell, Table

_KERNEL_COLUMNS = 6  # of figures, in one table


def _count(value: float | None) -> Cell:
    return Cell(ABSENT) if value is None else Cell(f"{value:,.0f}", value)


def _ratio(table: Table, ratio: Ratio | None, entry: Entry, baseline: Entry) -> Cell:
    if not (ranking.is_ranked(entry) and ranking.is_ranked(baseline)):
        return Cell(NOT_RANKED)
    if ratio is None:
        return Cell(ABSENT)
    marks = table.row_marks(ranking.caution(entry), ranking.caution(baseline))
    return Cell(f"{ratio.value:.3f}", ratio.value, (ratio.low, ratio.high), marks)


def _timed(run: Run) -> Iterator[tuple[Entry, Measurements]]:
    return ((entry, entry.bench) for entry in run.entries if entry.bench)


def _unit(run: Run) -> str:
    return run.race.counter.unit if run.race else ""


def _figures(table: Table, entry: Entry, bench: Measurements, baseline: Entry) -> list[Cell]:
    ratio, share = _ratio(table, bench.ratio, entry, baseline), bench.footprint.hash_share
    interval = "{:.3f} to {:.3f}".format(*ratio.interval) if ratio.interval else ABSENT
    hashing = table.row_marks(fairness.symmetric_code(entry, baseline))
    return [
        *(_count(bench.operations[op].median) for op in OPERATIONS),
        _count(bench.round_trip),
        ratio,
        Cell("baseline" if entry is baseline else interval),
        Cell("unknown" if share is None else f"{share:.0%}", share, marks=hashing),
    ]


def comparison(run: Run) -> Table:
    """The headline table: medians, the paired ratio, and the verdicts on the binary timed."""
    baseline = run.entries[0]
    columns = ["plug-in", *OPERATIONS, "round trip", "ratio", "95 % interval", "hashing", *STAGES]
    title = f"Median {_unit(run)}; ratio to {baseline.label}"
    table = Table(title, columns, range(1, 8), name="comparison")
    levels = {entry.claims.level for entry in run.entries}
    for entry in sorted(run.entries, key=lambda e: (e.claims.level is None, e.claims.level)):
        if entry.bench:
            marks = table.marks(
                fairness.unlike_work(entry, baseline),
                fairness.own_generator(entry),
                prepared.note(entry),
            )
            figures = _figures(table, entry, entry.bench, baseline)
        else:
            problems = entry.verdicts.get("build") or entry.verdicts.get("bench")
            marks = table.marks(f"No figure: {problems[0].summary if problems else 'not timed'}.")
            figures = [Cell(ABSENT)] * 7
        group = f"level {fairness.claim_word(entry.claims.level)}" if len(levels) > 1 else ""
        table.add([Cell(entry.label, marks=marks), *figures, *status_cells(table, [entry])], group)
    if len(levels) > 1:
        table.notes.append(
            "Every ratio is to the one baseline, also across claimed security levels."
        )
    return table


def spread(run: Run) -> Table:
    columns = ["plug-in", "operation", "1st quartile", "median", "3rd quartile", "mean", "ratio"]
    title = f"Spread of single calls, in {_unit(run)}"
    table = Table(title, [*columns, *STAGES], range(2, 7), name="spread")
    for entry, bench in _timed(run):
        for operation, t in bench.operations.items():
            figures = map(_count, (t.q1, t.median, t.q3, t.mean))
            ratio = _ratio(table, t.ratio, entry, run.entries[0])
            table.add([entry.label, operation, *figures, ratio, *status_cells(table, [entry])])
    return table


def footprint(run: Run) -> Table:
    columns = ["plug-in", "pk", "sk", "ct", *(f"{op} stack" for op in OPERATIONS), "code"]
    title = "Sizes in bytes, and the instructions of a round trip"
    table = Table(title, [*columns, "instructions"], range(1, 9), name="sizes")
    for entry, bench in _timed(run):
        stack = (bench.footprint.known_stack.get(operation) for operation in OPERATIONS)
        sizes = (entry.pk_bytes, entry.sk_bytes, entry.ct_bytes, *stack, bench.footprint.code_bytes)
        counts = bench.footprint.instructions
        instructions = sum(counts.values()) if counts else None
        table.add([label_with_finding(entry), *map(_count, (*sizes, instructions))])
    return table


def on_board(run: Run) -> Table:
    columns = ["plug-in", *(f"{op} stack" for op in OPERATIONS), "RAM", "flash", "fits"]
    table = Table("Memory on the board, in bytes", columns, range(1, 6), name="sizes")
    for entry, bench in _timed(run):
        ram, flash = bench.footprint.ram_bytes or 0, bench.footprint.code_bytes or 0
        stack = (bench.footprint.stack_bytes[operation] for operation in OPERATIONS)
        fits = ram <= BOARD_RAM and flash <= BOARD_FLASH
        figures = map(_count, (*stack, ram, flash))
        table.add([label_with_finding(entry), *figures, "yes" if fits else "no"])
    table.notes.append(
        "RAM is the deepest stack, data, heap, and one each of pk, sk, ct and ss. A plug-in fits "
        f"within {BOARD_RAM // 1024} KiB of RAM and {BOARD_FLASH // 1024} KiB of flash."
    )
    return table


def _has_kernel_ratios(entry: Entry, baseline: Entry) -> bool:
    timings = entry.bench.kernels.values() if entry.bench else ()
    return entry is not baseline and any(timing.ratio for timing in timings)


def _kernel_parts(run: Run) -> list[list[Entry]]:
    """A few plug-ins of one family go into a table. One with ratios takes two columns."""
    families: dict[str, list[Entry]] = {}
    for entry, bench in _timed(run):
        if bench.kernels:
            families.setdefault(entry.family, []).append(entry)
    parts: list[list[Entry]] = []
    for entries in families.values():
        room = 0
        for entry in entries:
            width = 2 if _has_kernel_ratios(entry, run.entries[0]) else 1
            if width > room:
                parts.append([])
                room = _KERNEL_COLUMNS
            parts[-1].append(entry)
            room -= width
    return parts


def _kernel_ratio(table: Table, timing: Timing | None, entry: Entry, baseline: Entry) -> Cell:
    if timing is None or timing.ratio is None:
        return Cell(ABSENT)
    cell = _ratio(table, timing.ratio, entry, baseline)
    if cell.interval is None:
        return cell
    return replace(cell, text="{} ({:.3f} to {:.3f})".format(cell.text, *cell.interval))


def kernels(run: Run) -> Iterator[Table]:
    """Kernels down and plug-ins across: first their times, and then their ratios."""
    baseline = run.entries[0]
    for number, part in enumerate(_kernel_parts(run), 1):
        timings = {entry.label: entry.bench.kernels for entry in part if entry.bench}
        compared = [entry for entry in part if _has_kernel_ratios(entry, baseline)]
        columns = ["kernel", *(entry.label for entry in (*part, *compared))]
        title = f"Kernels, median {_unit(run)}"
        table = Table(title, columns, range(1, len(columns)), name=f"kernels-{number}")
        if compared:
            table.title += f"; ratio to {baseline.label}"
            table.spans = ["", *("" for _ in part), *("ratio (95 % interval)" for _ in compared)]
        for name in sorted({name for offered in timings.values() for name in offered}):
            found = {label: offered.get(name) for label, offered in timings.items()}
            times = [_count(timing.median if timing else None) for timing in found.values()]
            ratios = [_kernel_ratio(table, found[each.label], each, baseline) for each in compared]
            table.add([name, *times, *ratios])
        statuses = [status_cells(table, [entry]) for entry in part]
        for stage, *cells in zip(STAGES, *statuses, strict=True):
            table.add([stage, *cells, *("" for _ in compared)], "checks")
        yield table


def verdicts(run: Run) -> Table:
    stages = [s for s in ("build", *STAGES, "bench") if any(s in e.verdicts for e in run.entries)]
    title = "Verdicts" if run.native else f"Verdicts on {run.target}"
    table = Table(title, ["plug-in", *stages], range(0), name="verdicts")
    for entry in run.entries:
        cells = dict(zip(STAGES, status_cells(table, [entry]), strict=True))
        for stage in entry.verdicts.keys() - cells.keys():
            cells[stage] = Cell(status_word(entry.stage_status(stage)))
        table.add([entry.label, *(cells.get(stage, ABSENT) for stage in stages)])
    return table


def all_tables(run: Run) -> list[Table]:
    """The headline table comes first."""
    if run.race is None:
        return [verdicts(run), *properties.tables(run)]
    sizes = on_board if any(bench.footprint.ram_bytes for _, bench in _timed(run)) else footprint
    found = [comparison(run), sizes(run), spread(run), *kernels(run)]
    found += filter(None, [prepared.table(run), floor.table(run), profiles.by_group(run)])
    found += best.tried_builds(run)
    for table in found:
        table.caption = [*fairness.conditions(run), table.aside(fairness.origin(run))]
        table.facts = fairness.facts(run)
    return [*found, *properties.tables(run)]
