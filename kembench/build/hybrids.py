"""How the parts of a hybrid get into its library.

A part with sources becomes one object, in which only its three functions are visible, under new
names. So two parts may share any symbol, and every check sees all of the code. The adapter of a
prebuilt part is linked in likewise, and its library is opened when the hybrid is loaded.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kembench.build import outside
from kembench.build.adapter_source import c_string
from kembench.build.graph import Graph, Step
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.catalog.calls import ADAPTER_SYMBOLS
from kembench.host.paths import short_digest

_SIGNATURES = {
    "keypair": "(unsigned char *, unsigned char *)",
    "enc": "(unsigned char *, unsigned char *, const unsigned char *)",
    "dec": "(unsigned char *, const unsigned char *, const unsigned char *)",
}
# Of a part's link flags, those that the hybrid must not take over.
_OF_ONE_LIBRARY = ("-shared", "-Wl,--version-script", "-Wl,--section-start", "-Wl,-soname")


@dataclass(frozen=True)
class LinkedParts:
    include: Path  # holds parts.h
    objects: list[str]
    link_flags: list[str]


def add_parts(
    graph: Graph, hybrid: Plugin, toolchain: Toolchain, links: Mapping[Plugin, Step]
) -> LinkedParts:
    """`links` has the step that links each part alone, or else its adapter, if it has one."""
    header, objects, flags = [], [], ["-ldl"]
    for prefix, part in zip(("first", "second"), hybrid.parts, strict=True):
        header += _facts(prefix, part)
        if link := links.get(part):
            header += [f"int {prefix}_{name}{types};" for name, types in _SIGNATURES.items()]
            objects.append(_isolated(graph, toolchain, prefix, part, link))
            after_objects = link.command[link.command.index(link.inputs[-1]) + 1 :]
            flags += [flag for flag in after_objects if not flag.startswith(_OF_ONE_LIBRARY)]
        else:
            header += [f"static int (*{prefix}_{n}){types};" for n, types in _SIGNATURES.items()]
        header += _start(prefix, part)
    folder = outside.generated(graph, {"parts.h": "\n".join(header) + "\n"})
    return LinkedParts(folder, objects, flags)


def _facts(prefix: str, part: Plugin) -> list[str]:
    lengths, name = part.scheme.lengths, prefix.upper()
    public = "".join(f"{{{p.offset}, {p.bytes}}}, " for p in part.scheme.entry.public_in_sk)
    sizes = [f"#define {name}_{each.upper()} {size}" for each, size in lengths.items()]
    return [*sizes, f"#define {name}_PUBLIC_IN_SK {public}"]


def _start(prefix: str, part: Plugin) -> list[str]:
    """A function that makes the part ready, and returns what went wrong, or NULL."""
    body = []
    if part.library:
        body.append(f"library = dlopen({c_string(part.library)}, RTLD_NOW | RTLD_LOCAL);")
        body.append("if (library == NULL) return dlerror();")
    if part.adapter:
        body.append(f"const char *{prefix}_start_adapter(void *);")
        body.append(f"return {prefix}_start_adapter(library);")
    elif part.library:
        for name, symbol in zip(_SIGNATURES, part.symbols, strict=True):
            body.append(f'*(void **)&{prefix}_{name} = dlsym(library, "{symbol}");')
            body.append(f"if ({prefix}_{name} == NULL) return dlerror();")
        body.append("return NULL;")
    else:
        body += ["(void)library;", "return NULL;"]
    head = f"static const char *{prefix}_start(void *library) {{"
    return [head, *(f"    {line}" for line in body), "}"]


def _isolated(graph: Graph, toolchain: Toolchain, prefix: str, part: Plugin, link: Step) -> str:
    stem = f"objects/{prefix}-{short_digest(*link.needs, *part.symbols)}"
    partial = ["-r", "-nostdlib", "-Wl,-d,--force-group-allocation"]
    joined = graph.link(toolchain, f"{stem}-joined.o", link.needs, partial)
    symbols = ADAPTER_SYMBOLS if part.adapter else part.symbols
    renamed = {old: f"{prefix}_{name}" for name, old in zip(_SIGNATURES, symbols, strict=True)}
    renamed["kembench_start"] = f"{prefix}_start_adapter"
    # A part's own generator is weak, and so gives way to the hybrid's.
    renamed["randombytes"] = "hybrid_randombytes"
    command = [f"{_tool_prefix(toolchain)}objcopy"]
    for old, new in renamed.items():
        command += [f"--redefine-sym={old}={new}", f"--keep-global-symbol={new}"]
    output = f"{stem}.o"
    graph.steps[output] = Step("link", output, (joined,), (*command, joined, output), (joined,))
    return output


def _tool_prefix(toolchain: Toolchain) -> str:
    """Such as aarch64-linux-gnu-, and empty for this machine."""
    return toolchain.target.compiler.removesuffix("gcc")
