"""Two runs of one job, compared."""

from collections.abc import Iterator
from dataclasses import dataclass

from kembench.records import STAGES, Entry, Run, statistics
from kembench.records.evidence import Digests
from kembench.records.measurements import Ratio
from kembench.report.archive import machine_of

BINDING = ("answers", "verdicts")  # what may not differ; the rest follows toolchain and CPU
ASPECTS = ("sources", "binary", "answers", "instructions", "verdicts", "ratio")


@dataclass(frozen=True)
class Agreement:
    aspect: str
    agrees: bool | None  # None: one of the runs lacks it
    detail: str = ""


def _equal(aspect: str, before: object, after: object) -> Agreement:
    if not before or not after:
        return Agreement(aspect, None)
    if isinstance(before, dict) and isinstance(after, dict):
        keys = [key for key in before | after if before.get(key) != after.get(key)]
        changes = (
            f"{key}: {before.get(key, 'none')}, now {after.get(key, 'none')}" for key in keys
        )
        return Agreement(aspect, not keys, "; ".join(changes))
    return Agreement(aspect, before == after)


def _answers(entry: Entry) -> dict[str, object]:
    found = ((verdict.name, verdict.evidence) for verdict in entry.verdicts.get("kat", []))
    digests = ((name, each.digests) for name, each in found if isinstance(each, Digests))
    return {
        f"{i}. {name}, {key}": v
        for i, (name, table) in enumerate(digests, 1)
        for key, v in table.items()
    }


def _ratio(old: Ratio | None, new: Ratio | None, *, same_machine: bool) -> Agreement:
    if old is None or new is None:
        return Agreement("ratio", None)
    overlap = old.low <= new.high and new.low <= old.high
    where = "" if same_machine else ", on another machine"
    return Agreement("ratio", overlap, f"{old.value:.3f}, now {new.value:.3f}{where}")


def compare(before: Run, after: Run) -> Iterator[tuple[Entry, list[Agreement]]]:
    same_machine = machine_of(before) == machine_of(after)
    again = {entry.label: entry for entry in after.entries}
    for old in before.entries:
        if (new := again.get(old.label)) is None:
            yield old, [Agreement(aspect, None, "it cannot run here") for aspect in ASPECTS]
            continue
        counts = (e.bench.footprint.instructions if e.bench else None for e in (old, new))
        stages = [s for s in ("build", *STAGES, "bench") if s in old.verdicts | new.verdicts]
        statuses = (
            {s: e.stage_status(s).value for s in stages if s in e.verdicts} or {"none": ""}
            for e in (old, new)
        )
        yield (
            old,
            [
                _equal("sources", old.source_sha256, new.source_sha256),
                _equal("binary", old.binary_sha256, new.binary_sha256),
                _equal("answers", _answers(old), _answers(new)),
                _equal("instructions", *counts),
                _equal("verdicts", *statuses) if stages else Agreement("verdicts", None),
                _ratio(
                    statistics.round_trip_ratio(before, old),
                    statistics.round_trip_ratio(after, new),
                    same_machine=same_machine,
                ),
            ],
        )
