"""The tables of one run."""

from collections.abc import Iterator

from kembench.measurements import OPERATIONS, Measurements, Ratio
from kembench.report.table import Table
from kembench.results import STAGES, Entry, Run
from kembench.verdict import Status

ABSENT = "-"

_BUYS = {
    "kind": "kind",
    "security": "security",
    "hashes_public_key": "public key hashed",
    "hashes_ciphertext": "ciphertext hashed",
    "input_checks": "input checks",
}


def status_word(status: Status) -> str:
    return "FAIL" if status is Status.FAIL else status.value


def _count(value: float) -> str:
    return f"{value:,.0f}"


def _ratio(ratio: Ratio | None) -> str:
    return f"{ratio.value:.3f}" if ratio else ABSENT


def _claim(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "unknown" if value is None else str(value).upper()


def _timed(run: Run) -> Iterator[tuple[Entry, Measurements]]:
    return ((entry, entry.bench) for entry in run.entries if entry.bench)


def _unit(run: Run) -> str:
    return run.race.counter.unit if run.race else ""


def _unlike(entry: Entry, baseline: Entry) -> str | None:
    """How the work of `entry` differs from the baseline's; the level is shown by the grouping."""
    ours, theirs = ({"kind": each.kind, **dict(each.claims)} for each in (entry, baseline))
    differences = [
        f"{words}: {_claim(ours[key])} (baseline: {_claim(theirs[key])})"
        for key, words in _BUYS.items()
        if ours[key] != theirs[key]
    ]
    return f"Unlike the baseline in {'; '.join(differences)}." if differences else None


def _marks(table: Table, entry: Entry, baseline: Entry) -> str:
    notes = [_unlike(entry, baseline)]
    if entry.bench and not all(entry.bench.footprint.coin_bytes[op] for op in ("keypair", "enc")):
        notes.append(
            "It does not draw from the loader's randombytes, so its own generator is timed."
        )
    return "".join(f" {table.footnote(note)}" for note in notes if note)


def _hashing(table: Table, entry: Entry, bench: Measurements, baseline: Entry) -> str:
    share = bench.footprint.hash_share
    differs = entry.symmetric and baseline.symmetric and entry.symmetric != baseline.symmetric
    unlike = "; not the baseline's" if differs else ""
    mark = table.footnote(f"Symmetric code: {entry.symmetric or 'unknown'}{unlike}.")
    return f"{'unknown' if share is None else f'{share:.0%}'} {mark}"


def comparison(run: Run) -> Table:
    """The headline table: medians, the paired ratio, and the verdicts on the binary timed."""
    baseline = run.entries[0]
    stages = [stage for stage in STAGES if any(stage in e.verdicts for e in run.entries)]
    columns = ["plug-in", *OPERATIONS, "round trip", "ratio", "95 % interval", "hashing", *stages]
    table = Table(f"Median {_unit(run)}; ratio to {baseline.label}", columns, range(1, 8))
    levels = {entry.claims.level for entry in run.entries}
    for entry in sorted(run.entries, key=lambda e: (e.claims.level is None, e.claims.level)):
        figures = [ABSENT] * 7
        label = entry.label
        if bench := entry.bench:
            label += _marks(table, entry, baseline)
            ratio = bench.ratio
            interval = f"{ratio.low:.3f} to {ratio.high:.3f}" if ratio else ABSENT
            figures = [
                *(_count(bench.operations[op].median) for op in OPERATIONS),
                _count(bench.round_trip),
                _ratio(ratio),
                "baseline" if entry is baseline else interval,
                _hashing(table, entry, bench, baseline),
            ]
        else:
            problem = next(
                iter(entry.verdicts.get("build") or entry.verdicts.get("bench", [])), None
            )
            label += " " + table.footnote(
                f"No figure: {problem.summary if problem else 'not timed'}."
            )
        group = f"level {_claim(entry.claims.level)}" if len(levels) > 1 else ""
        table.add([label, *figures, *(status_word(entry.stage_status(s)) for s in stages)], group)
    if len(levels) > 1:
        table.notes.append(
            "Every ratio is to the one baseline, also across claimed security levels."
        )
    if unchecked := [stage for stage in STAGES if stage not in stages]:
        table.notes.append(f"Not checked in this run: {', '.join(unchecked)}.")
    return table


def spread(run: Run) -> Table:
    columns = ["plug-in", "operation", "1st quartile", "median", "3rd quartile", "mean", "ratio"]
    table = Table(f"Spread of single calls, in {_unit(run)}", columns, range(2, 7))
    for entry, bench in _timed(run):
        for operation, t in bench.operations.items():
            figures = map(_count, (t.q1, t.median, t.q3, t.mean))
            table.add([entry.label, operation, *figures, _ratio(t.ratio)])
    return table


def footprint(run: Run) -> Table:
    stacks = [f"{operation} stack" for operation in OPERATIONS]
    table = Table("Sizes, in bytes", ["plug-in", "pk", "sk", "ct", *stacks, "code"], range(1, 8))
    for entry, bench in _timed(run):
        stack = (bench.footprint.stack_bytes[operation] for operation in OPERATIONS)
        sizes = (entry.pk_bytes, entry.sk_bytes, entry.ct_bytes, *stack, bench.footprint.code_bytes)
        table.add([entry.label, *map(_count, sizes)])
    return table


def kernels(run: Run) -> Iterator[Table]:
    """Kernels down and plug-ins across, a few plug-ins to a table."""
    offering = [(entry, bench) for entry, bench in _timed(run) if bench.kernels]
    for start in range(0, len(offering), 6):
        part = offering[start : start + 6]
        columns = ["kernel", *(entry.label for entry, _ in part)]
        table = Table(f"Kernels, median {_unit(run)}", columns, range(1, len(columns)))
        for name in sorted({name for _, bench in part for name in bench.kernels}):
            timings = (bench.kernels.get(name) for _, bench in part)
            table.add([name, *(_count(t.median) if t else ABSENT for t in timings)])
        yield table


def verdicts(run: Run) -> Table:
    stages = [s for s in ("build", *STAGES, "bench") if any(s in e.verdicts for e in run.entries)]
    table = Table("Verdicts", ["plug-in", *stages], range(0))
    for entry in run.entries:
        cells = (
            status_word(entry.stage_status(stage))
            if stage in STAGES or stage in entry.verdicts
            else ABSENT
            for stage in stages
        )
        table.add([entry.label, *cells])
    return table


def all_tables(run: Run) -> list[Table]:
    """The headline table comes first."""
    if run.race is None:
        return [verdicts(run)]
    return [comparison(run), footprint(run), spread(run), *kernels(run)]


def conditions(run: Run) -> list[str]:
    """What a reader needs in order to weigh the figures."""
    machine = run.machine
    lines = [f"Machine: {machine.cpu}{', virtual' if machine.virtual else ''}; {machine.system}"]
    builds: dict[str, list[str]] = {}
    for entry in run.entries:
        builds.setdefault(_built_with(entry), []).append(entry.label)
    for how, labels in builds.items():
        lines.append(f"Build: {how}" + (f" ({', '.join(labels)})" if len(builds) > 1 else ""))
    if race := run.race:
        plan, counter = race.schedule, race.counter
        rate = f" at {counter.per_second / 1e9:.2f} GHz" if counter.name == "tsc" else ""
        lines.append(
            f"Method: {counter.unit}{rate}; paired, {plan.processes} processes of "
            f"{plan.rounds} rounds of {plan.block} calls"
        )
    return lines


def _built_with(entry: Entry) -> str:
    if entry.compiler is None:
        return f"prebuilt, {entry.built_with or 'compiler unknown'}"
    added = entry.compiler.label.partition(" ")[2]
    level = [flag for flag in entry.compiler.flags if flag.startswith("-O")][-1:]
    flags = [*(flag for flag in level if flag not in added.split()), added]
    return f"{entry.compiler.version}, {' '.join(flags).strip()}"
