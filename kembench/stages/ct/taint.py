"""The taint check: secrets are marked undefined, and memcheck reports what depends on them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host.children import Command
from kembench.host.places import NOWHERE, locate
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT, Declassified
from kembench.records.measurements import OPERATIONS
from kembench.records.verdict import Status, Verdict
from kembench.runner.coverage import Coverage, cover
from kembench.runner.disassembly import ON_ARM, PROBES_DIVISIONS, Division, divisions
from kembench.runner.findings import PATHS, Finding, Findings, add_finding
from kembench.runner.memcheck import SLOWDOWN, Log, run_memcheck
from kembench.stages.ct import probes
from kembench.stages.ct.judgement import Observation, judge
from kembench.stages.ct.key_checks import KeyChecks
from kembench.stages.ct.waivers import reason_for

NAME = "taint"
LOOPS = 8
_LONGEST_SEED = 128  # bytes


@dataclass(frozen=True)
class _Plan:
    """One run of the taint program."""

    divisions: Sequence[Division]
    stops: Sequence[probes.Stop] = ()
    task: str = "all"  # or the one operation whose errors are wanted


class Taint:
    def __init__(
        self, workspace: Workspace, program: Path, loops: int = LOOPS, options: Command = ()
    ) -> None:
        self._workspace, self._program, self._loops = workspace, program, loops
        self._children, self._options = workspace.children, options

    def why_unsound(self, controls: Mapping[str, Binary]) -> str | None:
        """None when the clean control passes and each planted leak is found on every path."""
        # Inlined functions need no names here, and reading those slows valgrind's start.
        quick = Taint(self._workspace, self._program, self._loops, ["--read-inline-info=no"])
        try:
            clean = quick.verdict(controls["clean"])
            if clean.status is not Status.PASS:
                return f"the clean control did not pass: {clean.summary}"
            logs = {}
            for leak in ("branch", "index"):
                plan = _Plan(divisions(self._children, controls[leak].library))
                logs[leak] = quick._run(controls[leak], plan)
            planted = [("branch", "branch", BRANCH), ("index", "index", ADDRESS)]
            if PROBES_DIVISIONS:
                planted.append(("index", "division", DIVISION))
            if ON_ARM:
                planted.append(("index", "square root", SQUARE_ROOT))
            for control, leak, kind in planted:
                findings = logs[control].findings.items()
                found = {path for f, paths in findings if f.kind == kind for path in paths}
                if missed := [path for path in PATHS if path not in found]:
                    return f"the planted secret {leak} was missed in {', '.join(missed)}"
        except (PluginFault, ToolError) as error:
            return f"a control could not run: {error}"
        return None

    def verdict(self, binary: Binary) -> Verdict:
        try:
            plan, log = self._examine(binary)
        except PluginFault as fault:
            if not self._runs_without_valgrind(binary):
                raise
            raise ToolError(f"under valgrind, but not without it, it {fault}") from None
        what = "branch or address"
        if PROBES_DIVISIONS:
            what = "branch, address, division or square root"
        seen = Observation(
            findings=log.findings,
            clean=f"no {what} depends on a secret, and the secret outputs come out tainted",
            gap=_where_taint_is_missing(log, self._loops),
            releases=self._releases(binary, plan, log),
            declassified=_declassified(log),
            divisions=len(plan.divisions),
        )
        if log.ended and binary.plugin.constant_time is not False:
            KeyChecks(self._workspace, self._program).release(binary, seen, log.addresses)
        if log.failure and log.ended:  # only the run with releases is missing; enc needs none
            seen.stopped = str(log.failure)
            seen.inconclusive = not _has_unwaived_leak(binary, log, ["enc"])
        elif log.failure:
            self._describe_early_end(binary, plan, log, seen)
        return judge(NAME, binary.plugin, seen)

    def _examine(self, binary: Binary) -> tuple[_Plan, Log]:
        """Silence with nothing released settles the matter, so clean code needs a single run."""
        found = divisions(self._children, binary.library)
        coverage: dict[str, Coverage] = {}
        if PROBES_DIVISIONS and probes.may_divide_elsewhere(binary):
            coverage = self._cover(binary)
            found += probes.divisions_elsewhere(self._children, binary, coverage.values())
        plan = _Plan(found)
        log = self._run(binary, plan)
        if not _has_leaks(log) or binary.plugin.constant_time is False:
            return plan, log

        if probes.SETS_STOPS and log.arrivals:  # keypair gave a pk
            coverage = coverage or self._cover(binary)
            stops = probes.stops(binary, coverage.get("keypair", {}))
            if _has_seed_keys(binary):
                stops += probes.stops(binary, coverage.get("dec", {}), "dec")
            plan = replace(plan, stops=stops)
            try:
                log = self._run(binary, plan)
            except PluginFault as fault:
                if not fault.hung:
                    raise
                log.failure = ToolError(f"the search for what keypair publishes {fault}")
                return plan, log
        if _has_leaks(log) and len(log.erring) > 1:
            log.findings = self._each_operation_apart(binary, plan, log)
        return plan, log

    def _each_operation_apart(self, binary: Binary, plan: _Plan, log: Log) -> Findings:
        """Memcheck keeps quiet about an error whose innermost frames it has seen before."""
        findings = {finding: list(paths) for finding, paths in log.findings.items()}
        for operation in OPERATIONS:
            if operation in log.erring:
                alone = self._run(binary, replace(plan, divisions=(), task=operation))
                for finding, paths in alone.findings.items():
                    log.addresses.setdefault(finding, set()).update(alone.addresses[finding])
                    for path in paths:
                        add_finding(findings, finding, path)
        return findings

    def _command(self, binary: Binary, task: str, files: Sequence[Path | str]) -> Command:
        scheme = binary.plugin.scheme
        public = scheme.entry.public_in_sk
        ranges = [number for part in public for number in (part.offset, part.bytes)]
        seed = self._workspace.seed_for("taint", scheme.name)
        return [self._program, task, *files, seed, self._loops, len(public), *ranges]

    def _run(self, binary: Binary, plan: _Plan) -> Log:
        """Raises unless the run reached its end or found something."""
        with self._children.new_folder() as folder:
            listed, stops = Path(folder, "divisions"), Path(folder, "stops")
            listed.write_bytes(probes.divisions_file(plan.divisions))
            stops.write_bytes(probes.stops_file(plan.stops))
            command = self._command(binary, plan.task, [listed, stops if plan.stops else "-"])
            log = run_memcheck(self._workspace, binary, command, self._options)
        for number, path in log.divisions:
            division = plan.divisions[number]
            place = locate(self._children, division.library, division.offset)
            add_finding(log.findings, Finding(division.kind, place), path)
        return log

    def _covering_command(self, binary: Binary) -> Command:
        return [*self._command(binary, "cover", ["-", "-"]), *binary.arguments()]

    def _cover(self, binary: Binary) -> dict[str, Coverage]:
        seconds = SLOWDOWN * self._workspace.deadline
        return cover(self._children, self._covering_command(binary), seconds)

    def _runs_without_valgrind(self, binary: Binary) -> bool:
        finished = self._children.run(self._covering_command(binary), self._workspace.deadline)
        return finished.status == 0 and not finished.limit

    def _describe_early_end(self, binary: Binary, plan: _Plan, log: Log, seen: Observation) -> None:
        seen.stopped = f"in {log.path}, {log.failure}"
        done = len(log.arrivals)
        if done < len(PATHS):
            seen.unexamined = [f"the rest of {PATHS[done]}", *PATHS[done + 1 :]]
        elif done < self._loops * len(PATHS):
            seen.unexamined = [f"{self._loops - done // len(PATHS)} of {self._loops} keys"]
        if plan.divisions:
            seen.unexamined.append("divisions")
        if isinstance(log.failure, PluginFault) and not self._runs_without_valgrind(binary):
            add_finding(seen.findings, Finding("a crash", log.fatal_place or NOWHERE), log.path)
            return
        # Valgrind is at fault, and may be for the memory errors too. And until keypair has given
        # a pk, nobody can tell which of its values are secret.
        seen.inconclusive = done == 0 or not _has_unwaived_leak(binary, log, PATHS)

    def _releases(self, binary: Binary, plan: _Plan, log: Log) -> list[str]:
        lines = []
        for (path, place, size), calls in log.declassified.items():
            line = f"declassified in {path}: {size} bytes at {place}"
            if calls != self._loops:
                line += f", {calls} times in {self._loops} runs"
            lines.append(line)
        for part in binary.plugin.scheme.entry.public_in_sk:
            what = f"{part.bytes} bytes of sk from offset {part.offset}"
            lines.append(f"declassified by the manifest: {what}")
        if log.pk_offset is not None:
            lines.append(f"declassified as a copy of pk: sk from offset {log.pk_offset}")
        for offset, size in log.determined:
            lines.append(
                f"declassified as determined by pk: {size} bytes of sk from offset {offset}"
            )
        for operation in ("keypair", "dec"):
            lines += self._publications(plan, log, operation)
        return lines

    def _publications(self, plan: _Plan, log: Log, operation: str) -> list[str]:
        """Each byte of pk is listed once, at the place where it was first released."""
        first_stop: dict[int, int] = {}
        for piece in log.published:
            if plan.stops[piece.stop].operation != operation:
                continue
            for offset in range(piece.offset, piece.offset + piece.bytes):
                first_stop.setdefault(offset, piece.stop)
        lines = []
        offsets = range(max(first_stop, default=-1) + 1)
        for number, stretch in itertools.groupby(offsets, first_stop.get):
            if number is not None:
                start, *others = stretch
                stop = plan.stops[number]
                place = locate(self._children, stop.library, stop.offset)
                what = f"{1 + len(others)} bytes of pk from offset {start}"
                lines.append(f"declassified in {operation} as published: {what}, at {place}")
        return lines


def _has_seed_keys(binary: Binary) -> bool:
    """Such an sk has no room for pk, so dec must derive it."""
    sizes = binary.plugin.scheme.sizes
    return sizes.sk <= _LONGEST_SEED and sizes.sk < sizes.pk


def _has_leaks(log: Log) -> bool:
    return any(finding.is_leak for finding in log.findings)


def _has_unwaived_leak(binary: Binary, log: Log, among: Sequence[str]) -> bool:
    return any(
        finding.is_leak and reason_for(finding, path, binary.plugin.waivers) is None
        for finding, paths in log.findings.items()
        for path in paths
        if path in among
    )


def _where_taint_is_missing(log: Log, loops: int) -> str | None:
    """Silence from memcheck means nothing unless the secrets were tracked through to the end."""
    if len(log.arrivals) != loops * len(PATHS):
        return "the run under valgrind is incomplete"
    for arrival in log.arrivals:
        if arrival.status != 0:
            if arrival.path == "dec_rejected":
                continue  # explicit rejection owes no secret
            return f"{arrival.path} returned {arrival.status} for valid input"
        # Keys and ciphertexts may hold constants, and public parts that the manifest does not mark.
        needed = arrival.secret // 2 + 1 if arrival.output in ("sk", "ct") else arrival.secret
        if arrival.tainted < needed:
            return (
                f"the taint did not arrive: after {arrival.path}, {arrival.tainted} of the "
                f"{arrival.secret} secret bytes of {arrival.output} are tainted"
            )
    return "the results change when the divisions are probed" if log.disturbed else None


def _declassified(log: Log) -> list[Declassified]:
    return [
        Declassified(
            path=path,
            bytes=size,
            calls=calls,
            function=place.function,
            file=place.file,
            line=place.line,
        )
        for (path, place, size), calls in log.declassified.items()
    ]
