"""Where the time goes: in one plug-in, and in one beside another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kembench.records import Entry, Run
from kembench.records.measurements import OPERATIONS
from kembench.records.profile import GROUPS, FunctionSamples, OperationProfile, TimeProfile
from kembench.report import fairness
from kembench.report.tables.statuses import label_with_finding
from kembench.report.tables.table import ABSENT, Cell, Table

_ALL = "all"
_LEAST_SHARE = 0.01  # of a function that is listed
_HOSTS_SHOWN = 2


@dataclass(frozen=True)
class _Side:
    """One operation of one plug-in."""

    profile: OperationProfile
    time: float  # the mean, since samples fall in slow calls too

    def function(self, group: str, name: str) -> FunctionSamples | None:
        found = (f for f in self.profile.functions if (f.group, f.name) == (group, name))
        return next(found, None)

    def time_of(self, samples: int) -> float:
        return self.time * self.profile.share(samples)


def profile_of(entry: Entry) -> TimeProfile | None:
    return entry.bench.footprint.profile if entry.bench else None


def group_shares(entry: Entry) -> dict[str, float]:
    """In a round trip."""
    profile = profile_of(entry)
    assert entry.bench is not None
    assert profile is not None
    return profile.shares({name: timing.mean for name, timing in entry.bench.operations.items()})


def _side(entry: Entry, operation: str) -> _Side:
    profile = profile_of(entry)
    assert entry.bench is not None
    assert profile is not None
    return _Side(profile.operations[operation], entry.bench.operations[operation].mean)


def _percent(share: float) -> Cell:
    return Cell(f"{100 * share:.1f}%", 100 * share)


def _figures(sides: Sequence[_Side], counts: Sequence[int]) -> list[Cell]:
    cells, times = [], []
    for side, count in zip(sides, counts, strict=True):
        times.append(side.time_of(count))
        if count:
            cells += [_percent(side.profile.share(count)), Cell(f"{times[-1]:,.0f}", times[-1])]
        else:
            cells += [Cell(ABSENT), Cell(ABSENT)]
    if len(sides) == 2:
        cells.append(Cell(f"{times[1] - times[0]:+z,.0f}", times[1] - times[0]))
    return cells


def _listed(sides: Sequence[_Side], group: str) -> list[str]:
    """The slowest first."""
    times: dict[str, float] = {}
    for side in sides:
        for each in side.profile.functions:
            if each.group == group and side.profile.share(each.samples) >= _LEAST_SHARE:
                times[each.name] = max(side.time_of(each.samples), times.get(each.name, 0))
    return sorted(times, key=lambda name: -times[name])


def _nested(sides: Sequence[_Side], group: str) -> list[tuple[str, int]]:
    """Each with its depth, under the function that it is most often inlined into."""
    names, parents = _listed(sides, group), {}
    for name in names:
        found = filter(None, (side.function(group, name) for side in sides))
        hosts = max(found, key=lambda each: each.samples).inlined_into
        parents[name] = hosts[0] if hosts and hosts[0] in names else None
    nested: dict[str, int] = {}

    def add(name: str, depth: int) -> None:
        if name not in nested:
            nested[name] = depth
            for child in (child for child in names if parents[child] == name):
                add(child, depth + 1)

    for name in sorted(names, key=lambda name: parents[name] is not None):
        add(name, 0)
    return list(nested.items())


def _hosts(functions: Sequence[FunctionSamples]) -> str:
    hosts = list(dict.fromkeys(host for each in functions for host in each.inlined_into))
    return ", ".join([*hosts[:_HOSTS_SHOWN], *(["..."] if len(hosts) > _HOSTS_SHOWN else [])])


def _add_group(table: Table, sides: Sequence[_Side], group: str) -> None:
    counts = [side.profile.groups.get(group, 0) for side in sides]
    if not any(counts):
        return
    blanks = len(table.columns) - 1 - len(figures := _figures(sides, counts))
    table.add([_ALL, *figures, *("" for _ in range(blanks))], group)
    for name, depth in _nested(sides, group):
        found = [side.function(group, name) for side in sides]
        cells = _figures(sides, [each.samples if each else 0 for each in found])
        present = [each for each in found if each]
        if len(sides) == 1:
            cells.append(_percent(sides[0].profile.share(present[0].self_samples)))
        table.add([Cell(name, depth=depth), *cells, _hosts(present)], group)


def _blind_spots(entry: Entry) -> Iterator[str]:
    profile = profile_of(entry)
    assert profile is not None
    for library in profile.stripped:
        yield (
            f"{entry.label}: {library} has no symbols, so only the functions that it exports can "
            "be named. Build it with -g1, and do not strip it."
        )
    for library in profile.without_lines:
        yield (
            f"{entry.label}: {library} has no readable debug information, so inlined functions "
            "count as their callers. Build it with -g1."
        )


def _precision(sides: Sequence[_Side]) -> str:
    counts = " and ".join(f"{side.profile.samples:,}" for side in sides)
    fewest = min(side.profile.samples for side in sides)
    if not fewest:
        return f"From {counts} samples, which is too few to tell."
    error = 100 * 1.96 * math.sqrt(0.25 / fewest)  # of a share of one half, the worst
    return f"From {counts} samples: a share is within {error:.1f} points, at 95 % confidence."


def of_operation(run: Run, operation: str) -> Table:
    """Of a run with one entry, or with two."""
    assert run.race is not None
    entries, unit = run.entries, run.race.counter.unit
    sides = [_side(entry, operation) for entry in entries]
    if len(entries) == 1:
        title = f"{operation} of {entries[0].label}: mean {unit} by function"
        columns, spans = ["function", "share", "time", "itself", "inlined into"], []
    else:
        title = f"{operation}: mean {unit} by function, and the second less the first"
        columns = ["function", "share", "time", "share", "time", "difference", "inlined into"]
        spans = ["", *(entry.label for entry in entries for _ in range(2)), "", ""]
    table = Table(title, columns, range(1, len(columns) - 1), name=operation, spans=spans)
    whole = _figures(sides, [side.profile.samples for side in sides])
    table.add([operation, *whole, *("" for _ in columns[1 + len(whole) :])])
    for group in GROUPS:
        _add_group(table, sides, group)
    table.notes.append(_precision(sides))
    table.caption = [
        "A function includes those inlined into it, and not those that it calls. One that is "
        "inlined in several places counts them all, and may exceed the row above it. Those below "
        f"{_LEAST_SHARE:.0%} count only in their group",
        *fairness.conditions(run),
    ]
    table.facts = fairness.facts(run)
    return table


def by_group(run: Run) -> Table | None:
    """A row for each plug-in that has a profile."""
    entries = [entry for entry in run.entries if profile_of(entry)]
    if not entries:
        return None
    shares = [group_shares(entry) for entry in entries]
    groups = [group for group in GROUPS if any(each[group] for each in shares)]
    title = "Where the time of a round trip goes"
    table = Table(title, ["plug-in", *groups], range(1, 1 + len(groups)), name="profile")
    for entry, found in zip(entries, shares, strict=True):
        table.add([label_with_finding(entry), *(_percent(found[group]) for group in groups)])
        table.notes += _blind_spots(entry)
    return table


def all_tables(run: Run) -> list[Table]:
    """Of `profile`."""
    tables = [of_operation(run, operation) for operation in OPERATIONS]
    if summary := by_group(run):
        summary.caption, summary.facts = tables[0].caption, tables[0].facts
        tables.append(summary)
    return tables
