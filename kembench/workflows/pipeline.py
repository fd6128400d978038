"""One job: build the selection, pass it through the stages asked for, and return the run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kembench.build import Binary, Builder, Toolchain
from kembench.build.builder import in_order
from kembench.catalog import Catalog, Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.paths import as_text, shown
from kembench.host.targets import NATIVE
from kembench.host.workspace import Workspace
from kembench.records import Run
from kembench.records.request import Request
from kembench.records.verdict import Status, Verdict
from kembench.stages import basis, bench, check, ct, kat
from kembench.stages.bench import instructions
from kembench.stages.check.extent import DIFFERENTIAL
from kembench.stages.kat.cases import VectorFile
from kembench.workflows import provenance
from kembench.workflows.replay import add_replay

Entrants = dict[int, Binary]  # by their place in the run

_PROGRAMS = {
    "kat": kat.PROGRAMS,
    "check": check.PROGRAMS,
    "ct": ct.PROGRAMS,
    "bench": bench.PROGRAMS,
}


@dataclass(frozen=True)
class Job:
    stages: Sequence[str]
    catalog: Catalog
    plugins: Sequence[Plugin]
    toolchains: Sequence[Toolchain]
    command: Sequence[str]
    request: Request
    samples: int
    processes: int | None
    kernels: bool
    dudect: Sequence[Plugin]  # the plug-ins that get it
    vectors: dict[Plugin, list[VectorFile]] = field(default_factory=dict)  # instead of kat/
    most_processes: int | None = None  # where their number is not given
    rsp_folder: Path | None = None
    record: bool = False
    insisted: Collection[str] = ()  # plug-ins that also get the stages they ask to be left out of
    matrix: bool = False  # the toolchains are those of the compiler matrix
    extent: check.Extent = field(default_factory=check.Extent)

    def wants(self, plugin: Plugin, stage: str) -> bool:
        return stage not in plugin.entry.left_out_of or plugin.id in self.insisted


class Pipeline:
    def __init__(self, workspace: Workspace, job: Job) -> None:
        self._workspace, self._job = workspace, job
        self._compares = "kat" in job.stages and not job.vectors

        needed = list(job.plugins)
        if self._compares:
            needed += [other for plugin in job.plugins for other in self._siblings(plugin)]
        if "check" in job.stages and job.extent.includes(DIFFERENTIAL):
            needed += filter(None, (check.reference_of(job.catalog, p) for p in job.plugins))
        if "ct" in job.stages:
            needed += ct.control_plugins().values()
        target = job.catalog.target
        hosted = [stage for stage in job.stages if target is NATIVE or stage == "kat"]
        programs = [program for stage in hosted for program in _PROGRAMS[stage]]
        programs += instructions.programs() if "bench" in hosted else []
        kernels = self._compares or ("bench" in job.stages and job.kernels)
        self._built = Builder(workspace).build(needed, job.toolchains, programs, kernels=kernels)

        outcomes = in_order(self._built, job.plugins, job.toolchains)
        self._entries = [provenance.new_entry(outcome, label) for label, outcome in outcomes]
        self._binaries = {i: b for i, (_, b) in enumerate(outcomes) if isinstance(b, Binary)}
        self._run = provenance.new_run(workspace, job.command, job.request, self._entries)
        self._run.target = target.name

    def has_binaries_of(self, run: Run) -> bool:
        ours, theirs = (
            [(entry.label, entry.loaded_code, entry.basis) for entry in each.entries]
            for each in (self._run, run)
        )
        return ours == theirs

    def run(self) -> Run:
        stages = {"kat": self._kat, "check": self._check, "ct": self._ct, "bench": self._bench}
        for stage in self._job.stages:
            binaries = {i: b for i, b in self._binaries.items() if self._job.wants(b.plugin, stage)}
            try:
                if binaries:
                    stages[stage](binaries)
            except ToolError as error:
                self._record(stage, binaries, [[Verdict.of_error(stage, error)]] * len(binaries))
        return self._run

    def _record(self, stage: str, entries: Entrants, verdicts: Sequence[list[Verdict]]) -> None:
        for (i, binary), own in zip(entries.items(), verdicts, strict=True):
            self._run.entries[i].verdicts.setdefault(stage, []).extend(own)
            for verdict in own if stage in ("check", "ct") else ():
                words = [stage, *self._options_for(stage, verdict.name)]
                add_replay(verdict, words, binary, self._workspace, self._job.command)

    def _options_for(self, stage: str, name: str) -> list[str]:
        """Those that run one check of a stage again."""
        if stage == "check":
            return self._job.extent.options_for(name)
        return ["--no-dudect"] if name == "taint" else ["--samples", str(self._job.samples)]

    def _siblings(self, plugin: Plugin) -> list[Plugin]:
        return [other for other in self._job.catalog.siblings(plugin) if other.available]

    def _kat(self, entrants: Entrants) -> None:
        schemes = self._job.catalog.schemes.values()
        stage = kat.Comparisons(self._workspace, self._built.programs, schemes)

        def run(binary: Binary) -> list[Verdict]:
            if self._compares:
                toolchain = binary.toolchain or self._job.toolchains[0]
                others = (self._built.outcomes[p, toolchain] for p in self._siblings(binary.plugin))
                verdicts = stage.run(binary, [b for b in others if isinstance(b, Binary)])
                verdicts = stage.record(binary, verdicts) if self._job.record else verdicts
            else:
                verdicts = stage.run_files(binary, self._job.vectors[binary.plugin])
            return verdicts + self._write_rsp(stage, binary)

        # In turn: the driver is the busy side here, and threads would only wait for each other.
        verdicts = self._workspace.in_turn("Known answers", run, [*entrants.values()])
        self._record("kat", entrants, verdicts)
        for i, binary in entrants.items():
            if self._job.record:  # there are more answers now
                self._run.entries[i].basis = basis.of_plugin(binary.plugin)
            if not self._compares:
                files = ", ".join(file.path.name for file in self._job.vectors[binary.plugin])
                self._run.entries[i].partial["kat"] = as_text(f"only the vectors in {files}")

    def _write_rsp(self, stage: kat.Comparisons, binary: Binary) -> list[Verdict]:
        if self._job.rsp_folder is None:
            return []
        try:
            written = f"written to {shown(stage.write_rsp(binary, self._job.rsp_folder))}"
        except (PluginFault, ToolError) as error:
            return [Verdict.of_error(".rsp file", error)]
        return [Verdict(name=".rsp file", status=Status.NOT_APPLICABLE, summary=written)]

    def _check(self, entrants: Entrants) -> None:
        job = self._job
        stage = check.Suite(
            self._workspace, self._built, job.catalog, job.toolchains[0], job.extent
        )
        self._record("check", entrants, stage.run([*entrants.values()]))
        for i in entrants if job.extent.only else ():
            self._run.entries[i].partial["check"] = f"only the test '{job.extent.only}'"

    def _ct(self, entrants: Entrants) -> None:
        stage = ct.ConstantTimeChecks(self._workspace, self._built, self._job.toolchains[0])
        binaries = list(entrants.values())
        # Code without a secret branch takes one path, so the matrix's many builds get one loop.
        taints = stage.taint(binaries, loops=1) if self._job.matrix else stage.taint(binaries)
        self._record("ct", entrants, [[verdict] for verdict in taints])
        timed = [binary for binary in binaries if binary.plugin in self._job.dudect]
        results = (
            dict(zip(timed, stage.dudect(timed, self._job.samples), strict=True)) if timed else {}
        )
        left_out = Verdict(
            name="dudect", status=Status.NOT_APPLICABLE, summary="left out of this run"
        )
        self._record("ct", entrants, [results.get(binary, [left_out]) for binary in binaries])
        for i, binary in entrants.items():
            if binary not in results:
                self._run.entries[i].partial["ct"] = "only the taint check, without dudect"

    def _bench(self, entrants: Entrants) -> None:
        job = self._job
        stage = bench.STAGES[job.catalog.target](self._workspace, self._built.programs)
        outcome = stage.run(entrants, job.processes, job.most_processes, kernels=job.kernels)
        self._run.race = outcome.race
        for i, measurements in outcome.measurements.items():
            self._run.entries[i].bench = measurements
        for i, problems in outcome.problems.items():
            self._run.entries[i].verdicts["bench"] = problems
