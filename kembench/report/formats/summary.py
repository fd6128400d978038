"""A run as `--json` prints it: one object for each entry, without the samples."""

from pathlib import Path
from typing import Any

from kembench.records import Run

_SAMPLES = {"__all__": {"samples"}}


def render(run: Run, path: Path) -> list[dict[str, Any]]:
    objects = []
    for entry in run.entries:
        ratio = entry.bench.ratio if entry.bench else None
        timings = {"operations": _SAMPLES, "prepared": _SAMPLES, "kernels": _SAMPLES}
        without: Any = {"bench": timings | {"footprint": {"profile"}}}
        objects.append(
            {
                "id": entry.id,
                "status": entry.status.value,
                "ratio": ratio and ratio.value,
                "ratio_low": ratio and ratio.low,
                "ratio_high": ratio and ratio.high,
                "target": run.target,
                "unit": run.race and run.race.counter.unit,
                "run": str(path.resolve()),
                **entry.model_dump(mode="json", exclude=without),
            }
        )
    return objects
