"""The hashing floor: the least time that an operation's Keccak permutations can take."""

import itertools
import re
from collections.abc import Iterable, Mapping

from kembench.records import Run
from kembench.records.measurements import OPERATIONS, Measurements, Permutations
from kembench.report.tables.statuses import label_with_finding
from kembench.report.tables.table import Cell, Table

_KERNEL = re.compile(r"keccak(?:_x([1-9]\d*))?")  # one permutation, or that many at once


def best_costs(benches: Iterable[Measurements]) -> dict[int, float]:
    """The lowest first quartile of a permutation of each width that was timed."""
    costs: dict[int, float] = {}
    for bench in benches:
        for name, timing in bench.kernels.items():
            if (match := _KERNEL.fullmatch(name)) and timing.q1 > 0:
                width = int(match[1] or 1)
                costs[width] = min(timing.q1, costs.get(width, timing.q1))
    return dict(sorted(costs.items()))


def least_time(needed: Permutations, costs: Mapping[int, float]) -> float:
    """The cheapest steps that cover the count, with at least one for each link of the chain.

    Steps may be fractions, so this is a linear program with two constraints. Its optimum takes
    steps of one width, or meets both constraints exactly with steps of two.
    """
    count, chain = needed.count, needed.chain
    times = [max(count / width, chain) * cost for width, cost in costs.items()]
    for narrow, wide in itertools.combinations(sorted(costs), 2):
        wide_steps = (count - narrow * chain) / (wide - narrow)
        if 0 <= wide_steps <= chain:
            times.append(wide_steps * costs[wide] + (chain - wide_steps) * costs[narrow])
    return min(times)


def table(run: Run) -> Table | None:
    timed = [(entry, entry.bench) for entry in run.entries if entry.bench]
    costs = best_costs(bench for _, bench in timed)
    if 1 not in costs or not any(bench.permutations for _, bench in timed):
        return None
    parts = ["count", "chain", "floor", "time/floor"]
    columns = ["plug-in", *parts * len(OPERATIONS), "time/floor"]
    made = Table("Hashing floor", columns, range(1, len(columns)), name="floor")
    made.spans = ["", *(operation for operation in OPERATIONS for _ in parts), "round trip"]
    for entry, bench in timed:
        if (needs := bench.permutations) is None:
            continue
        floors = {op: least_time(needs[op], costs) for op in OPERATIONS}
        cells = [label_with_finding(entry)]
        for op, floor in floors.items():
            cells += [Cell(f"{n:,.0f}", n) for n in (needs[op].count, needs[op].chain, floor)]
            cells.append(_times(bench.operations[op].median, floor))
        made.add([*cells, _times(bench.round_trip, sum(floors.values()))])
    listed = [f"{costs[1]:,.0f} for one"]
    listed += [f"{cost:,.0f} for {width} at once" for width, cost in costs.items() if width > 1]
    made.notes.append(
        "The Keccak permutations that the scheme needs, the longest chain of them, and their least "
        f"time at this run's best costs: {', '.join(listed)}."
    )
    return made


def _times(time: float, floor: float) -> Cell:
    return Cell(f"{time / floor:.2f}", time / floor) if floor else Cell("-")
