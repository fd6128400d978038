"""The hashing floor: the least time that an operation's Keccak permutations can take."""

from kembench.measurements import OPERATIONS, Permutations
from kembench.report.table import Cell, Table
from kembench.results import Run

SINGLE, FOUR_WAY = "keccak", "keccak_x4"  # the kernels that give the costs


def least_time(needed: Permutations, single: float, four_way: float) -> float:
    """Each step is one permutation or up to four, and the chain takes a step for each link."""
    count, chain = needed.count, needed.chain
    shared = min((count - chain) / 3, count / 4)  # the fewest four-way steps that add no step
    mixed = shared * four_way + (count - 4 * shared) * single
    return min(count * single, mixed, max(count / 4, chain) * four_way)


def table(run: Run) -> Table | None:
    timed = [(entry, entry.bench) for entry in run.entries if entry.bench]
    best = {
        name: min(
            (bench.kernels[name].q1 for _, bench in timed if name in bench.kernels), default=0
        )
        for name in (SINGLE, FOUR_WAY)
    }
    if not best[SINGLE] or not any(bench.permutations for _, bench in timed):
        return None
    single, four_way = best[SINGLE], best[FOUR_WAY] or 4 * best[SINGLE]
    parts = ["count", "chain", "floor", "time/floor"]
    columns = ["plug-in", *parts * len(OPERATIONS), "time/floor"]
    made = Table("Hashing floor", columns, range(1, len(columns)), name="floor")
    made.spans = ["", *(operation for operation in OPERATIONS for _ in parts), "round trip"]
    for entry, bench in timed:
        if (needs := bench.permutations) is None:
            continue
        floors = {op: least_time(needs[op], single, four_way) for op in OPERATIONS}
        cells = [Cell(entry.label)]
        for op, floor in floors.items():
            cells += [Cell(f"{n:,.0f}", n) for n in (needs[op].count, needs[op].chain, floor)]
            cells.append(_times(bench.operations[op].median, floor))
        made.add([*cells, _times(bench.round_trip, sum(floors.values()))])
    four = f", and {four_way:,.0f} for four at once" * bool(best[FOUR_WAY])
    made.notes.append(
        "The Keccak permutations that the scheme needs, the longest chain of them, and their least "
        f"time at this run's best costs: {single:,.0f} for one{four}."
    )
    return made


def _times(time: float, floor: float) -> Cell:
    return Cell(f"{time / floor:.2f}", time / floor) if floor else Cell("-")
