"""Which outputs are up to date. Contents decide that, and never a time stamp.

Beside each output lies the digest of its command and of all that went into it.
"""

import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from kembench.build.graph import Graph, Step
from kembench.build.inputs import Inputs
from kembench.host.children import Children
from kembench.host.paths import reusable_builds

# What gcc, clang, ld and javac take from the environment, and `-v` need not show.
_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"),
    *("COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "CLASSPATH", "JDK_JAVAC_OPTIONS"),
)


class Snapshot:
    """The state of the steps at one moment."""

    def __init__(self, graph: Graph, children: Children) -> None:
        self._graph = graph
        self.inputs = Inputs(graph.root, children)
        self._environment = [f"{name}={os.environ.get(name)}" for name in _VARIABLES]
        self._others = [folder for folder in reusable_builds() if folder != graph.root]
        self._digests: dict[str, str] = {}

    def outdated(self, targets: Iterable[str]) -> list[Step]:
        """The steps to run, each after those that it needs."""
        steps: dict[str, Step] = {}
        current: set[str] = set()

        def visit(output: str) -> None:
            if output in steps or output in current:
                return
            step = self._graph.steps[output]
            for needed in step.needs:
                visit(needed)
            if current.issuperset(step.needs) and (self._is_current(step) or self._reuse(step)):
                current.add(output)
            else:
                steps[output] = step

        for target in targets:
            visit(target)
        return list(steps.values())

    def discard(self, step: Step) -> None:
        """So that a step that fails leaves nothing of an earlier build in use."""
        root = self._graph.root
        for file in (self._stamp(step), root / step.output, root / step.dependency_file):
            file.unlink(missing_ok=True)

    def record(self, step: Step) -> None:
        """Marks a step that has just run as up to date, if those that it needs still are."""
        if all(self._is_current(self._graph.steps[needed]) for needed in step.needs):
            self._stamp(step).write_text(self._digest(step))

    def _reuse(self, step: Step) -> bool:
        """Takes an object from another build folder, if its digest there is the one needed here.

        An output is never changed in place, so a link to it stays as it is.
        """
        for folder in self._others if step.language else ():
            stamp = folder / f"{step.output}.sha256"
            with contextlib.suppress(OSError):  # it has none, or is on another file system
                recorded = stamp.read_text()
                self.discard(step)
                self._stamp(step).parent.mkdir(parents=True, exist_ok=True)
                if (folder / step.dependency_file).exists():  # plain assembly leaves none
                    os.link(folder / step.dependency_file, self._graph.root / step.dependency_file)
                os.link(folder / step.output, self._graph.root / step.output)
                self._digests.pop(step.output, None)
                # Read again, since a command in that folder may have begun to build it anew.
                if recorded == self._digest(step) == stamp.read_text():
                    self._stamp(step).write_text(recorded)
                    return True
                self.discard(step)
        return False

    def _stamp(self, step: Step) -> Path:
        return self._graph.root / f"{step.output}.sha256"

    def _is_current(self, step: Step) -> bool:
        try:
            recorded = self._stamp(step).read_text()
        except FileNotFoundError:
            return False
        return recorded == self._digest(step) and (self._graph.root / step.output).exists()

    def _digest(self, step: Step) -> str:
        if step.output not in self._digests:
            files = self.inputs.files(step)
            parts = [*self._graph.portable(step.command), *step.shortcut, *self._environment]
            if step.toolchain:
                parts.append(self.inputs.setup(step.toolchain, step.language or "c").description)
            parts += [self._digest(self._graph.steps[needed]) for needed in step.needs]
            named = [f"{file} {self.inputs.contents(file).sha256}" for file in files]
            named += self.inputs.rivals(step, files)
            root = f"{self._graph.root}/"
            parts += [name.removeprefix(root) for name in named]
            self._digests[step.output] = hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()
        return self._digests[step.output]


def edited_meanwhile(step: Step, before: Inputs, after: Inputs, during: range) -> str | None:
    """A file that changed while the step ran, so that it is unknown which text was compiled.

    A header that the step found only now has no earlier digest. There the time of its last change
    must do, which no program can set; `during` holds the build's nanoseconds.
    """
    for file in after.files(step):
        if file in before.seen:
            if before.seen[file] != after.contents(file):
                return file
        elif after.contents(file).sha256 and os.stat(file).st_ctime_ns in during:
            return file
    return None
