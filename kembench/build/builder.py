"""Running Ninja, and telling each plug-in's outcome apart."""

import functools
import hashlib
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench import machine
from kembench.build import cross, java, recipes
from kembench.build.command import CommandFailed, Commands
from kembench.build.graph import Graph
from kembench.build.toolchain import DEFAULT_COMPILER, Toolchain
from kembench.catalog import Plugin
from kembench.children import Command
from kembench.errors import ToolError
from kembench.targets import AARCH64, CORTEX_M4, JVM, NATIVE
from kembench.workspace import Workspace

RECIPES = {
    NATIVE: recipes.add_plugin,
    CORTEX_M4: cross.add_for_cortex_m4,
    AARCH64: cross.add_for_aarch64,
    JVM: java.add_for_jvm,
}

_BUILD_SECONDS = 3600
_MESSAGE_LINES = 30

# Ninja prints the output's name, the command, and then what the command printed.
_FAILED_STEP = re.compile(
    r"^FAILED: (?:\[code=\d+\] )?(\S+).*\n.*\n((?:(?!\[\d+/\d+\] |ninja: |FAILED: ).*\n)*)",
    re.MULTILINE,
)
_STOPPED_BY_STEPS = re.compile("build stopped: (cannot make progress|subcommand)")


@dataclass(frozen=True, eq=False)
class Binary:
    """A plug-in ready to load. A prebuilt one has no toolchain and no sources."""

    plugin: Plugin
    toolchain: Toolchain | None
    library: Path
    kernel_library: Path | None
    source_sha256: str | None
    launch: Callable[[Path], Command] | None = None  # starts its runner on another target

    def arguments(self, library: Path | None = None) -> list[str | int | Path]:
        """The arguments that name it to a harness program."""
        return recipes.arguments(self.plugin, library or self.library)

    @property
    def binary_sha256(self) -> str:
        return hashlib.sha256(self.library.read_bytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class BuildFailure:
    plugin: Plugin
    toolchain: Toolchain | None
    message: str


@dataclass
class Built:
    outcomes: dict[tuple[Plugin, Toolchain], Binary | BuildFailure] = field(default_factory=dict)
    programs: dict[str, Path] = field(default_factory=dict)

    def binary(self, plugin: Plugin, toolchain: Toolchain) -> Binary:
        outcome = self.outcomes[plugin, toolchain]
        if isinstance(outcome, BuildFailure):
            raise ToolError(f"{plugin.id} does not build:\n{outcome.message}")
        return outcome


def in_order(
    built: Built, plugins: Sequence[Plugin], toolchains: Sequence[Toolchain]
) -> list[tuple[str, Binary | BuildFailure]]:
    """Each selected build under a label of its own. A prebuilt library is the same for all."""
    seen: Counter[str] = Counter()
    labelled = []
    for plugin in plugins:
        for toolchain in toolchains[:1] if plugin.library else toolchains:
            swept = len(toolchains) > 1 and not plugin.library
            label = f"{plugin.id} ({toolchain.label})" if swept else plugin.id
            seen[label] += 1
            label += f" (copy {seen[label] - 1})" if seen[label] > 1 else ""
            labelled.append((label, built.outcomes[plugin, toolchain]))
    return labelled


class Builder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._commands = Commands(workspace)
        self.graph = Graph(workspace.root)

    def build(
        self,
        plugins: Iterable[Plugin],
        toolchains: Sequence[Toolchain],
        programs: Iterable[str],
        *,
        kernels: bool = True,
    ) -> Built:
        built = Built()
        planned: dict[tuple[Plugin, Toolchain], recipes.Libraries] = {}
        for plugin in dict.fromkeys(plugins):
            if plugin.library:
                prebuilt = self._prebuilt(plugin, plugin.library)
                built.outcomes |= {(plugin, toolchain): prebuilt for toolchain in toolchains}
                continue
            for toolchain in toolchains:
                own = self._toolchain_of(plugin, toolchain)
                pair = RECIPES[plugin.target](self.graph, plugin, own)
                planned[plugin, toolchain] = pair if kernels else replace(pair, with_kernels=None)
        tools = self.add_programs(programs)

        libraries = [(pair.face, pair.with_kernels, *pair.programs) for pair in planned.values()]
        errors = self._ninja([*tools.values(), *(x for pair in libraries for x in pair if x)])
        for name, target in tools.items():
            if message := self._first_error([target], errors):
                raise ToolError(f"the harness program '{name}' does not build:\n{message}")
            built.programs[name] = self.graph.root / target
        for (plugin, toolchain), pair in planned.items():
            own = self._toolchain_of(plugin, toolchain)
            built.outcomes[plugin, toolchain] = self._outcome(plugin, own, pair, errors)
        return built

    def _toolchain_of(self, plugin: Plugin, asked: Toolchain) -> Toolchain:
        """A reference on this machine, for a job on another target, gets the default compiler."""
        return asked if plugin.target is asked.target else self._default_toolchain

    @functools.cached_property
    def _default_toolchain(self) -> Toolchain:
        return Toolchain.find(self._workspace.children, DEFAULT_COMPILER)

    def _prebuilt(self, plugin: Plugin, library: Path) -> Binary | BuildFailure:
        try:
            library = self._commands.library(plugin) if plugin.entry.build else library
        except CommandFailed as failure:
            return BuildFailure(plugin, None, str(failure))
        return Binary(plugin, None, library, library, None)

    def relink(self, binary: Binary, seed: int, output: Path) -> Binary:
        """The same objects in another order, at other addresses. A prebuilt library stays."""
        if binary.toolchain is None:
            return binary
        step, rng = (
            self.graph.steps[str(binary.library.relative_to(self.graph.root))],
            random.Random(seed),
        )
        objects = rng.sample(step.inputs, len(step.inputs))
        flags = step.command[step.command.index(step.inputs[-1]) + 1 :]
        layout = [recipes.code_start(64 * rng.randrange(256)), "-Wl,--strip-debug"]
        link = [step.command[0], "-o", str(output), *objects, *flags, *layout]
        self._workspace.children.output_of(["env", "-C", self.graph.root, *link], _BUILD_SECONDS)
        return replace(binary, library=output)

    def add_programs(self, programs: Iterable[str]) -> dict[str, str]:
        """The harness is always built by the default compiler, whatever builds the plug-ins."""
        names = list(dict.fromkeys(programs))
        if not names:
            return {}
        c = cxx = self._default_toolchain
        if any(map(recipes.needs_cxx, names)):
            cxx = Toolchain.find(self._workspace.children, "g++")
        linkers = {
            name: Toolchain.find(self._workspace.children, linker)
            for name in names
            if (linker := recipes.PROGRAMS[name].linker)
        }
        return {n: recipes.add_program(self.graph, n, c, cxx, linker=linkers.get(n)) for n in names}

    def _ninja(self, targets: list[str]) -> dict[str, str]:
        """Builds all that can be built, and returns the message of each step that failed."""
        if not targets:
            return {}
        self.graph.write()
        jobs = f"-j{machine.cores()}"
        command = ["ninja", "-C", str(self.graph.root), "-k0", jobs, *targets]
        log = (
            bytearray()
        )  # all of it: a failure that went unseen would leave a stale library in use
        with self._workspace.phase("Building", None) as advance:

            def follow(chunk: bytes) -> None:
                log.extend(chunk)
                if counts := re.findall(rb"^\[(\d+)/(\d+)\] ", chunk, re.MULTILINE):
                    advance(int(counts[-1][0]), int(counts[-1][1]))

            finished = self._workspace.children.run(command, _BUILD_SECONDS, follow)
        errors = dict(_FAILED_STEP.findall(log.decode(errors="replace")))
        went_through_all = errors and _STOPPED_BY_STEPS.search(finished.output[-200:])
        if finished.status != 0 and not went_through_all:
            raise ToolError(f"ninja failed: {finished.limit or finished.output.strip()[-500:]}")
        return errors

    def _first_error(self, targets: Iterable[str], errors: dict[str, str]) -> str | None:
        for target in targets:
            inputs = self.graph.steps[target].inputs
            steps = filter(None, map(self.graph.steps.get, inputs))
            for output in (*(first for step in steps for first in step.after), *inputs, target):
                if output in errors:
                    lines = errors[output].splitlines() or ["the compiler failed without a message"]
                    return "\n".join(lines[:_MESSAGE_LINES])
        return None

    def _outcome(
        self, plugin: Plugin, toolchain: Toolchain, pair: recipes.Libraries, errors: dict[str, str]
    ) -> Binary | BuildFailure:
        outputs = filter(None, (pair.face, pair.with_kernels, *pair.programs))
        if message := self._first_error(outputs, errors):
            return BuildFailure(plugin, toolchain, message)
        files = self.graph.files_read(self.graph.steps[pair.face].inputs)
        parts = sorted(f"{f.name} {hashlib.sha256(f.read_bytes()).hexdigest()}" for f in files)
        digest = hashlib.sha256("\n".join([*parts, *recipes.definitions(plugin)]).encode())
        root = self.graph.root
        kernels = root / pair.with_kernels if pair.with_kernels else None
        return Binary(plugin, toolchain, root / pair.face, kernels, digest.hexdigest(), pair.launch)
