"""The figures of a race that are no times: memory, instructions, hashing, and the total cost."""

from collections.abc import Sequence

from kembench.papers.definition import Column, Statistic
from kembench.papers.racing import Timer
from kembench.records import Entry, Run
from kembench.records.measurements import Counter
from kembench.report.figures import time_of

_CYCLE_COUNTERS = ("cycles", "tsc")  # only their times can be added to a rate in cycles


def of_entry(entry: Entry, column: Column, statistic: Statistic, counter: Counter) -> float | None:
    """None where the race could not tell."""
    assert entry.bench is not None
    footprint = entry.bench.footprint
    if column.figure == "code":
        return footprint.code_bytes
    if column.figure == "hashing":
        return None if footprint.hash_share is None else 100 * footprint.hash_share
    if column.figure == "cost":
        if counter.name not in _CYCLE_COUNTERS:
            return None
        time = time_of(entry, Timer(entry.id, "round_trip", kernel=False), statistic)
        return time + (column.cycles_per_byte or 0) * (entry.pk_bytes + entry.ct_bytes)

    by_operation = footprint.known_stack if column.figure == "stack" else footprint.instructions
    if not by_operation:
        return None
    if column.operation:
        return by_operation[column.operation]
    return max(by_operation.values()) if column.figure == "stack" else sum(by_operation.values())


def notes(columns: Sequence[Column], run: Run) -> list[str]:
    """A cost means nothing without its rate."""
    assert run.race is not None
    counter, costs = run.race.counter, [column for column in columns if column.figure == "cost"]
    if costs and counter.name not in _CYCLE_COUNTERS:
        return [f"No cost is given, as this race counted {counter.unit}, and not cycles."]
    return [
        f"In the column {column.title}, the cost is the round trip plus "
        f"{column.cycles_per_byte:,.10g} cycles for each byte of public key and ciphertext."
        for column in costs
    ]
