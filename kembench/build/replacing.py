"""Compiling a source with some of its headers replaced.

A compiler looks for a header beside the including file first, and no flag changes that. So the
source and its headers are copied into the build folder, each under its full path, with the new text
in place of the old. #line keeps messages and findings pointing at the real files.
"""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from kembench.build import outside
from kembench.build.graph import Graph
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin, headers


def reaches_a_replaced_header(plugin: Plugin, source: Path) -> bool:
    originals = set(headers.replaced_headers(plugin).values())
    return bool(originals) and not originals.isdisjoint(headers.reached(plugin, [source]))


def compile_source(
    graph: Graph, plugin: Plugin, toolchain: Toolchain, flags: Sequence[str], source: Path
) -> str:
    replacements = {old: new for new, old in headers.replaced_headers(plugin).items()}
    copies = {}
    for file in (source, *headers.reached(plugin, [source])):
        place = json.dumps(str(replacements.get(file, file)), ensure_ascii=False)
        copies[_inner(file)] = f"#line 1 {place}\n{headers.text_of(plugin, file)}"
    mirror = outside.generated(graph, copies)

    beside = plugin.replaced.get(source, source).parent
    searched = [plugin.scheme.root / "schemes", plugin.manifest.parent, *plugin.include]
    searched += [new.parent for new in replacements.values()]
    mirrored = [f"-I{mirror / _inner(folder)}" for folder in searched]
    if source in plugin.replaced:
        mirrored.append(f"-iquote{mirror / _inner(beside)}")
    # What the scan cannot follow, such as a header that a macro names, is found where it is.
    unscanned = [f"-idirafter{folder}" for folder in (source.parent, beside)]
    return graph.compile(toolchain, [*mirrored, *flags, *unscanned], mirror / _inner(source))


def _inner(path: Path) -> str:
    return os.path.relpath(path, path.anchor)
