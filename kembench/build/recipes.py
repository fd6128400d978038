"""How a plug-in and a harness program are compiled and linked."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build import adapters, hybrids, outside, replacing
from kembench.build.graph import Graph, Step
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.catalog.manifest import SIZE_MACROS
from kembench.host.children import Command
from kembench.host.features import ARCHITECTURES, FEATURES, compiler_flags
from kembench.host.files import write_if_changed
from kembench.host.paths import data_root, short_digest

FUZZING_COMPILER = "clang-19"
_GTEST = "gtest/gtest.h"


@dataclass(frozen=True)
class Program:
    sources: tuple[str, ...]
    libraries: tuple[str, ...] = ()
    linker: str | None = None  # the compiler whose run-time libraries it needs
    architecture: str | None = None  # the only one that it can be built for


# With 32 bits of address randomisation, the kernel puts one program in four where the ASan of
# gcc 12 maps its heap, and it crashes before main.
_FIXED_ADDRESS = "-no-pie"
_LOADER = ("harness/support.c", "harness/plugin.c")
_TIMED = (*_LOADER, "harness/coins.c", "harness/counter.c")
_TAINT = (
    "taint",
    "divisions",
    "division_x86_64",
    "division_aarch64",
    "patches",
    "published",
    "copies",
    "key_checks",
    "anonymous_code",
)
_SUITE = ("main", "subject", "witness", "outputs", "memory", "state", "rejection", "encryption")
_SUITE_ADDED = ("first_use", "kernels", "registers")
_CONFORMANCE = (
    *(f"harness/conformance/{name}.cc" for name in (*_SUITE, *_SUITE_ADDED)),
    *_LOADER,
    "harness/counter.c",
)
# Not run under the sanitizers, whose allocator must stay theirs.
_UNSANITIZED = (
    *(
        f"harness/conformance/{name}.cc"
        for name in ("encodings", "packing", "forgery", "entropy", "key_parts", "declared")
    ),
    "harness/conformance/allocations.cc",
    "harness/conformance/digests.c",
    *(f"schemes/common/{name}.c" for name in ("keccak", "keccak_f1600", "sha2")),
)
_TRACER = (
    *(f"ctcheck/trace/{name}.c" for name in ("registers", "instruction", "probes", "blocks")),
    "ctcheck/trace/execute.c",
    *_LOADER,
)

PROGRAMS = {
    "runner": Program(("harness/runner.c", *_LOADER)),
    "checksum": Program(("harness/checksum.c", "harness/support.c")),
    "conformance": Program((*_CONFORMANCE, *_UNSANITIZED), ("-lgtest",)),
    "sanitized": Program(_CONFORMANCE, ("-lgtest", "-fsanitize=address,undefined", _FIXED_ADDRESS)),
    "memcheck": Program(("harness/memcheck.c", *_LOADER, "harness/coins.c")),
    "residue": Program(("harness/residue.c", *_LOADER, "harness/coins.c")),
    "fuzz": Program(
        ("harness/fuzz.c", *_LOADER, "harness/coins.c"),
        ("-fsanitize=fuzzer,address,undefined", _FIXED_ADDRESS),
        FUZZING_COMPILER,
    ),
    "taint": Program((*(f"ctcheck/{name}.c" for name in _TAINT), *_LOADER)),
    "dudect": Program(("ctcheck/dudect.c", *_TIMED)),
    "calibrate": Program(("harness/calibrate.c", "harness/support.c", "harness/counter.c")),
    "profile": Program(("harness/profile.c", *_TIMED)),
    "dependencies": Program(("harness/dependencies.c", *_LOADER, "harness/coins.c")),
    "ciphertext-length": Program(("harness/ciphertext_length.c", *_LOADER, "harness/coins.c")),
    "count": Program(("harness/count.c", *_LOADER, "harness/coins.c")),
    "trace": Program(
        (*(f"ctcheck/trace/{name}.c" for name in ("trace", "lockstep", "published")), *_TRACER),
        ("-lZydis",),
        architecture="x86_64",
    ),
    "trace-count": Program(
        ("ctcheck/trace/count.c", "harness/coins.c", *_TRACER), ("-lZydis",), architecture="x86_64"
    ),
    "emulated-count": Program(
        ("harness/emulated_count.c", *_LOADER, "harness/coins.c"), architecture="aarch64"
    ),
    "bench": Program(("harness/bench.cc", "harness/race.cc", *_TIMED), ("-lbenchmark",)),
}


@dataclass(frozen=True)
class Libraries:
    face: str
    with_kernels: str | None  # a second link, so that the kernel table adds nothing to the first
    programs: tuple[str, ...] = ()  # what else it takes to run them on another target
    launch: Callable[[Path], Command] | None = None  # the command of a library's runner there

    @property
    def outputs(self) -> list[str]:
        return [output for output in (self.face, self.with_kernels, *self.programs) if output]


def arguments(plugin: Plugin, library: Path) -> list[str | int | Path]:
    """The arguments that name a plug-in to a harness program."""
    kind = "encrypt-any-length" if plugin.scheme.takes_any_length else plugin.scheme.entry.kind
    return [kind, library, *plugin.symbols, *plugin.scheme.lengths.values()]


def code_flags(plugin: Plugin, toolchain: Toolchain) -> list[str]:
    """The flags that shape a plug-in's code, as a run records them."""
    isa = compiler_flags(plugin.entry.features)
    return [*toolchain.base_flags, *isa, *plugin.entry.cflags, *toolchain.extra_flags]


def size_definitions(plugin: Plugin) -> list[str]:
    lengths = plugin.scheme.declared_lengths
    return [f"-D{SIZE_MACROS[field]}={size}" for field, size in lengths.items()]


def definitions(plugin: Plugin) -> list[str]:
    macros = []
    for name, value in plugin.scheme.parameters.items():
        suffix = f"_{value.upper()}=1" if isinstance(value, str) else f"={int(value)}"
        macros.append(f"PARAM_{name.upper()}{suffix}")
    macros += [f"FEATURE_{re.sub('[.-]', '_', name.upper())}=1" for name in plugin.entry.features]
    return [*size_definitions(plugin), *(f"-D{macro}" for macro in macros)]


def folder_of(plugin: Plugin, toolchain: Toolchain) -> str:
    return f"plugins/{short_digest(toolchain.key, str(plugin.origin))}/{plugin.id}"


def code_start(padding: int) -> str:
    return f"-Wl,--section-start=.init={0x100000 + padding:#x}"


def _intrinsics_header(plugin: Plugin) -> str | None:
    features = plugin.entry.features
    return ARCHITECTURES[FEATURES[features[0]].architecture].header if features else None


def add_objects(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> tuple[list[str], str | None]:
    """The plug-in's objects, and that of its kernel table."""
    root = plugin.scheme.root
    ours = (
        not plugin.imported
        and plugin.manifest.is_relative_to(root)
        and not (root == data_root() and plugin.manifest.is_relative_to(graph.root))
    )
    shared = [*code_flags(plugin, toolchain), *_locations(graph, root)]
    standard = ["-std=c11"] if ours else []
    family_flags = [*standard, *shared, f"-I{plugin.manifest.parent}"]
    if plugin.entry.randombytes:
        family_flags += outside.yielding_generator(graph, plugin.entry.randombytes)

    header = _intrinsics_header(plugin) if toolchain.precompiles else None

    def compile_source(source: Path) -> str:
        macros, intrinsics = definitions(plugin), False
        # Other code may find its headers in ways that the scan does not follow.
        if ours and source.is_relative_to(plugin.manifest.parent) and not plugin.include:
            path = [root / "schemes", plugin.manifest.parent]
            macros = graph.macros.needed(macros, source, path)
            intrinsics = header is not None and graph.macros.includes(header, source, path)
        searched = [f"-I{folder}" for folder in plugin.include]
        if replacing.reaches_a_replaced_header(plugin, source):
            flags = [*family_flags, *searched, *definitions(plugin)]
            return replacing.compile_source(graph, plugin, toolchain, flags, source)
        if original := plugin.replaced.get(source):
            searched.append(f"-iquote{original.parent}")
        flags = [*family_flags, *searched, *macros]
        output = outside.compile_source(graph, plugin, toolchain, flags, source)
        if header and intrinsics:  # that header is half of such a file's time
            graph.preload(output, toolchain, ["-std=c11", *shared], header)
        return output

    objects = [compile_source(source) for source in plugin.sources]
    if plugin.adapter:
        objects += adapters.add_objects(graph, plugin, toolchain, shared)
    common = [*plugin.common]
    if plan := plugin.build_plan:
        flags = code_flags(plugin, toolchain)
        objects += outside.compile_plan(graph, plugin, plan, toolchain, flags)
        common += [root / "schemes" / "common" / name for name in plan.common]
    common += outside.keccak_sources(plugin) if plugin.our_keccak else []
    for source in dict.fromkeys(common):
        objects.append(graph.compile(toolchain, ["-std=c11", *shared], source))
        if ours and header and graph.macros.includes(header, source, [root / "schemes"]):
            graph.preload(objects[-1], toolchain, ["-std=c11", *shared], header)
    return objects, compile_source(plugin.kernels) if plugin.kernels else None


def _add_parts(graph: Graph, hybrid: Plugin, toolchain: Toolchain) -> hybrids.LinkedParts:
    links: dict[Plugin, Step] = {}
    for part in hybrid.parts:
        if not part.library:
            links[part] = graph.steps[add_plugin(graph, part, toolchain).face]
        elif part.adapter:
            links[part] = graph.steps[add_adapter(graph, part, toolchain)]
    return hybrids.add_parts(graph, hybrid, toolchain, links)


def add_plugin(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> Libraries:
    parts = _add_parts(graph, plugin, toolchain) if plugin.parts else None
    if parts:
        plugin = replace(plugin, include=(parts.include,))
    objects, table = add_objects(graph, plugin, toolchain)
    objects += parts.objects if parts else []
    exported = [*plugin.symbols]
    if plugin.imported or plugin.entry.randombytes:
        exported.append("randombytes")
    exports = f"{{ global: {'; '.join(exported)}; kembench*; local: *; }};\n"
    script = f"exports/{short_digest(exports)}.map"
    write_if_changed(graph.root / script, exports)
    flags = [
        *code_flags(plugin, toolchain),
        "-shared",
        f"-Wl,--version-script={script},--gc-sections,-z,noexecstack",
        *(f"-l{name}" for name in plugin.entry.libraries),
        *([] if plugin.built_in else outside.optional_libraries(graph, plugin, objects)),
        *(parts.link_flags if parts else []),
        # The line tables of discarded functions stay behind, at address 0. Code must lie beyond
        # them, or a finding is reported in the wrong file.
        code_start(0),
        # Past that gap, valgrind finds the unwind tables only if they share the code's segment.
        "-Wl,-z,noseparate-code",
    ]
    stem = folder_of(plugin, toolchain)
    if plugin.build_plan and plugin.build_plan.archived:
        objects = [graph.archive(f"{stem}/plugin.a", objects)]
        flags += [f"-Wl,-u,{symbol}" for symbol in plugin.symbols]
    face = graph.link(toolchain, f"{stem}/plugin.so", objects, flags)
    if table is None:
        return Libraries(face, None)
    return Libraries(face, graph.link(toolchain, f"{stem}/kernels.so", [*objects, table], flags))


def add_adapter(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> str:
    """That of a prebuilt library."""
    flags = [*toolchain.base_flags, *_locations(graph, data_root())]
    return adapters.add_library(graph, plugin, toolchain, flags)


def harness_flags(graph: Graph) -> list[str]:
    return [
        "-gdwarf-4",
        "-D_GNU_SOURCE",
        *_locations(graph, data_root()),
        f"-I{data_root() / 'harness'}",
    ]


def _add_cxx_object(graph: Graph, cxx: Toolchain, source: Path) -> str:
    flags = ["-std=c++17", "-O1", *harness_flags(graph), "-g1"]
    output = graph.compile(cxx, flags, source)
    if cxx.precompiles and graph.macros.includes(_GTEST, source, [data_root() / "harness"]):
        graph.preload(output, cxx, flags, _GTEST)
    return output


def add_program(
    graph: Graph,
    name: str,
    c: Toolchain,
    cxx: Toolchain,
    folder: str = "bin",
    linker: Toolchain | None = None,
) -> str:
    program = PROGRAMS[name]
    objects = [
        _add_cxx_object(graph, cxx, data_root() / source)
        if source.endswith(".cc")
        else graph.compile(c, ["-std=c11", "-O2", *harness_flags(graph)], data_root() / source)
        for source in program.sources
    ]
    # Only these two are exported, so that no other name of ours can stand in for a plug-in's.
    exports = "-Wl,--export-dynamic-symbol=randombytes,--export-dynamic-symbol=crypto_declassify"
    libraries = [*program.libraries, exports, "-Wl,-z,now", "-pthread", "-ldl", "-lrt"]
    linker = linker or (cxx if needs_cxx(name) else c)
    return graph.link(linker, f"{folder}/{name}", objects, libraries)


def needs_cxx(program: str) -> bool:
    return any(source.endswith(".cc") for source in PROGRAMS[program].sources)


def _locations(graph: Graph, root: Path) -> list[str]:
    # The maps make a binary's digest independent of where the checkout is. The last one wins.
    maps = [f"{root}/=", f"{graph.root}=."]
    if root.is_relative_to(graph.root):
        maps.reverse()
    # gcc 12 passes only the second option on to the assembler.
    options = ("-ffile-prefix-map", "-fdebug-prefix-map")
    return [f"-I{root / 'schemes'}", *(f"{option}={each}" for option in options for each in maps)]
