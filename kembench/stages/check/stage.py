"""The stage `check`."""

from collections.abc import Mapping, Sequence

from kembench.build import Binary
from kembench.catalog import Catalog, Plugin
from kembench.records.request import Request
from kembench.records.verdict import Verdict
from kembench.runner.dispatch import lacking_features
from kembench.runner.runtime import has_go_runtime
from kembench.stages.check.extent import DIFFERENTIAL, MEMCHECK, includes
from kembench.stages.check.suite import PROGRAMS, Suite, reference_of
from kembench.stages.protocol import Context, Needs, StageResult

_TOO_SLOW = "too slow"  # as harness/conformance/entropy.cc says it
_PART_FOR_GO = "all but the tests of globals, stacks and allocations, which cannot judge Go"


class CheckStage:
    name = "check"

    def __init__(self, catalog: Catalog, request: Request) -> None:
        self._catalog, self._request = catalog, request

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        if not includes(self._request, DIFFERENTIAL):
            return Needs(PROGRAMS)
        references = [reference_of(self._catalog, plugin) for plugin in plugins]
        return Needs(PROGRAMS, [plugin for plugin in references if plugin])

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        verdicts = Suite(context, self._catalog, self._request).run(list(binaries.values()))
        result = StageResult(dict(zip(binaries, verdicts, strict=True)))
        for place, found in result.verdicts.items():
            if unfinished := [each.name for each in found if each.summary.startswith(_TOO_SLOW)]:
                names = "', '".join(unfinished)
                result.partial[place] = f"the code is too slow for '{names}' within --deadline"
            elif has_go_runtime(binaries[place]):
                result.partial[place] = _PART_FOR_GO
            elif includes(self._request, MEMCHECK) and lacking_features(binaries[place]):
                result.partial[place] = f"all but {MEMCHECK}, as valgrind cannot run this code"
        if self._request.only:
            result.partial = dict.fromkeys(binaries, f"only the test '{self._request.only}'")
        return result

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        options = ["--only", verdict.name.replace(" ", "-")]
        if verdict.name == DIFFERENTIAL and self._request.differential:
            options += ["--differential", str(self._request.differential)]
        return options
