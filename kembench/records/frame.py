"""Stored runs as a pandas DataFrame."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from kembench.records import statistics
from kembench.records.measurements import Ratio, Timing
from kembench.records.run import STAGES, Entry, Run

COLUMNS = (
    *("run", "created", "commit", "cpu", "target", "compiler", "unit"),
    *("id", "label", "scheme", "implementation", "level", *STAGES),
    *("kind", "operation", "median", "q1", "q3", "mean", "ratio", "ratio_low", "ratio_high"),
    *("pk_bytes", "sk_bytes", "ct_bytes", "ss_bytes", "stack_bytes", "code_bytes", "hash_share"),
)
_SAMPLE_NAMES = ("run", "cpu", "unit", "id", "label", "kind", "operation")
SAMPLE_COLUMNS = (*_SAMPLE_NAMES, "process", "call", "batch", "time")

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
    kinds = {"operation": bench.operations, "prepared": bench.prepared, "kernel": bench.kernels}
    for kind, timings in kinds.items():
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


def _timings(run: Run) -> Iterator[tuple[tuple[str, ...], Timing]]:
    """Each with its values of _SAMPLE_NAMES."""
    for entry in run.entries:
        if run.race and entry.bench:
            names = (run.id, run.machine.cpu, run.race.counter.unit, entry.id, entry.label)
            for name, timing in entry.bench.operations.items():
                yield (*names, "operation", name), timing
            for name, timing in entry.bench.kernels.items():
                yield (*names, "kernel", name), timing


def samples_frame(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each reading. There are millions, so the names are categories."""
    described, times = [], []
    for run in runs:
        for names, timing in _timings(run):
            for process, samples in enumerate(timing.samples):
                described.append((*names, process, samples.batch))
                times.append(statistics.times([samples])[0])
    if not times:
        return pd.DataFrame(columns=list(SAMPLE_COLUMNS))
    processes = pd.DataFrame(described, columns=[*_SAMPLE_NAMES, "process", "batch"])
    processes = processes.astype(dict.fromkeys(_SAMPLE_NAMES, "category"))
    calls = processes.loc[processes.index.repeat([len(each) for each in times])]
    calls = calls.reset_index(drop=True).assign(
        call=np.concatenate([np.arange(len(each)) for each in times]), time=np.concatenate(times)
    )
    return calls[list(SAMPLE_COLUMNS)]
