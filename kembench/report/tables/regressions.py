"""The runs of `regress` as a table. The shards of one comparison are joined."""

from collections.abc import Callable, Iterable, Sequence

from kembench.records import Entry, Run
from kembench.records.evidence import Counts, SpeedChange
from kembench.records.regression import (
    ANSWERS,
    IDENTICAL,
    INSTRUCTIONS,
    LEAKS,
    MEASURES,
    ROUND_TRIP,
    SPEED,
    STACK,
    change,
)
from kembench.records.verdict import Status, Verdict, combine
from kembench.report import fairness
from kembench.report.tables.statuses import status_word
from kembench.report.tables.table import ABSENT, Cell, Table

LEGEND = "Changes are the head's over the base's, with a 95 % interval."
_LISTED = 12  # names in a note
_OUTCOMES = {Status.FAIL: "a regression", Status.NOT_CHECKED: "not all could be compared"}


def shards(runs: Sequence[Run]) -> list[Run]:
    """The newest comparison, with all others between the same two commits. Newest come first."""
    compared = [(run, (r.base, r.head)) for run in runs if (r := run.regression)]
    if not compared:
        return []
    newest, sides = compared[0]
    # Two edited working trees have the same name, and may differ.
    edited = sides[1] is None or sides[1].modified
    sharded = newest.request.shard is not None
    return [newest] if edited and not sharded else [run for run, pair in compared if pair == sides]


def entries(runs: Sequence[Run]) -> list[Entry]:
    newest = {entry.label: entry for run in reversed(runs) for entry in run.entries}
    return list(newest.values())


def _growth(verdict: Verdict | None, total: Callable[[Iterable[int]], int]) -> Cell:
    if verdict is None or not isinstance(counts := verdict.evidence, Counts):
        return Cell(ABSENT)
    before, after = total(counts.base.values()), total(counts.head.values())
    percent = 100 * (after / max(before, 1) - 1)
    return Cell("same" if before == after else f"{percent:+.2f} %", percent)


def _times(verdict: Verdict | None) -> list[Cell]:
    if verdict is None or not isinstance(verdict.evidence, SpeedChange):
        return [Cell(ABSENT)] * len(MEASURES)
    cells = []
    for measure, ratio in verdict.evidence.ratios.items():
        text = change(ratio) if measure == ROUND_TRIP else f"{100 * (ratio.value - 1):+z.1f} %"
        cells.append(Cell(text, ratio.value, (ratio.low, ratio.high)))
    return cells


def _listed(what: str, names: Sequence[str], most: int) -> list[str]:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return [f"{what}: {', '.join(names[:most])}{more}."] if names else []


def _missing_shards(runs: Sequence[Run]) -> list[str]:
    have = {run.request.shard for run in runs if run.request.shard}
    counts = {count for _, count in have}
    return [f"{i}/{n}" for n in counts for i in range(1, n + 1) if (i, n) not in have]


def table(runs: Sequence[Run]) -> Table:
    facts = [run.regression for run in runs if run.regression]
    compared = entries(runs)
    head = facts[0].head
    ours = head.revision[:10] if head else "The working tree"
    if head and head.modified:
        ours += " with changes"
    outcome = _OUTCOMES.get(combine(entry.status for entry in compared), "no regression")
    if not compared:
        outcome = "nothing was compared"
    if (missing := _missing_shards(runs)) and outcome == "no regression":
        outcome = "no regression in this share"
    gated = (SPEED, STACK, ANSWERS, LEAKS)
    columns = ["plug-in", *MEASURES, INSTRUCTIONS, "peak stack", *gated, "verdict"]
    title = f"{ours} against {facts[0].base[:10]}: {outcome}"
    made = Table(title, columns, range(1, 7), name="regress")
    skipped = []
    for entry in compared:
        found = {v.name: v for verdicts in entry.verdicts.values() for v in verdicts}
        if IDENTICAL in found:
            skipped.append(entry.label)
            continue
        growth = _growth(found.get(INSTRUCTIONS), sum), _growth(found.get(STACK), max)
        words = (status_word(found[name].status) if name in found else ABSENT for name in gated)
        times = _times(found.get(SPEED))
        made.add([entry.label, *times, *growth, *words, status_word(entry.status)])

    made.notes += _listed("Identical, and skipped", skipped, _LISTED)
    for what in ("added", "removed"):
        names = list(dict.fromkeys(name for each in facts for name in getattr(each, what)))
        made.notes += _listed(what.capitalize(), names, len(names))
    made.notes += _listed("Shards not in this table", missing, _LISTED)
    limits = f"{facts[0].threshold:g} % of time, {facts[0].stack_threshold:g} % of stack"
    made.notes.append(f"{LEGEND} Thresholds: {limits}.")
    made.caption = list(dict.fromkeys(line for run in runs for line in fairness.conditions(run)))
    return made
