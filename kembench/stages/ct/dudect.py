"""dudect: whether two classes of input take different times."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kembench.build import Binary
from kembench.errors import MAY_BE_SLOW, PluginFault, ToolError
from kembench.host.children import Command
from kembench.host.prefixes import with_variables
from kembench.host.workspace import Workspace
from kembench.records.evidence import LEAK, SUSPECT, DudectEvidence
from kembench.records.measurements import Counter
from kembench.records.verdict import Status, Verdict
from kembench.stages.ct.judgement import leak_status
from kembench.stages.ct.sign import Words, sign_z, smallest_delay
from kembench.stages.ct.welch import max_t

TESTS = {
    "rejection": "dec, valid against rejected ciphertexts",
    "message": "enc, fixed against random coins",
}
ATTEMPTS = 3
# On Zen 4, one straight line of code takes up to a few cycles more or less with the data, which
# 100,000 samples show clearly. A mispredicted branch costs more.
MARGIN_CYCLES = 8
_SLOWEST_CORE_HZ = 2e9  # a counter from this rate up is taken to count about cycles
_LEAST_MULTIPLICATIONS = 32  # in the planted delay, as in ctcheck/controls/control.c
_MULTIPLICATIONS_PER_SECOND = 1e9  # each takes three cycles
CONTROL_SAMPLES = 200_000
# Up to USUAL_SAMPLES, a run on slow code stops early. More are a request for all of them.
USUAL_SAMPLES = 100_000
_LEAST_SAMPLES = 10_000
_BUDGET_MS = 2000
_SAMPLES_PER_DEADLINE = 10_000
_FIRST_POINT = 2000

Curve = list[tuple[int, float]]  # the largest |t| after each number of samples


def name_of(test: str) -> str:
    return f"dudect {test}"


def margin_of(counter: Counter) -> float:
    """The difference, in counts, that is no leak. At 24 MHz it is a tenth of a tick."""
    if counter.name == "cycles":
        return MARGIN_CYCLES
    return MARGIN_CYCLES * min(counter.per_second / _SLOWEST_CORE_HZ, 1)


def planted_multiplications(counter: Counter) -> int:
    """The length of the control's delay: some 100 cycles, or two ticks if that is longer."""
    two_ticks = math.ceil(2 * _MULTIPLICATIONS_PER_SECOND / counter.per_second)
    return max(_LEAST_MULTIPLICATIONS, two_ticks)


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


@dataclass(frozen=True)
class Measured:
    curve: Curve
    sign_z: float
    smallest_delay: float

    @property
    def samples(self) -> int:
        return self.curve[-1][0]

    @property
    def max_t(self) -> float:
        return self.curve[-1][1]


def measure(classes: Words, times: Words, margin: float) -> Measured:
    """Both statistics, of the part of a difference that exceeds `margin`."""
    counts = [len(times) >> halvings for halvings in range(6, -1, -1)]
    curve = [
        (count, round(max_t(classes[:count], times[:count], margin), 2))
        for count in counts
        if count >= _FIRST_POINT
    ]
    # A fast counter that is scaled from a slow one shows one step as 41 or 42 counts, say.
    rounding = 1 if margin >= 2 else 0
    delay = smallest_delay(classes, times, LEAK, rounding)
    z = max(sign_z(classes, times, rounding) - LEAK * margin / delay, 0)
    return Measured(curve, round(z, 2), float(f"{delay + margin:.2g}"))


class Dudect:
    def __init__(self, workspace: Workspace, program: Path, counter: Counter) -> None:
        self._workspace, self._counter = workspace, counter
        delay = f"KEMBENCH_PLANTED_MULTIPLICATIONS={planted_multiplications(counter)}"
        self._program = with_variables([delay], [program])

    def _measure(self, binary: Binary, test: str, samples: int, attempt: int) -> Measured:
        seed = self._workspace.seed_for("dudect", binary.plugin.id, test, attempt)
        least = min(samples, _LEAST_SAMPLES) if samples <= USUAL_SAMPLES else samples
        seconds = self._workspace.deadline * max(1, samples // _SAMPLES_PER_DEADLINE)
        with self._workspace.children.new_folder() as folder:
            out = Path(folder, "samples")
            command: Command = [
                *(*self._program, out, self._counter.name, seed),
                *(samples, least, _BUDGET_MS, test, *binary.arguments()),
            ]
            finished = self._workspace.children.run(command, seconds)
            if finished.hung:  # `kat` and `check` time single calls, and so can tell
                raise ToolError(f"{least:,} calls {finished.limit}. {MAY_BE_SLOW}")
            finished.require_success()
            pairs = np.fromfile(out, dtype="<u4").reshape(-1, 2)
        if len(pairs) < least:
            raise finished.fault("ended the process")
        classes, times = pairs.T
        return measure(classes, times, margin_of(self._counter))

    def verdict(self, binary: Binary, test: str, samples: int) -> Verdict:
        runs: list[Measured] = []
        while (status := judge([max(run.max_t, run.sign_z) for run in runs])) is None:
            runs.append(self._measure(binary, test, samples, len(runs)))
        last = runs[-1]
        outcome = {
            Status.PASS: f"no difference seen in {last.samples:,} samples, "
            f"where a delay of about {last.smallest_delay:g} {self._counter.unit} would have shown",
            Status.FAIL: f"the times differ, in repeated runs of {last.samples:,} samples",
            Status.NOT_CHECKED: f"inconclusive after {ATTEMPTS} runs of {last.samples:,} samples",
        }[status]
        t_values = ", ".join(f"{run.max_t:.1f}" for run in runs)
        z_values = ", ".join(f"{run.sign_z:.1f}" for run in runs)
        return Verdict(
            name=name_of(test),
            status=leak_status(binary.plugin) if status is Status.FAIL else status,
            summary=f"{outcome} ({TESTS[test]}; max |t| {t_values}; sign |z| {z_values})",
            evidence=DudectEvidence(
                samples=last.samples,
                max_t=[run.max_t for run in runs],
                sign_z=[run.sign_z for run in runs],
                smallest_delay=last.smallest_delay,
                counter=self._counter.name,
                margin=margin_of(self._counter),
                curve=last.curve,
            ),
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
