"""Which tests `check` gives a plug-in, on which build, and for how long."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kembench.build import Binary, Builder, Toolchain
from kembench.build.recipes import FUZZING_COMPILER
from kembench.build.toolchain import DEFAULT_COMPILER
from kembench.catalog import Catalog, Plugin
from kembench.errors import InputError, PluginFault, ToolError, suggest
from kembench.records.properties import PROPERTIES, SETS_UP
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.runner.runtime import BEYOND_GO, has_go_runtime
from kembench.stages.check import fuzz, sanitizers, waivers
from kembench.stages.check.conformance import Test, Trial, list_tests, rejection_of
from kembench.stages.check.extent import DIFFERENTIAL, FUZZING, MEMCHECK, SANITIZERS, includes
from kembench.stages.check.flips import model_flips
from kembench.stages.check.memory import memcheck
from kembench.stages.check.properties.tests import PropertyTests, reported_by_harness
from kembench.stages.check.standard import held_to, standard_of
from kembench.stages.protocol import Context

PROGRAMS = ("conformance", "runner", "residue")

_FLIPS = "every bit flipped"
_HOSTILE = "hostile inputs"
_SANITIZED = ("round trips", "misaligned buffers", "changed bytes", _HOSTILE)
_KERNELS = Test("Kernels", "RangeEnds")
_DIFFERENTIAL_SHARE = 1 / 120  # of the deadline

Outcome = tuple[Status, str]
Work = Callable[[], Outcome | Verdict]


def _as_verdict(name: str, result: Outcome | Verdict) -> Verdict:
    if isinstance(result, Verdict):
        return result
    return Verdict(name=name, status=result[0], summary=result[1])


def _within_go(tests: Iterator[tuple[str, Work]]) -> Iterator[tuple[str, Work]]:
    for name, work in tests:
        if name in BEYOND_GO:
            status, why = Status.NOT_APPLICABLE, BEYOND_GO[name]
            yield name, functools.partial(Verdict, name=name, status=status, summary=why)
        else:
            yield name, work


def reference_of(catalog: Catalog, plugin: Plugin) -> Plugin | None:
    """The scheme's first implementation, with which each of the others is compared."""
    alike = (other for other in catalog.plugins.values() if other.scheme is plugin.scheme)
    first = next((p for p in alike if p.available and "check" not in p.entry.left_out_of), None)
    return None if first is plugin else first


class Suite:
    def __init__(self, context: Context, catalog: Catalog, request: Request) -> None:
        workspace, built = context.workspace, context.built
        self._workspace, self._built, self._catalog = workspace, built, catalog
        self._default = context.toolchain  # for the reference of a prebuilt library
        self._request = request
        self._programs = dict(built.programs)
        self._instrumented: dict[tuple[str, Binary], Callable[[], Binary]] = {}
        self._tests = list_tests(workspace, built.programs["conformance"])
        # A replay must get at least as far as the run that it repeats.
        self._patience = 2 if request.only else 1
        names = [*(test.name for test in self._tests), SANITIZERS, MEMCHECK, FUZZING]
        names += [name for name in PROPERTIES if name not in names]
        self._names = names
        if request.only and request.only not in names:
            hint = suggest(request.only, names) or f" There are: {', '.join(names)}."
            raise InputError(f"--only: there is no test '{request.only}'.{hint}")

    def run(self, binaries: Sequence[Binary]) -> list[list[Verdict]]:
        for binary in binaries:
            waivers.require_known_tests(binary.plugin, self._names)
        if includes(self._request, SANITIZERS):
            self._instrument("sanitized", binaries, DEFAULT_COMPILER, sanitizers.FLAGS)
        if includes(self._request, FUZZING):
            self._instrument("fuzz", binaries, FUZZING_COMPILER, fuzz.FLAGS)
        if includes(self._request, MEMCHECK):
            self._programs |= Builder(self._workspace).build([], [], ["memcheck"]).programs
        return self._workspace.in_parallel("Conformance", self._check, binaries)

    def _instrument(
        self, program: str, binaries: Sequence[Binary], compiler: str, flags: Sequence[str]
    ) -> None:
        """The compiler is the one whose run-time library `program` has."""
        plain = Toolchain.find(self._workspace.children, compiler)
        for usual in dict.fromkeys(binary.toolchain for binary in binaries if binary.toolchain):
            alike = [binary for binary in binaries if binary.toolchain == usual]
            toolchain = replace(plain, extra_flags=(*usual.extra_flags, *flags))
            plugins = [binary.plugin for binary in alike]
            kernels = program == "sanitized"
            built = Builder(self._workspace).build(plugins, [toolchain], [program], kernels=kernels)
            self._programs |= built.programs
            for binary in alike:
                find = functools.partial(built.binary, binary.plugin, toolchain)
                self._instrumented[program, binary] = find

    def _rebuilt(self, program: str, binary: Binary) -> Binary:
        if binary.toolchain is None:
            raise ToolError("a prebuilt library cannot be instrumented")
        return self._instrumented[program, binary]()

    def _check(self, binary: Binary) -> list[Verdict]:
        workspace, schemes = self._workspace, self._catalog.schemes.values()
        seed = workspace.seed_for("check", binary.plugin.scheme.name)
        standard = standard_of(workspace, self._programs["runner"], binary, schemes)
        subject = held_to(binary, standard) if standard else binary
        with contextlib.closing(PropertyTests(workspace, self._programs, subject, seed)) as tests:
            work = self._work(binary, subject, tests, seed)
            verdicts = self._run_each(_within_go(work) if has_go_runtime(binary) else work)
        for verdict in verdicts:
            waivers.waive(binary.plugin, verdict)
            if verdict.name == DIFFERENTIAL:
                verdict.against = self._reference_digest(binary)
            if standard and verdict.name == _FLIPS:
                verdict.details.append(f"it computes {standard.name}, so it is held to that model")
        return verdicts

    def _run_each(self, tests: Iterator[tuple[str, Work]]) -> list[Verdict]:
        verdicts = []
        for name, work in tests:
            try:
                if includes(self._request, name):
                    verdicts.append(_as_verdict(name, work()))
            except (PluginFault, ToolError) as error:
                verdicts.append(Verdict.of_error(name, error))
                # The remaining tests would only repeat it.
                if error.hung if isinstance(error, PluginFault) else len(verdicts) == 1:
                    break
        return verdicts

    def _reference_digest(self, binary: Binary) -> str | None:
        other = reference_of(self._catalog, binary.plugin)
        built = other and self._built.outcomes[other, binary.toolchain or self._default]
        return built.code_digest if isinstance(built, Binary) else None

    def _work(
        self, binary: Binary, subject: Binary, properties: PropertyTests, seed: int
    ) -> Iterator[tuple[str, Work]]:
        """`subject` is `binary`, with the model of the scheme that it was identified as."""
        workspace, encrypts = self._workspace, binary.plugin.scheme.encrypts
        tests = [test for test in self._tests if encrypts or test.suite != "Encryption"]
        for test in tests:
            if test.name == DIFFERENTIAL:
                yield test.name, functools.partial(self._differential, binary, test, seed)
            elif test.name != SETS_UP:
                yield test.name, functools.partial(self._test, subject, test, seed)
        yield from properties.by_name.items()
        (sets_up,) = (test for test in tests if test.name == SETS_UP)
        yield SETS_UP, lambda: reported_by_harness(SETS_UP, *self._test(subject, sets_up, seed))
        yield SANITIZERS, lambda: self._sanitize(binary, tests, seed)
        yield MEMCHECK, lambda: memcheck(workspace, self._programs["memcheck"], binary, seed)
        yield FUZZING, lambda: self._fuzz(binary)

    def _test(self, binary: Binary, test: Test, seed: int) -> Outcome:
        workspace, scheme = self._workspace, binary.plugin.scheme
        if test.suite == "Rejection" and test.name != _HOSTILE and rejection_of(scheme) == "none":
            rejecting = [p for p in binary.parts if rejection_of(p.plugin.scheme) != "none"]
            if rejecting:
                return self._test_parts(rejecting, test, seed)
        allowance, flips = self._patience * workspace.deadline, None
        modelled = scheme.model and not scheme.encrypts and rejection_of(scheme) != "none"
        if test.name == _FLIPS and modelled:
            flips = model_flips(workspace, self._programs["runner"], binary, seed, allowance / 3)
        program = [self._programs["conformance"]]
        trial = Trial(program, binary, [test], allowance, flips=flips)
        return trial.run(workspace, seed)

    def _test_parts(self, parts: Sequence[Binary], test: Test, seed: int) -> Outcome:
        """A concatenation rejects nothing as a whole, but its parts must do as they claim."""
        outcomes = [(part, *self._test(part, test, seed)) for part in dict.fromkeys(parts)]
        part, status, summary = max(outcomes, key=lambda each: list(Status).index(each[1]))
        return status, f"in its part {part.plugin.id}, {summary}"

    def _differential(self, binary: Binary, test: Test, seed: int) -> Outcome:
        other = reference_of(self._catalog, binary.plugin)
        if other is None:
            return Status.NOT_APPLICABLE, "it is its scheme's first implementation"
        reference = self._built.binary(other, binary.toolchain or self._default)
        deadline, program = self._workspace.deadline, [self._programs["conformance"]]
        seconds = self._request.differential or self._patience * deadline * _DIFFERENTIAL_SHARE
        trial = Trial(program, binary, [test], seconds, reference)
        status, summary = trial.run(self._workspace, seed)
        return status, f"against {other.id}, {summary}"

    def _sanitize(self, binary: Binary, tests: Sequence[Test], seed: int) -> Outcome:
        rebuilt, deadline = self._rebuilt("sanitized", binary), self._workspace.deadline
        chosen = [test for test in tests if test.name in _SANITIZED or test.suite == "Encryption"]
        program = sanitizers.configured(self._programs["sanitized"])
        watched = [test.name for test in chosen]
        if rebuilt.kernel_library:
            # They go first: a fault in a kernel is best shown with the kernel's name.
            Trial(program, rebuilt.with_kernels(), [_KERNELS], deadline).run(self._workspace, seed)
            watched.insert(0, "kernels")
        trial = Trial(program, rebuilt, chosen, self._patience * deadline / 3)
        status, summary = trial.run(self._workspace, seed)
        clean = f"ASan and UBSan report nothing in {', '.join(watched)}"
        return status, clean if status is Status.PASS else summary

    def _fuzz(self, binary: Binary) -> Outcome:
        rebuilt = self._rebuilt("fuzz", binary)
        return fuzz.fuzz(self._workspace, self._programs["fuzz"], rebuilt, self._request.fuzz or 1)
