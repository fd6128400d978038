"""Building plug-ins and harness programs, and telling each plug-in's outcome apart."""

import functools
import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench.build import ciphertext_length, command, cross, dependencies, java, ninja, recipes
from kembench.build.binary import Binary, BuildFailure
from kembench.build.graph import Graph
from kembench.build.toolchain import DEFAULT_COMPILER, Toolchain
from kembench.catalog import Plugin
from kembench.errors import ToolError
from kembench.host.workspace import Workspace

RECIPES = {
    "shared library": recipes.add_plugin,
    "firmware": cross.add_for_cortex_m4,
    "emulated library": cross.add_for_aarch64,
    "jar": java.add_for_jvm,
}

_LINK_SECONDS = 3600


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
    built: Built,
    plugins: Sequence[Plugin],
    toolchains: Sequence[Toolchain],
    chosen: Mapping[Plugin, Toolchain] | None = None,
) -> list[tuple[str, Binary | BuildFailure]]:
    """Each selected build under a label of its own. A prebuilt library is the same for all."""
    seen: Counter[str] = Counter()
    labelled = []
    for plugin in plugins:
        used = [chosen[plugin]] if chosen else toolchains
        for toolchain in used[:1] if plugin.library else used:
            swept = (chosen or len(toolchains) > 1) and not plugin.library
            label = f"{plugin.id} ({toolchain.label})" if swept else plugin.id
            seen[label] += 1
            label += f" (copy {seen[label] - 1})" if seen[label] > 1 else ""
            labelled.append((label, built.outcomes[plugin, toolchain]))
    return labelled


class Builder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.graph = Graph(workspace.root)
        self._programs: dict[str, Path] = {}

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
        prebuilt: dict[Plugin, Path] = {}
        adapters: dict[Plugin, str] = {}
        for plugin in dict.fromkeys(each for named in plugins for each in (*named.parts, named)):
            if plugin.library:
                prebuilt[plugin] = plugin.library
                if plugin.adapter:
                    default = self._default_toolchain
                    adapters[plugin] = recipes.add_adapter(self.graph, plugin, default)
                continue
            for toolchain in toolchains:
                located = self._with_located_parts(plugin)
                if isinstance(located, BuildFailure):
                    built.outcomes[plugin, toolchain] = located
                    continue
                recipe = RECIPES[plugin.target.recipe]
                libraries = recipe(self.graph, located, self._toolchain_of(plugin, toolchain))
                if not kernels:
                    libraries = replace(libraries, with_kernels=None)
                planned[plugin, toolchain] = libraries
        tools = self.add_programs(programs)

        outputs = [output for libraries in planned.values() for output in libraries.outputs]
        outputs += dict.fromkeys(adapters.values())
        made = ninja.make(self._workspace, self.graph, [*tools.values(), *outputs])
        for name, target in tools.items():
            if message := made.first_error([target]):
                raise ToolError(f"the harness program '{name}' does not build:\n{message}")
            built.programs[name] = self.graph.root / target
        for (plugin, asked), libraries in planned.items():
            outcome = self._outcome(plugin, self._toolchain_of(plugin, asked), libraries, made)
            if isinstance(outcome, Binary) and ciphertext_length.is_unknown(outcome):
                program = self._program(ciphertext_length.PROGRAM)
                ciphertext_length.measure(self._workspace, program, outcome)
            built.outcomes[plugin, asked] = self._with_dependencies(outcome)
        for plugin, library in prebuilt.items():
            outcome = self._prebuilt(plugin, library, adapters.get(plugin), made)
            built.outcomes |= {(plugin, toolchain): outcome for toolchain in toolchains}
        for (plugin, asked), outcome in built.outcomes.items():
            if plugin.parts and isinstance(outcome, Binary):
                parts = (built.outcomes[part, asked] for part in plugin.parts)
                alone = tuple(part for part in parts if isinstance(part, Binary))
                built.outcomes[plugin, asked] = replace(outcome, parts=alone)
        return built

    def _with_located_parts(self, plugin: Plugin) -> Plugin | BuildFailure:
        """The prebuilt parts of a hybrid then name the files that their build commands made."""
        parts = []
        for part in plugin.parts:
            try:
                made = command.library(self._workspace, part) if part.entry.build else part.library
            except command.CommandFailed as failure:
                return BuildFailure(plugin, None, f"{part.id}: {failure}")
            parts.append(replace(part, library=made))
        return replace(plugin, parts=tuple(parts)) if parts else plugin

    def _toolchain_of(self, plugin: Plugin, asked: Toolchain) -> Toolchain:
        """A reference on this machine, for a job on another target, gets the default compiler."""
        return asked if plugin.target is asked.target else self._default_toolchain

    @functools.cached_property
    def _default_toolchain(self) -> Toolchain:
        return Toolchain.find(self._workspace.children, DEFAULT_COMPILER)

    def _prebuilt(
        self, plugin: Plugin, library: Path, adapter: str | None, made: ninja.Made
    ) -> Binary | BuildFailure:
        if adapter and (message := made.first_error([adapter])):
            return BuildFailure(plugin, None, message)
        try:
            library = command.library(self._workspace, plugin) if plugin.entry.build else library
        except command.CommandFailed as failure:
            return BuildFailure(plugin, None, str(failure))
        binary = Binary(plugin, None, library, library, None)
        if adapter:
            binary = replace(binary, adapter=self.graph.root / adapter)
        return self._with_dependencies(binary)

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
        self._workspace.children.output_of(["env", "-C", self.graph.root, *link], _LINK_SECONDS)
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

    def _outcome(
        self, plugin: Plugin, toolchain: Toolchain, libraries: recipes.Libraries, made: ninja.Made
    ) -> Binary | BuildFailure:
        if message := made.first_error(libraries.outputs):
            return BuildFailure(plugin, toolchain, message)
        sources = made.sources_of(libraries.face)
        parts = sorted(f"{file.name} {digest}" for file, digest in sources.items())
        digest = hashlib.sha256("\n".join([*parts, *recipes.definitions(plugin)]).encode())
        root = self.graph.root
        return Binary(
            plugin,
            toolchain,
            root / libraries.face,
            root / libraries.with_kernels if libraries.with_kernels else None,
            digest.hexdigest(),
            libraries.launch,
            tuple(sources),
            archives=() if plugin.built_in else tuple(made.archives_of(libraries.face)),
        )

    def _with_dependencies(self, outcome: Binary | BuildFailure) -> Binary | BuildFailure:
        if isinstance(outcome, BuildFailure) or not dependencies.may_have_any(outcome):
            return outcome
        lister = self._program(dependencies.PROGRAM)
        return replace(outcome, dependencies=dependencies.find(self._workspace, lister, outcome))

    def _program(self, name: str) -> Path:
        """One that the build itself needs, and only for some plug-ins."""
        if name not in self._programs:
            self._programs |= self.build([], [], [name]).programs
        return self._programs[name]
