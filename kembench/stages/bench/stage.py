"""The stage `bench`. The target names the way of measuring."""

from collections.abc import Mapping, Sequence

from kembench.build import Binary
from kembench.catalog import Catalog, Plugin
from kembench.records.request import Request
from kembench.records.verdict import Verdict
from kembench.stages.bench.counting import BoardCount
from kembench.stages.bench.emulated import EmulatorCount
from kembench.stages.bench.jmh import JmhRace
from kembench.stages.bench.paired import PairedRace
from kembench.stages.protocol import Context, Needs, StageResult

METHODS: Mapping[str, type[PairedRace | BoardCount | EmulatorCount | JmhRace]] = {
    "paired race": PairedRace,
    "board count": BoardCount,
    "emulator count": EmulatorCount,
    "jmh": JmhRace,
}


class BenchStage:
    name = "bench"

    def __init__(self, catalog: Catalog, request: Request) -> None:
        self._method, self._request = METHODS[catalog.target.measuring], request

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        return Needs(self._method.programs(), kernels=self._request.kernels)

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        method, request = self._method(context.workspace, context.built.programs), self._request
        timed = method.run(
            binaries, request.processes, request.most_processes, kernels=request.kernels
        )
        return StageResult(timed.problems, measurements=timed.measurements, race=timed.race)

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        return None
