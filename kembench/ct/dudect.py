"""dudect: whether two classes of input take different times."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from pydantic import JsonValue

from kembench.build import Binary
from kembench.children import Command
from kembench.ct.taint import leak_status
from kembench.ct.welch import max_t
from kembench.errors import PluginFault, ToolError
from kembench.verdict import Status, Verdict
from kembench.workspace import Workspace

TESTS = {
    "rejection": "dec, valid against rejected ciphertexts",
    "message": "enc, fixed against random coins",
}
SUSPECT = 4.5
LEAK = 10.0
ATTEMPTS = 3
CONTROL_SAMPLES = 200_000
_SAMPLES_PER_DEADLINE = 10_000
_FIRST_POINT = 2000

Curve = list[list[float]]  # the largest |t| after each number of samples


def name_of(test: str) -> str:
    return f"dudect {test}"


def judge(t_values: list[float]) -> Status | None:
    """The status after these runs on fresh data, or None if another is needed."""
    leaks = sum(t > LEAK for t in t_values)
    quiet = sum(t <= SUSPECT for t in t_values)
    if leaks >= 2:
        return Status.FAIL
    # One quiet run clears a suspicion, but a run above LEAK takes two.
    if quiet > leaks:
        return Status.PASS
    return Status.NOT_CHECKED if len(t_values) >= ATTEMPTS else None


class Dudect:
    def __init__(self, workspace: Workspace, program: Path, counter: str) -> None:
        self._workspace, self._program, self._counter = workspace, program, counter

    def _measure(self, binary: Binary, test: str, samples: int, attempt: int) -> Curve:
        seed = self._workspace.seed_for("dudect", binary.plugin.id, test, attempt)
        seconds = self._workspace.deadline * max(1, samples // _SAMPLES_PER_DEADLINE)
        with self._workspace.children.new_folder() as folder:
            out = Path(folder, "samples")
            command: Command = [self._program, out, self._counter, seed, samples, test]
            self._workspace.children.run([*command, *binary.arguments()], seconds).require_success()
            pairs = np.fromfile(out, dtype="<u4").reshape(-1, 2)
        if len(pairs) != samples:
            raise PluginFault("ended the process")
        counts = [samples >> halvings for halvings in range(6, -1, -1)]
        return [
            [count, round(max_t(pairs[:count, 0], pairs[:count, 1]), 2)]
            for count in counts
            if count >= _FIRST_POINT
        ]

    def verdict(self, binary: Binary, test: str, samples: int) -> Verdict:
        t_values: list[float] = []
        while (status := judge(t_values)) is None:
            curve = self._measure(binary, test, samples, len(t_values))
            t_values.append(curve[-1][1])
        points: list[JsonValue] = [list(point) for point in curve]
        outcome = {
            Status.PASS: f"no difference seen in {samples:,} samples",
            Status.FAIL: f"the times differ, in repeated runs of {samples:,} samples",
            Status.NOT_CHECKED: f"inconclusive after {ATTEMPTS} runs of {samples:,} samples",
        }[status]
        return Verdict(
            name=name_of(test),
            status=leak_status(binary) if status is Status.FAIL else status,
            summary=f"{outcome} ({TESTS[test]}; max |t| {', '.join(f'{t:.1f}' for t in t_values)})",
            data={
                "samples": samples,
                "max_t": list(t_values),
                "counter": self._counter,
                "curve": points,
            },
        )

    def why_unsound(self, controls: Mapping[str, Binary], test: str) -> str | None:
        """None when the planted delay is found and the clean control shows none."""
        try:
            if (leaky := self.verdict(controls["branch"], test, CONTROL_SAMPLES)).status != "fail":
                return f"the planted delay was missed: {leaky.summary}"
            if (clean := self.verdict(controls["clean"], test, CONTROL_SAMPLES)).status != "pass":
                return f"the clean control did not pass: {clean.summary}"
        except (PluginFault, ToolError) as error:
            return f"a control could not run: {error}"
        return None
