"""Having Ninja run the steps that are out of date."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.build.freshness import Snapshot, edited_meanwhile
from kembench.build.graph import Graph, Step
from kembench.build.inputs import Inputs
from kembench.errors import ToolError
from kembench.host import machine
from kembench.host.paths import shown
from kembench.host.workspace import Workspace

_SECONDS = 3600
_SECONDS_PER_STEP = 2  # besides, as a whole tree under several compilers takes hours
_MESSAGE_LINES = 30
_MOST_ALIKE = 3
_ATTEMPTS = 4  # while files change during the build

# Ninja prints the output's name, the command, and then what the command printed.
_FAILED_STEP = re.compile(
    r"^FAILED: (?:\[code=\d+\] )?(\S+).*\n.*\n((?:(?!\[\d+/\d+\] |ninja: |FAILED: ).*\n)*)",
    re.MULTILINE,
)
_STOPPED_BY_STEPS = re.compile("build stopped: (cannot make progress|subcommand)")


@dataclass(frozen=True)
class Made:
    graph: Graph
    inputs: Inputs  # as they were compiled
    errors: dict[str, str]  # the message of each step that failed

    def first_error(self, outputs: Sequence[str]) -> str | None:
        """Of these steps, or of those that they need."""
        if message := self._first_message(outputs):
            return message
        if all((self.graph.root / output).exists() for output in outputs):
            return None
        return "the compiler reported no error, but wrote no file"

    def _first_message(self, outputs: Sequence[str]) -> str | None:
        for output in outputs:
            if message := self._first_message(self.graph.steps[output].needs):
                return message
            if output in self.errors:
                lines = _without_repeats(self.errors[output].splitlines())[:_MESSAGE_LINES]
                return "\n".join(lines) or "the compiler failed without a message"
        return None

    def sources_of(self, library: str) -> dict[Path, str]:
        """Each source and header with its digest, apart from the system's."""
        steps = self._first_steps(self.graph.steps[library])
        files = {file for step in steps for file in self.inputs.sources(step)}
        return {Path(file): self.inputs.contents(file).sha256 for file in sorted(files)}

    def _first_steps(self, step: Step) -> list[Step]:
        """Those that read sources. The parts of a hybrid are linked twice."""
        if step.rule not in ("link", "archive") or not step.needs:
            return [step]
        return [
            each for output in step.needs for each in self._first_steps(self.graph.steps[output])
        ]

    def archives_of(self, library: str) -> list[Path]:
        """The archives and objects that were linked in, apart from ours and the compiler's."""
        link = self.graph.steps[library]
        if link.toolchain is None:
            return []
        installation = Path(link.toolchain.path).resolve().parent.parent
        runtime = [installation / "lib", *installation.glob("*-*-*")]
        files = (Path(name) for name in self.inputs.files(link) if name.endswith((".a", ".o")))
        existing = (file.resolve() for file in files if file.is_file())
        return [file for file in existing if not any(map(file.is_relative_to, runtime))]


def make(workspace: Workspace, graph: Graph, targets: Sequence[str]) -> Made:
    """Builds all that can be built."""
    graph.write_compile_commands()
    before = Snapshot(graph, workspace.children)
    steps = before.outdated(targets)
    if not steps:
        return Made(graph, before.inputs, {})
    for _ in range(_ATTEMPTS):
        for step in steps:
            before.inputs.files(step)  # takes their digests
            before.discard(step)
        start = time.time_ns()
        errors = _run(workspace, graph, steps)
        during = range(start, time.time_ns())

        after = Snapshot(graph, workspace.children)
        made = Made(graph, after.inputs, errors)
        failed, edited = set(), None
        for step in steps:
            if made.first_error([step.output]):
                failed.add(step.output)
            elif file := edited_meanwhile(step, before.inputs, after.inputs, during):
                edited = file
            else:
                after.record(step)
        before, steps = after, after.outdated(targets)
        if failed.issuperset(step.output for step in steps):
            return made
    raise ToolError(
        f"{shown(Path(edited)) if edited else 'a source'} keeps changing during the build"
    )


def _run(workspace: Workspace, graph: Graph, steps: Sequence[Step]) -> dict[str, str]:
    graph.write_ninja_file(steps)
    command = ["ninja", "-C", str(graph.root), "-k0", f"-j{machine.cores()}"]
    log = bytearray()  # all of it, so that no failure goes unseen
    with workspace.phase("Building", None) as advance:

        def follow(chunk: bytes) -> None:
            log.extend(chunk)
            if counts := re.findall(rb"^\[(\d+)/(\d+)\] ", chunk, re.MULTILINE):
                advance(int(counts[-1][0]), int(counts[-1][1]))

        seconds = _SECONDS + _SECONDS_PER_STEP * len(steps)
        finished = workspace.children.run(command, seconds, follow)
    errors = dict(_FAILED_STEP.findall(log.decode(errors="replace")))
    went_through_all = errors and _STOPPED_BY_STEPS.search(finished.output[-200:])
    if finished.status != 0 and not went_through_all:
        raise ToolError(f"ninja failed: {finished.limit or finished.output.strip()[-500:]}")
    return errors


def _without_repeats(lines: Sequence[str]) -> list[str]:
    """One cause can make the linker complain of hundreds of names."""
    alike = [line for line in lines if "multiple definition of" in line][_MOST_ALIKE:]
    if not alike:
        return list(lines)
    kept = [line for line in lines if line not in alike and ": in function `" not in line]
    return [*kept, f"{len(alike)} more names are defined twice; leave out one of the files"]
