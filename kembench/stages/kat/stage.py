"""The stage `kat`, and its form with the user's own files of vectors."""

import contextlib
from collections.abc import Mapping, Sequence

from kembench.build import Binary
from kembench.catalog import Catalog, Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host import machine
from kembench.host.paths import as_text, shown
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.stages.kat.cases import VectorFile
from kembench.stages.kat.comparisons import PROGRAMS, Comparisons
from kembench.stages.protocol import Context, Needs, StageResult


class KatStage:
    name = "kat"

    def __init__(self, catalog: Catalog, request: Request) -> None:
        self._catalog, self._request = catalog, request

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        siblings = [other for plugin in plugins for other in self._siblings(plugin)]
        return Needs(PROGRAMS, siblings, kernels=True)

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        schemes = self._catalog.schemes.values()
        comparisons = Comparisons(context.workspace, context.built.programs, schemes)

        def check(binary: Binary) -> list[Verdict]:
            # An emulator or a JVM has threads of its own, and a busy machine must be free to
            # move its work about.
            stays = not binary.launch and machine.has_idle_core()
            with machine.on_one_core() if stays else contextlib.nullcontext():
                verdicts = self._compare(context, comparisons, binary)
                return verdicts + self._write_rsp(comparisons, binary)

        # In turn: the driver is the busy side here, and threads would only wait for each other.
        verdicts = context.workspace.in_turn("Known answers", check, list(binaries.values()))
        return StageResult(dict(zip(binaries, verdicts, strict=True)))

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        return None

    def _siblings(self, plugin: Plugin) -> list[Plugin]:
        return [other for other in self._catalog.siblings(plugin) if other.available]

    def _compare(self, context: Context, comparisons: Comparisons, binary: Binary) -> list[Verdict]:
        toolchain = binary.toolchain or context.toolchain
        built = [
            context.built.outcomes[other, toolchain] for other in self._siblings(binary.plugin)
        ]
        verdicts = comparisons.run(binary, [each for each in built if isinstance(each, Binary)])
        if self._request.record:
            return comparisons.record(binary, verdicts)
        return verdicts

    def _write_rsp(self, comparisons: Comparisons, binary: Binary) -> list[Verdict]:
        if self._request.write_rsp is None:
            return []
        try:
            file = comparisons.write_rsp(binary, self._request.write_rsp)
        except (PluginFault, ToolError) as error:
            return [Verdict.of_error(".rsp file", error)]
        summary = f"written to {shown(file)}"
        return [Verdict(name=".rsp file", status=Status.NOT_APPLICABLE, summary=summary)]


class VectorStage(KatStage):
    """The files take the place of all other comparisons."""

    def __init__(
        self, catalog: Catalog, request: Request, files: Mapping[Plugin, Sequence[VectorFile]]
    ) -> None:
        super().__init__(catalog, request)
        self._files = files

    def needs(self, plugins: Sequence[Plugin]) -> Needs:
        return Needs(PROGRAMS)

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        result = super().run(context, binaries)
        for place, binary in binaries.items():
            names = ", ".join(as_text(file.path.name) for file in self._files[binary.plugin])
            result.partial[place] = f"only the vectors in {names}"
        return result

    def _compare(self, context: Context, comparisons: Comparisons, binary: Binary) -> list[Verdict]:
        return comparisons.run_files(binary, self._files[binary.plugin])
