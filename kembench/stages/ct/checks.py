"""The checks of constant time: controls first, and no verdict if they misbehave."""

import functools
from collections.abc import Callable, Sequence

from kembench.build import Binary, Toolchain
from kembench.catalog import Catalog, Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.paths import data_root
from kembench.records.verdict import Status, Verdict
from kembench.runner.counter import choose_counter
from kembench.stages.ct import dudect, taint
from kembench.stages.protocol import Context

PROGRAMS = ("taint", "dudect", "calibrate")

Control = Callable[[dict[str, Binary]], str | None]


@functools.cache
def control_plugins() -> dict[str, Plugin]:
    plugins = Catalog([data_root() / "ctcheck" / "controls" / "scheme.toml"]).plugins.values()
    return {plugin.scheme.name.removeprefix("control-"): plugin for plugin in plugins}


class ConstantTimeChecks:
    def __init__(self, context: Context) -> None:
        self._workspace, self._built = context.workspace, context.built
        self._default = context.toolchain  # for the controls of a prebuilt library

    def taint(self, binaries: Sequence[Binary], loops: int = taint.LOOPS) -> list[Verdict]:
        checker = taint.Taint(self._workspace, self._built.programs["taint"], loops)
        doubts = self._doubts(binaries, checker.why_unsound)

        def check(binary: Binary) -> Verdict:
            return _unless(doubts[binary], taint.NAME, lambda: checker.verdict(binary))

        return self._workspace.in_parallel("Constant time: valgrind", check, binaries)

    def dudect(self, binaries: Sequence[Binary], samples: int) -> list[list[Verdict]]:
        counter = choose_counter(self._workspace, self._built.programs["calibrate"])
        checker = dudect.Dudect(self._workspace, self._built.programs["dudect"], counter)
        doubts = {
            test: self._doubts(binaries, functools.partial(checker.why_unsound, test=test))
            for test in dudect.TESTS
        }

        def check(binary: Binary) -> list[Verdict]:
            run = functools.partial(checker.verdict, binary, samples=samples)
            return [
                _unless(doubts[test][binary], dudect.name_of(test), functools.partial(run, test))
                for test in dudect.TESTS
            ]

        return self._workspace.in_turn("Constant time: dudect", check, binaries)

    def _doubts(self, binaries: Sequence[Binary], control: Control) -> dict[Binary, str | None]:
        """Runs the controls once for each toolchain."""

        @functools.cache
        def doubt(toolchain: Toolchain) -> str | None:
            try:
                plugins = control_plugins().items()
                return control({leak: self._built.binary(p, toolchain) for leak, p in plugins})
            except ToolError as error:
                return str(error)

        return {binary: doubt(binary.toolchain or self._default) for binary in binaries}


def _unless(doubt: str | None, name: str, check: Callable[[], Verdict]) -> Verdict:
    if doubt:
        return Verdict(name=name, status=Status.NOT_CHECKED, summary=f"no verdict: {doubt}")
    try:
        return check()
    except (PluginFault, ToolError) as error:
        return Verdict.of_error(name, error)
