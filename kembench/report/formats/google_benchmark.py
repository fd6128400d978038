"""A run in the JSON of Google Benchmark, for compare.py and for dashboards that read it."""

import json
from collections.abc import Iterator

from kembench.records import STAGES, Entry, Run, statistics
from kembench.records.measurements import Timing


def _results(
    name: str, entry: Entry, timing: Timing, per_second: float
) -> Iterator[dict[str, object]]:
    """A repetition for each process, with the mean of the middle half of its calls."""
    times = statistics.middle_mean(statistics.times(timing.samples))
    label = ", ".join(f"{stage}: {entry.stage_status(stage).value}" for stage in STAGES)
    common = {"run_name": name, "repetitions": len(times), "threads": 1, "label": label}

    def result(count: float, **fields: object) -> dict[str, object]:
        time = round(count * 1e9 / per_second, 2)
        figures = {"real_time": time, "cpu_time": time, "time_unit": "ns", "count": count}
        return common | fields | figures

    for index, (time, samples) in enumerate(zip(times, timing.samples, strict=True)):
        calls = len(samples.readings) * samples.batch
        kind = {"name": name, "run_type": "iteration", "repetition_index": index}
        yield result(round(float(time), 1), iterations=calls, **kind)
    for aggregate in ("mean", "median"):
        kind = {"name": f"{name}_{aggregate}", "run_type": "aggregate", "aggregate_name": aggregate}
        yield result(
            getattr(timing, aggregate), iterations=len(times), aggregate_unit="time", **kind
        )


def render(run: Run) -> str:
    """`run` must have its samples."""
    benchmarks: list[dict[str, object]] = []
    context: dict[str, object] = {
        "date": run.created.isoformat(timespec="seconds"),
        "executable": "kembench",
        "num_cpus": run.machine.cores,
        "cpu": run.machine.cpu,
        "run": run.id,
        "json_schema_version": 1,
    }
    if run.race:
        counter = run.race.counter
        context["count_unit"] = counter.unit
        timings = (
            (f"{entry.label}/{name}", entry, timing)
            for entry in run.entries
            if entry.bench
            for name, timing in (entry.bench.operations | entry.bench.kernels).items()
        )
        for family, (name, entry, timing) in enumerate(timings):
            indices = {"family_index": family, "per_family_instance_index": 0}
            benchmarks += [r | indices for r in _results(name, entry, timing, counter.per_second)]
    return json.dumps({"context": context, "benchmarks": benchmarks}) + "\n"
