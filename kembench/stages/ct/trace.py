"""The trace: runs on the real CPU with different secrets, which must not differ in what shows."""

import functools
import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.catalog import Catalog, Plugin
from kembench.errors import PluginFault, ToolError
from kembench.host.children import Command
from kembench.host.paths import data_root
from kembench.host.places import Place
from kembench.host.workspace import Workspace
from kembench.records.evidence import ADDRESS, BRANCH, DIVISION, SQUARE_ROOT, Declassified
from kembench.records.verdict import Status, Verdict
from kembench.runner.findings import PATHS
from kembench.stages.ct.judgement import Observation, judge
from kembench.stages.ct.key_checks import KeyChecks
from kembench.stages.ct.trace_log import TraceLog, read_trace

NAME = "trace"

# A leader has public inputs of its own, and each follower other secrets. A leak of one fair bit
# escapes them with a chance of 2^-24.
LEADERS = 2
FOLLOWERS = 12
SEED = 1  # fixed, so that a stored verdict is the one that a new run would give
SLOWDOWN = 10  # of the deadline

_STOPS = {
    "unrepeatable": "does not repeat itself with the same inputs and coins",
    "exited": "ended the process",
}


@functools.cache
def control_plugins() -> dict[str, Plugin]:
    manifest = data_root() / "ctcheck" / "controls" / "trace" / "scheme.toml"
    plugins = Catalog([manifest]).plugins.values()
    return {plugin.scheme.name.removeprefix("trace-"): plugin for plugin in plugins}


class Trace:
    def __init__(
        self, workspace: Workspace, program: Path, key_checks: KeyChecks | None = None
    ) -> None:
        self._workspace, self._program, self._key_checks = workspace, program, key_checks

    def why_unsound(self, controls: Mapping[str, Binary]) -> str | None:
        """None when the clean control passes and each planted leak is found on every path."""
        try:
            clean = self.verdict(controls["clean"])
            findings = self.observe(controls["leaky"]).findings
        except ToolError as error:
            return f"a control could not run: {error}"
        if clean.status is not Status.PASS:
            return f"the clean control did not pass: {clean.summary}"
        for kind in (BRANCH, ADDRESS, DIVISION, SQUARE_ROOT):
            found = {path for each in findings if each.kind == kind for path in findings[each]}
            if missed := [path for path in PATHS if path not in found]:
                return f"the planted leak in which {kind} was missed in {', '.join(missed)}"
        return None

    def verdict(self, binary: Binary) -> Verdict:
        return judge(NAME, binary.plugin, self.observe(binary))

    def observe(self, binary: Binary) -> Observation:
        log, message = self._run(binary)
        seen = Observation(
            findings=log.findings,
            clean=(
                "on this CPU's own path, no branch, address, division or square root changed "
                f"in {LEADERS * FOLLOWERS} runs with other secrets"
            ),
            gap=_where_nothing_varied(log),
            releases=_releases(log, binary.plugin),
            declassified=_declassified(log),
        )
        if self._key_checks:
            self._key_checks.release(binary, seen, log.addresses)
        if log.stop:
            path, cause = log.stop
            if cause == "gave-up":
                seen.stopped = f"{path} cannot be traced: {message}"
            else:
                seen.stopped = f"{path} {_STOPS.get(cause, f'crashed in the trace (SIG{cause})')}"
            examined = {output.path for output in log.outputs}
            seen.unexamined = [each for each in PATHS if each not in examined]
        return seen

    def _run(self, binary: Binary) -> tuple[TraceLog, str]:
        """With the last line that the program printed."""
        scheme, children = binary.plugin.scheme, self._workspace.children
        public = scheme.entry.public_in_sk
        ranges = [number for part in public for number in (part.offset, part.bytes)]
        with children.new_folder() as folder:
            report = Path(folder, "report")
            command: Command = [self._program, report, SEED, LEADERS, FOLLOWERS, len(public)]
            finished = children.run(
                [*command, *ranges, *binary.arguments()], SLOWDOWN * self._workspace.deadline
            )
            try:
                finished.require_success()
            except PluginFault as fault:  # the other stages say whether the plug-in is at fault
                raise ToolError(f"the trace stopped: {fault}") from None
            text = os.fsdecode(report.read_bytes())
        if not text.endswith("end\n"):
            raise ToolError("the trace stopped: the plug-in ended the process")
        return read_trace(children, text), "".join(finished.output.strip().splitlines()[-1:])


def _where_nothing_varied(log: TraceLog) -> str | None:
    """Equal traces mean nothing unless the other secrets reached the outputs."""
    for output in log.outputs:
        if output.status != 0:
            if output.path == "dec_rejected":
                continue  # explicit rejection owes no secret
            return f"{output.path} returned {output.status} for valid input"
        # Keys and ciphertexts may hold constants, and public parts that the manifest does not mark.
        if 2 * output.varied <= output.secret:
            return (
                f"the secrets did not arrive: after {output.path}, {output.varied} of the "
                f"{output.secret} secret bytes of {output.name} change with them"
            )
    return None


def _releases(log: TraceLog, plugin: Plugin) -> list[str]:
    lines = [
        f"declassified in {each.path}: {each.size} bytes at {each.place}"
        + (f", {each.calls} times" if each.calls > 1 else "")
        for each in log.declassified
    ]
    sizes: Counter[tuple[str, str]] = Counter()
    first: dict[tuple[str, str], Place] = {}
    for each in log.published:
        sizes[each.path, each.place.routine] += each.size
        first.setdefault((each.path, each.place.routine), each.place)
    lines += [
        f"declassified in {path} as part of pk: {size} bytes at {first[path, routine]}"
        for (path, routine), size in sizes.items()
    ]
    lines += [
        f"declassified by the manifest: {part.bytes} bytes of sk from offset {part.offset}"
        for part in plugin.scheme.entry.public_in_sk
    ]
    lines += [
        f"declassified as determined by pk: {size} bytes of sk from offset {offset}"
        for offset, size in log.determined
    ]
    return lines


def _declassified(log: TraceLog) -> list[Declassified]:
    return [
        Declassified(
            path=each.path,
            bytes=each.size,
            calls=each.calls,
            function=each.place.function,
            file=each.place.file,
            line=each.place.line,
        )
        for each in log.declassified
    ]
