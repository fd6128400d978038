"""The stage `ct`."""

from collections.abc import Mapping, Sequence

from kembench.build import Binary
from kembench.catalog import Catalog, Plugin
from kembench.errors import ToolError
from kembench.host import machine
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.runner.runtime import has_go_runtime
from kembench.stages.ct import taint, trace
from kembench.stages.ct.checks import PROGRAMS, ConstantTimeChecks, control_plugins
from kembench.stages.protocol import Context, Needs, StageResult

_PROBED_FOR_DIVISIONS = ("x86_64", "aarch64")  # by ctcheck/division_*.c


class CtStage:
    name = "ct"

    def __init__(self, catalog: Catalog, request: Request) -> None:
        self._request = request

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        return Needs(PROGRAMS, list(control_plugins().values()))

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        checks, subjects = ConstantTimeChecks(context), list(binaries.values())
        # Code without a secret branch takes one path, so the matrix's many builds get one loop.
        leaks = checks.leaks(subjects, loops=1 if self._request.matrix else taint.LOOPS)
        result = StageResult()
        for place, examined, timed in zip(
            binaries, leaks, self._dudect(checks, subjects), strict=True
        ):
            result.verdicts[place] = [*examined, *timed]
            if machine.architecture() not in _PROBED_FOR_DIVISIONS:
                result.partial[place] = "no search for secret divisions on this kind of CPU"
            if has_go_runtime(binaries[place]):
                result.partial[place] = "only dudect, as the taint check cannot judge Go"
        if not self._request.dudect:
            result.partial = dict.fromkeys(binaries, "only the taint check, without dudect")
        return result

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        if verdict.name in (taint.NAME, trace.NAME):
            return ["--no-dudect"]
        return ["--samples", str(self._request.samples)]

    def _dudect(
        self, checks: ConstantTimeChecks, binaries: Sequence[Binary]
    ) -> list[list[Verdict]]:
        """Without a usable counter, the verdicts of the taint check still stand."""
        if not self._request.dudect:
            summary = "left out of this run"
            verdict = Verdict(name="dudect", status=Status.NOT_APPLICABLE, summary=summary)
        else:
            try:
                return checks.dudect(binaries, self._request.samples)
            except ToolError as error:
                verdict = Verdict.of_error(self.name, error)
        return [[verdict] for _ in binaries]
