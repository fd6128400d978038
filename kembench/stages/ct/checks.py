"""The checks of constant time: controls first, and no verdict if they misbehave."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence

from kembench.build import Binary, Built, Toolchain
from kembench.catalog import Catalog, Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.paths import data_root
from kembench.records.verdict import Status, Verdict
from kembench.runner import tracer
from kembench.runner.counter import choose_counter
from kembench.runner.dispatch import why_valgrind_differs
from kembench.runner.runtime import BEYOND_GO, has_go_runtime
from kembench.stages.ct import dudect, taint, trace
from kembench.stages.ct.control_cache import ControlCache
from kembench.stages.ct.key_checks import KeyChecks
from kembench.stages.ct.trace_cache import TraceCache
from kembench.stages.protocol import Context

PROGRAMS = ("taint", "dudect", "calibrate")

Control = Callable[[dict[str, Binary]], str | None]

_BEYOND_VALGRIND = re.compile("valgrind (met an instruction that it )?cannot run")


@functools.cache
def control_plugins() -> dict[str, Plugin]:
    plugins = Catalog([data_root() / "ctcheck" / "controls" / "scheme.toml"]).plugins.values()
    return {plugin.scheme.name.removeprefix("control-"): plugin for plugin in plugins}


class ConstantTimeChecks:
    def __init__(self, context: Context) -> None:
        self._workspace, self._built = context.workspace, context.built
        self._builder = context.builder
        self._default = context.toolchain  # for the controls of a prebuilt library

    def leaks(self, binaries: Sequence[Binary], loops: int = taint.LOOPS) -> list[list[Verdict]]:
        """The verdict of the taint check, and that of the trace where valgrind cannot vouch."""
        in_go = [binary for binary in binaries if has_go_runtime(binary)]
        others = [binary for binary in binaries if binary not in in_go]
        taints = dict(zip(others, self.taint(others, loops), strict=True))
        reasons = {binary: self._why_trace(binary, taints[binary]) for binary in taints}
        traces = self.trace([binary for binary in taints if reasons[binary]])
        for binary in in_go:
            why = BEYOND_GO[taint.NAME]
            taints[binary] = Verdict(name=taint.NAME, status=Status.NOT_APPLICABLE, summary=why)
        return [
            _together(taints[binary], traces[binary], reason)
            if (reason := reasons.get(binary))
            else [taints[binary]]
            for binary in binaries
        ]

    def _why_trace(self, binary: Binary, tainted: Verdict) -> str | None:
        if reason := why_valgrind_differs(self._workspace.children, binary):
            return reason
        return "valgrind cannot run all of it" if _BEYOND_VALGRIND.search(tainted.summary) else None

    def trace(self, binaries: Sequence[Binary]) -> dict[Binary, Verdict]:
        """Its program and controls are built here, since most plug-ins do not need them."""
        if not binaries:
            return {}
        try:
            if why := tracer.why_unavailable():
                raise ToolError(why)
            controls = trace.control_plugins()
            toolchains = list(dict.fromkeys(b.toolchain or self._default for b in binaries))
            built = self._builder.build(controls.values(), toolchains, [tracer.TRACE, "taint"])
        except ToolError as error:
            return {binary: Verdict.of_error(trace.NAME, error) for binary in binaries}

        program = built.programs[tracer.TRACE]
        key_checks = KeyChecks(self._workspace, built.programs["taint"])
        checker = trace.Trace(self._workspace, program, key_checks)
        cache = TraceCache(self._workspace.root / "traces", program, built.programs["taint"])
        verdicts = {binary: known for binary in binaries if (known := cache.get(binary))}
        unknown = [binary for binary in binaries if binary not in verdicts]
        doubts = self._doubts(unknown, checker.why_unsound, built, controls)

        def check(binary: Binary) -> None:
            verdicts[binary] = _unless(doubts[binary], trace.NAME, lambda: checker.verdict(binary))
            cache.put(binary, verdicts[binary])

        self._workspace.in_parallel("Constant time: trace", check, unknown)
        return verdicts

    def taint(self, binaries: Sequence[Binary], loops: int = taint.LOOPS) -> list[Verdict]:
        program = self._built.programs["taint"]
        checker = taint.Taint(self._workspace, program, loops)
        cache = ControlCache(self._workspace, program, loops)

        def why_unsound(controls: dict[str, Binary]) -> str | None:
            if cache.behaved(controls):
                return None
            if (doubt := checker.why_unsound(controls)) is None:
                cache.remember(controls)
            return doubt

        doubts = self._doubts(binaries, why_unsound, self._built, control_plugins())

        def check(binary: Binary) -> Verdict:
            return _unless(doubts[binary], taint.NAME, lambda: checker.verdict(binary))

        return self._workspace.in_parallel("Constant time: valgrind", check, binaries)

    def dudect(self, binaries: Sequence[Binary], samples: int) -> list[list[Verdict]]:
        counter = choose_counter(self._workspace, self._built.programs["calibrate"])
        checker = dudect.Dudect(self._workspace, self._built.programs["dudect"], counter)
        doubts = {
            test: self._doubts(
                binaries,
                functools.partial(checker.why_unsound, test=test),
                self._built,
                control_plugins(),
            )
            for test in dudect.TESTS
        }

        def check(binary: Binary) -> list[Verdict]:
            run = functools.partial(checker.verdict, binary, samples=samples)
            return [
                _unless(doubts[test][binary], dudect.name_of(test), functools.partial(run, test))
                for test in dudect.TESTS
            ]

        return self._workspace.in_turn("Constant time: dudect", check, binaries)

    def _doubts(
        self,
        binaries: Sequence[Binary],
        control: Control,
        built: Built,
        plugins: Mapping[str, Plugin],
    ) -> dict[Binary, str | None]:
        """Runs the controls once for each toolchain."""

        @functools.cache
        def doubt(toolchain: Toolchain) -> str | None:
            try:
                return control({leak: built.binary(p, toolchain) for leak, p in plugins.items()})
            except ToolError as error:
                return str(error)

        return {binary: doubt(binary.toolchain or self._default) for binary in binaries}


def _together(tainted: Verdict, traced: Verdict, reason: str) -> list[Verdict]:
    """What valgrind does find stands: other CPUs take the path that it saw."""
    if traced.status is Status.NOT_CHECKED:
        traced.summary = f"{reason}; {traced.summary}"
        return [tainted, traced]
    traced.details = [*traced.details, f"traced because {reason}"]
    if tainted.status is Status.NOT_CHECKED and _BEYOND_VALGRIND.search(tainted.summary):
        tainted.status = Status.NOT_APPLICABLE
    return [tainted, traced]


def _unless(doubt: str | None, name: str, check: Callable[[], Verdict]) -> Verdict:
    if doubt:
        return Verdict(name=name, status=Status.NOT_CHECKED, summary=f"no verdict: {doubt}")
    try:
        return check()
    except (PluginFault, ToolError) as error:
        return Verdict.of_error(name, error)
