"""The taint check: secrets are marked undefined, and memcheck reports what depends on them."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from kembench.build import Binary
from kembench.ct.memcheck import PATHS, Log, Place, read_log
from kembench.ct.waivers import waived
from kembench.errors import PluginFault, ToolError
from kembench.machine import FEATURES
from kembench.verdict import Status, Verdict
from kembench.workspace import Workspace

NAME = "taint"
LOOPS = 8
SLOWDOWN = 10  # of the deadline

_OPTIONS = (
    "--command-line-only=yes",  # so that no .valgrindrc can add a suppression
    "--default-suppressions=no",
    "--leak-check=no",
    "--show-leak-kinds=none",  # XML output turns the leak check on again
    "--error-limit=no",
    "--num-callers=40",
    "--max-stackframe=16777216",
    # Without these two, memcheck misses a secret address whose load is unused, and an aligned
    # vector load that overhangs a buffer.
    "--vex-iropt-register-updates=allregs-at-each-insn",
    "--partial-loads-ok=no",
    "--xml=yes",
    "--xml-file=memcheck-%p.xml",
)


def leak_status(binary: Binary) -> Status:
    return Status.EXPECTED if binary.plugin.entry.constant_time is False else Status.FAIL


class Taint:
    def __init__(self, workspace: Workspace, program: Path) -> None:
        self._workspace, self._program = workspace, program

    def run(self, binary: Binary) -> Log:
        """Raises unless the run reached its end or found something."""
        plugin, children = binary.plugin, self._workspace.children
        if lacking := [name for name in plugin.entry.features if not FEATURES[name].in_valgrind]:
            raise ToolError(f"valgrind cannot run {', '.join(lacking)} instructions")
        public = plugin.scheme.entry.public_in_sk
        ranges = [number for part in public for number in (part.offset, part.bytes)]
        seed = self._workspace.seed_for("taint", plugin.scheme.name)
        arguments = [seed, LOOPS, len(public), *ranges, *binary.arguments()]

        child = children.start(["valgrind", *_OPTIONS, self._program, *arguments])
        child.allow(SLOWDOWN * self._workspace.deadline)
        finished = child.finish()
        xml = children.scratch / f"memcheck-{child.process.pid}.xml"
        log = read_log(xml, binary.library)
        xml.unlink(missing_ok=True)

        if log.ended or (log.findings and not finished.limit):
            return log
        if log.fatal_signal == "SIGILL":
            raise ToolError("valgrind met an instruction that it cannot run")
        if log.fatal_signal or finished.limit:
            finished.require_success(quoting=False)
        said = "".join(finished.output.strip().splitlines()[-1:])
        raise ToolError(f"the run under valgrind stopped early: {said or 'no message'}")

    def why_unsound(self, controls: Mapping[str, Binary]) -> str | None:
        """None when the clean control passes and each planted leak is found on every path."""
        try:
            clean = self.verdict(controls["clean"])
            if clean.status is not Status.PASS:
                return f"the clean control did not pass: {clean.summary}"
            for leak in ("branch", "index"):
                findings = self.run(controls[leak]).findings
                found = {path for paths in findings.values() for path in paths}
                if missed := [path for path in PATHS if path not in found]:
                    return f"the planted secret {leak} was missed in {', '.join(missed)}"
        except (PluginFault, ToolError) as error:
            return f"a control could not run: {error}"
        return None

    def verdict(self, binary: Binary) -> Verdict:
        log = self.run(binary)
        reasons = waived(log, binary.plugin.waivers)
        told = {f: f"{', '.join(on)}: {f.kind} in {f.place}" for f, on in log.findings.items()}
        findings = [text for finding, text in told.items() if finding not in reasons]
        declassified = [
            f"declassified in {path}: {size} bytes at {place}"
            + (f", {calls} times in {LOOPS} runs" if calls != LOOPS else "")
            for (path, place, size), calls in log.declassified.items()
        ] + [
            f"declassified by the manifest: {part.bytes} bytes of sk from offset {part.offset}"
            for part in binary.plugin.scheme.entry.public_in_sk
        ]
        if log.pk_offset is not None:
            declassified.append(f"declassified as a copy of pk: sk from offset {log.pk_offset}")
        if findings:
            only_leaks = log.ended and all(finding.is_leak for finding in log.findings)
            status = leak_status(binary) if only_leaks else Status.FAIL
            summary = findings[0] + (f" (and {len(findings) - 1} more)" if findings[1:] else "")
        elif gap := _where_taint_is_missing(log):
            status, summary = Status.NOT_CHECKED, gap
        elif reasons:
            status = Status.WAIVED
            summary = f"{len(reasons)} found: {'; '.join(dict.fromkeys(reasons.values()))}"
        else:
            status = Status.PASS
            summary = (
                "no branch or address depends on a secret, and the secret outputs come out tainted"
            )
        details = findings[1:] + [f"waived: {told[f]}" for f in reasons] + declassified
        return Verdict(name=NAME, status=status, summary=summary, details=details, data=_data(log))


def _where_taint_is_missing(log: Log) -> str | None:
    """Silence from memcheck means nothing unless the secrets were tracked through to the end."""
    if len(log.arrivals) != LOOPS * len(PATHS):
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
    return None


def _data(log: Log) -> dict[str, JsonValue]:
    return {
        "findings": [
            {"kind": f.kind, "paths": list(paths), **_place_data(f.place)}
            for f, paths in log.findings.items()
        ],
        "declassified": [
            {"path": path, "bytes": size, "calls": calls, **_place_data(place)}
            for (path, place, size), calls in log.declassified.items()
        ],
    }


def _place_data(place: Place) -> dict[str, JsonValue]:
    return {"function": place.function, "file": place.file, "line": place.line}
