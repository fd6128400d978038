"""Stored runs as a pandas DataFrame."""

from collections.abc import Iterable, Iterator

import pandas as pd

from kembench.records.measurements import Ratio
from kembench.records.run import STAGES, Entry, Run

COLUMNS = (
    *("run", "created", "commit", "cpu", "target", "compiler", "unit"),
    *("id", "label", "scheme", "implementation", "level", *STAGES),
    *("kind", "operation", "median", "q1", "q3", "mean", "ratio", "ratio_low", "ratio_high"),
    *("pk_bytes", "sk_bytes", "ct_bytes", "ss_bytes", "stack_bytes", "code_bytes", "hash_share"),
)

FrameRow = dict[str, object]


def _ratio(ratio: Ratio | None) -> FrameRow:
    return {"ratio": ratio.value, "ratio_low": ratio.low, "ratio_high": ratio.high} if ratio else {}


def _measured(entry: Entry) -> Iterator[FrameRow]:
    if (bench := entry.bench) is None:
        yield {}
        return
    stack = bench.footprint.known_stack
    common = bench.footprint.model_dump(include={"code_bytes", "hash_share"})
    trip = {"kind": "round_trip", "operation": "round_trip", "median": bench.round_trip}
    yield common | trip | _ratio(bench.ratio) | {"stack_bytes": max(stack.values(), default=None)}
    for kind, timings in (("operation", bench.operations), ("kernel", bench.kernels)):
        for name, timing in timings.items():
            figures = timing.model_dump(include={"median", "q1", "q3", "mean"})
            own_stack = stack.get(name) if kind == "operation" else None
            what = {"kind": kind, "operation": name, "stack_bytes": own_stack}
            yield common | what | figures | _ratio(timing.ratio)


def to_frame(runs: Iterable[Run]) -> pd.DataFrame:
    rows = [
        {
            **entry.model_dump(include=set(COLUMNS)),
            "run": run.id,
            "created": run.created,
            "commit": run.commit and run.commit.revision,
            "cpu": run.machine.cpu,
            "target": run.target,
            "compiler": entry.compiler.label if entry.compiler else entry.built_with,
            "unit": run.race and run.race.counter.unit,
            "level": entry.claims.level,
            **{stage: entry.stage_status(stage).value for stage in STAGES},
            **measured,
        }
        for run in runs
        for entry in run.entries
        for measured in _measured(entry)
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS))
