"""Choosing the counter that timing reads, after testing it."""

import json
from pathlib import Path

from kembench.errors import ToolError
from kembench.host.workspace import Workspace
from kembench.records.measurements import Counter

# In order of preference.
UNITS = {
    "cycles": "core cycles",
    "tsc": "TSC ticks",
    "cntvct": "Arm timer ticks",
    "clock": "nanoseconds",
}


def try_counter(workspace: Workspace, program: Path, name: str) -> float:
    """The counter's rate. Raises unless twice the work reads as about twice as much."""
    for _ in range(3):  # the core's frequency may change between the two readings
        reading = json.loads(workspace.children.output_of([program, name]))
        single, double = (reading[key] - reading["overhead"] for key in ("single", "double"))
        if single > 0 and 1.6 < double / single < 2.4:
            return float(reading["per_second"])
    raise ToolError(f"it read {single:.0f} for some work and {double:.0f} for twice as much")


def choose_counter(workspace: Workspace, program: Path) -> Counter:
    problems = []
    for name, unit in UNITS.items():
        try:
            return Counter(name=name, unit=unit, per_second=try_counter(workspace, program, name))
        except ToolError as error:
            problems.append(f"{name}: {error}")
    raise ToolError(f"this machine has no usable counter ({'; '.join(problems)})")
