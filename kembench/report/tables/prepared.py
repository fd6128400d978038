"""enc and dec in both forms: from a key's bytes, and on a key that was parsed beforehand."""

from kembench.records import Entry, Run
from kembench.records.measurements import PARSING, Timing
from kembench.report import ranking
from kembench.report.tables.statuses import label_with_finding
from kembench.report.tables.table import ABSENT, NOT_RANKED, Cell, Table

NAME = "prepared"


def note(entry: Entry) -> str | None:
    """For a table that shows the times from bytes only."""
    sentences = []
    if entry.sk_is_seed:
        sentences.append("Its sk is a seed, so dec includes expanding it, much as keypair does.")
    if entry.bench and entry.bench.prepared:
        sentences.append("It is timed from key bytes here, and on prepared keys in another table.")
    return " ".join(sentences) or None


def table(run: Run) -> Table | None:
    timed = [(entry, entry.bench) for entry in run.entries if entry.bench]
    if run.race is None or not any(bench.prepared for _, bench in timed):
        return None
    baseline = run.entries[0]
    columns = ["plug-in", "keys", "parse pk", "enc", "ratio", "parse sk", "dec", "ratio"]
    title = f"Keys as bytes and prepared, median {run.race.counter.unit}"
    made = Table(title, columns, range(2, len(columns)), name=NAME)
    made.spans = ["", "", *["sender"] * 3, *["receiver"] * 3]
    for entry, bench in timed:
        ranked = ranking.is_ranked(entry) and ranking.is_ranked(baseline)
        for form, timings in (("bytes", bench.operations), ("prepared", bench.prepared)):
            if not timings:
                continue
            cells = [label_with_finding(entry), Cell(form)]
            for operation, parsing in PARSING.items():
                timing = timings.get(operation)
                cells += [_median(timings.get(parsing)), _median(timing), _ratio(timing, ranked)]
            made.add(cells)
    made.notes.append(
        "A row of bytes does all the work from the key's bytes. In a prepared row, parsing and "
        "freeing the key are timed apart, and enc and dec are what each further use of it costs. "
        f"Every ratio is to {baseline.label} from bytes, so compare only rows of one kind."
    )
    return made


def _median(timing: Timing | None) -> Cell:
    return Cell(f"{timing.median:,.0f}", timing.median) if timing else Cell(ABSENT)


def _ratio(timing: Timing | None, ranked: bool) -> Cell:
    if timing is None or timing.ratio is None:
        return Cell(ABSENT)
    if not ranked:
        return Cell(NOT_RANKED)
    ratio = timing.ratio
    return Cell(f"{ratio.value:.3f}", ratio.value, (ratio.low, ratio.high))
