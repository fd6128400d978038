"""Compiling other people's code, without writing into its folder."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from kembench.build.graph import Graph
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.catalog.backends import backend_for, load_backends
from kembench.catalog.build_plan import BuildPlan
from kembench.catalog.relinking import with_our_permutation
from kembench.host.files import write_if_changed
from kembench.host.paths import data_root, short_digest


def generated(graph: Graph, files: Mapping[str, str]) -> Path:
    """A folder with these files, named after their content."""
    folder = graph.root / "generated" / short_digest(*files, *files.values())
    for name, text in files.items():
        write_if_changed(folder / name, text)
    return folder


def yielding_generator(graph: Graph, name: str = "randombytes") -> list[str]:
    """Flags under which the code's own generator gives way to the loader's.

    A weak function is never inlined, and once exported it is found in the loader first.
    """
    # As a system header, since clang would warn in each file that lacks the function.
    lines = "#ifndef __ASSEMBLER__\n#pragma GCC system_header\n#pragma weak randombytes\n#endif\n"
    header = generated(graph, {"weak.h": lines}) / "weak.h"
    renaming = [] if name == "randombytes" else [f"-D{name}=randombytes"]
    return [*renaming, "-include", str(header)]


def compile_source(
    graph: Graph, plugin: Plugin, toolchain: Toolchain, flags: Sequence[str], source: Path
) -> str:
    if plugin.our_keccak and (text := with_our_permutation(source)):
        place = json.dumps(str(source), ensure_ascii=False)
        copy = generated(graph, {source.name: f"#line 1 {place}\n{text}"}) / source.name
        return graph.compile(toolchain, [f"-iquote{source.parent}", *flags], copy)
    if source.suffix in (".s", ".S"):  # the assembler does not look beside the file by itself
        flags = [*flags, f"-I{source.parent}"]
    return graph.compile(toolchain, flags, source)


def compile_plan(
    graph: Graph, plugin: Plugin, plan: BuildPlan, toolchain: Toolchain, code_flags: Sequence[str]
) -> list[str]:
    objects = []
    for unit in plan.units:
        folders = [*([generated(graph, unit.headers)] if unit.headers else []), *unit.include]
        flags = [
            *unit.flags,
            *code_flags,
            "-w",  # so that an error is not lost among warnings
            *yielding_generator(graph),
            *(f"-I{folder}" for folder in folders),
            f"-idirafter{data_root() / 'schemes'}",
        ]
        for file in unit.sources:
            language = ["-xc++"] if unit.c_as_cxx and file.suffix == ".c" else []
            objects.append(compile_source(graph, plugin, toolchain, [*language, *flags], file))
    return objects


def optional_libraries(graph: Graph, plugin: Plugin, objects: Sequence[str]) -> list[str]:
    """Link flags for libraries that the code may or may not call."""
    plan = plugin.build_plan
    names = [*plan.libraries] if plan else []
    if any(graph.steps[output].inputs[0].endswith((".cc", ".cpp")) for output in objects):
        names.append("stdc++")
    return ["-Wl,--as-needed", *(f"-l{name}" for name in (*names, "m"))]


def keccak_sources(plugin: Plugin) -> list[Path]:
    """What a relinked plug-in needs of ours."""
    root = data_root()
    backend = backend_for(plugin.entry.features, load_backends(root))
    names = backend.shared["permutations"].files if backend else []
    common = (root / "schemes" / "common" / name for name in names)
    return [root / "harness" / "imports" / "permutations.c", *common]
