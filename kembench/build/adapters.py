"""Building the adapter of a plug-in that has `calls`."""

from pathlib import Path

from kembench.build.adapter_source import adapter_source
from kembench.build.graph import Graph
from kembench.build.outside import generated
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.host.files import write_if_changed
from kembench.host.paths import data_root, short_digest

_FOLDER = "harness/adapters"


def source_of(plugin: Plugin) -> str:
    assert plugin.adapter is not None
    linked = plugin.library is None or plugin.adapter.helper is not None
    return adapter_source(plugin.adapter, plugin.scheme.lengths, linked=linked)


def identity(plugin: Plugin) -> list[str]:
    """All that decides how the code is called. Empty without an adapter."""
    if plugin.adapter is None:
        return []
    files = [data_root() / _FOLDER / "adapter.h", *filter(None, [plugin.adapter.helper])]
    return [short_digest(source_of(plugin), *map(Path.read_text, files))]


def add_objects(graph: Graph, plugin: Plugin, toolchain: Toolchain, flags: list[str]) -> list[str]:
    assert plugin.adapter is not None
    source = generated(graph, {"adapter.c": source_of(plugin)}) / "adapter.c"
    folders = [f"-I{data_root() / name}" for name in (_FOLDER, "schemes")]
    sources = filter(None, [source, plugin.adapter.helper])
    return [graph.compile(toolchain, ["-std=c11", *folders, *flags], each) for each in sources]


def add_library(graph: Graph, plugin: Plugin, toolchain: Toolchain, flags: list[str]) -> str:
    """For a prebuilt library, which stays as it is, and stays the subject of every check."""
    objects = add_objects(graph, plugin, toolchain, flags)
    script = "exports/adapter.map"
    write_if_changed(graph.root / script, "{ global: kembench*; local: *; };\n")
    link = ["-shared", f"-Wl,--version-script={script},-z,noexecstack,-z,now", "-ldl"]
    return graph.link(toolchain, f"adapters/{short_digest(*objects)}/adapter.so", objects, link)
