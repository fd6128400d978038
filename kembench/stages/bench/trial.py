"""A short race of one plug-in's builds. It only ranks them; no table shows its times as figures."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host.workspace import Workspace
from kembench.records import statistics
from kembench.records.measurements import Schedule
from kembench.runner.counter import choose_counter
from kembench.stages.bench.race import FailureInRace, RaceRunner, SamplesByPlugin

PROGRAMS = ("calibrate", "bench")

_PROBE = Schedule(processes=1, rounds=1, block=1)
_SECONDS_PER_BUILD = 0.25
_MOST = Schedule(processes=8, rounds=10, block=3)


def _schedule(round_trip_seconds: float) -> Schedule:
    """Each block of calls follows one that is not timed."""
    trips = int(_SECONDS_PER_BUILD / round_trip_seconds)
    blocks = trips // (_MOST.block + 1)
    processes = min(max(blocks, 1), _MOST.processes)
    rounds = min(max(blocks // processes, 1), _MOST.rounds)
    return Schedule(processes=processes, rounds=rounds, block=_MOST.block)


def _round_trips(samples: SamplesByPlugin) -> dict[int, float]:
    return {
        build: float(sum(map(np.median, statistics.round_trip_times(operations))))
        for build, operations in samples.items()
    }


class Trial:
    def __init__(self, workspace: Workspace, programs: Mapping[str, Path]) -> None:
        self._workspace = workspace
        self._counter = choose_counter(workspace, programs["calibrate"])
        self._runner = RaceRunner(workspace, programs["bench"], self._counter.name)

    def run(
        self, binaries: Mapping[int, Binary]
    ) -> tuple[dict[int, float], dict[int, PluginFault | ToolError]]:
        """The round trip of each build that works, and what is wrong with the others."""
        faults: dict[int, PluginFault | ToolError] = {}
        times = self._race(binaries, _PROBE, 0, faults)
        if len(times) > 1:
            seconds = sum(times.values()) / self._counter.per_second
            times = self._race(binaries, _schedule(seconds / len(times)), seconds, faults)
        return times, faults

    def _race(
        self,
        binaries: Mapping[int, Binary],
        schedule: Schedule,
        seconds: float,
        faults: dict[int, PluginFault | ToolError],
    ) -> dict[int, float]:
        samples: SamplesByPlugin = {}
        process = 0
        with self._workspace.children.new_folder() as folder:
            while process < schedule.processes and binaries.keys() - faults.keys():
                working = {i: binary for i, binary in binaries.items() if i not in faults}
                try:
                    self._runner.run_process(
                        working, "operations", schedule, process, Path(folder), samples, seconds
                    )
                    process += 1
                except FailureInRace as failure:
                    faults[failure.plugin] = failure.cause
                    samples.pop(failure.plugin, None)
        return _round_trips(samples)
