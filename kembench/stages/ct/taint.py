"""The taint check: secrets are marked undefined, and memcheck reports what depends on them."""

from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host.children import Command
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, Declassified
from kembench.records.verdict import Status, Verdict
from kembench.runner.disassembly import PROBES_DIVISIONS, divisions
from kembench.runner.findings import PATHS
from kembench.runner.memcheck import Log, run_memcheck
from kembench.stages.ct.judgement import Observation, judge

NAME = "taint"
LOOPS = 8


class Taint:
    def __init__(self, workspace: Workspace, program: Path, loops: int = LOOPS) -> None:
        self._workspace, self._program, self._loops = workspace, program, loops

    def run(self, binary: Binary) -> Log:
        """Raises unless the run reached its end or found something."""
        plugin, children = binary.plugin, self._workspace.children
        public = plugin.scheme.entry.public_in_sk
        ranges = [number for part in public for number in (part.offset, part.bytes)]
        seed = self._workspace.seed_for("taint", plugin.scheme.name)
        sites = divisions(children, binary.library)
        with children.new_folder() as folder:
            listed = Path(folder, "divisions")
            listed.write_text("".join(f"{offset} {length}\n" for offset, length in sorted(sites)))
            command: Command = [self._program, listed, seed, self._loops, len(public), *ranges]
            log = run_memcheck(self._workspace, binary, command)
        log.probed = len(sites)
        return log

    def why_unsound(self, controls: Mapping[str, Binary]) -> str | None:
        """None when the clean control passes and each planted leak is found on every path."""
        try:
            clean = self.verdict(controls["clean"])
            if clean.status is not Status.PASS:
                return f"the clean control did not pass: {clean.summary}"
            logs = {leak: self.run(controls[leak]) for leak in ("branch", "index")}
            planted = [("branch", "branch", BRANCH), ("index", "index", ADDRESS)]
            if PROBES_DIVISIONS:
                planted.append(("index", "division", DIVISION))
            for control, leak, kind in planted:
                findings = logs[control].findings.items()
                found = {path for f, paths in findings if f.kind == kind for path in paths}
                if missed := [path for path in PATHS if path not in found]:
                    return f"the planted secret {leak} was missed in {', '.join(missed)}"
        except (PluginFault, ToolError) as error:
            return f"a control could not run: {error}"
        return None

    def verdict(self, binary: Binary) -> Verdict:
        log = self.run(binary)
        declassified = [
            f"declassified in {path}: {size} bytes at {place}"
            + (f", {calls} times in {self._loops} runs" if calls != self._loops else "")
            for (path, place, size), calls in log.declassified.items()
        ] + [
            f"declassified by the manifest: {part.bytes} bytes of sk from offset {part.offset}"
            for part in binary.plugin.scheme.entry.public_in_sk
        ]
        if log.pk_offset is not None:
            declassified.append(f"declassified as a copy of pk: sk from offset {log.pk_offset}")
        what = "branch, address or division" if PROBES_DIVISIONS else "branch or address"
        seen = Observation(
            findings=log.findings,
            clean=f"no {what} depends on a secret, and the secret outputs come out tainted",
            gap=_where_taint_is_missing(log, self._loops),
            stopped=None if log.ended else "the run under valgrind stopped early",
            releases=declassified,
            declassified=_declassified(log),
            divisions=log.probed,
        )
        return judge(NAME, binary.plugin, seen)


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
