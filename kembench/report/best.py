"""The builds that `bench --best` tried, and a run cut down to each scheme's best implementation."""

from kembench.records import Entry, Run, statistics
from kembench.records.measurements import Measurements
from kembench.report import ranking
from kembench.report.tables.table import ABSENT, Cell, Table


def tried_builds(run: Run) -> list[Table]:
    columns = ["plug-in", "build", "time over the chosen one's", "outcome"]
    table = Table("Builds that were tried", columns, range(2, 3), name="builds")
    for entry in run.entries:
        label = entry.compiler.label if entry.compiler else None
        chosen = next((build.round_trip for build in entry.tried if build.label == label), None)
        for build in sorted(entry.tried, key=lambda b: (b.round_trip is None, b.round_trip)):
            ratio = Cell(ABSENT)
            if build.round_trip and chosen:
                ratio = Cell(f"{build.round_trip / chosen:.2f}", build.round_trip / chosen)
            outcome = Cell("chosen" if build.label == label else "slower")
            if build.problem:
                word = "kept, as none passes" if build.label == label else "ruled out"
                outcome = Cell(word, marks=table.marks(f"{build.problem}."))
            table.add([entry.id, build.label, ratio, outcome])
    table.notes.append("These times are from a short race that only served the choice.")
    return [table] if table.groups else []


def _standing(entry: Entry) -> tuple[bool, bool, float]:
    return entry.bench is None, not ranking.is_ranked(entry), _round_trip(entry)


def _round_trip(entry: Entry) -> float:
    return entry.bench.round_trip if entry.bench else 0


def best_of_each_scheme(run: Run) -> Run:
    """`run` must have its samples. The baseline becomes the best of the baseline's scheme.

    A scheme with no implementation that works keeps one row, which says so.
    """
    by_scheme: dict[str, list[Entry]] = {}
    for entry in run.entries:
        by_scheme.setdefault(entry.scheme, []).append(entry)
    kept = [min(entries, key=_standing).model_copy() for entries in by_scheme.values()]
    cut = run.model_copy(update={"entries": kept})
    baseline = kept[0].bench
    for entry in kept:
        if entry.bench:
            entry.bench = _against(entry.bench, baseline, statistics.drift_in(run.race))
            entry.bench.ratio = statistics.round_trip_ratio(cut, entry)
    return cut


def _against(bench: Measurements, baseline: Measurements | None, drift: float) -> Measurements:
    theirs = baseline.operations | baseline.kernels if baseline else {}
    changed = {}
    kinds = {"operations": bench.operations, "prepared": bench.prepared, "kernels": bench.kernels}
    for field, timings in kinds.items():
        changed[field] = {
            name: statistics.timing(
                timing.samples, theirs[name].samples if name in theirs else None, drift
            )
            for name, timing in timings.items()
        }
    return bench.model_copy(update=changed)
