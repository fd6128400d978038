"""How a Java plug-in is built: one jar of its sources and the runner."""

import shlex
from pathlib import Path

from kembench.build.graph import Graph, Step
from kembench.build.recipes import Libraries, code_flags
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.host.children import Command
from kembench.host.paths import data_root, short_digest

HARNESS = data_root() / "harness" / "jvm" / "kembench"
# No file under /tmp, and a heap well below the cap on a child's memory.
JVM_OPTIONS = ("-XX:-UsePerfData", "-XX:+UseSerialGC", "-Xmx512m")


def jdk_tool(toolchain: Toolchain, name: str) -> Path:
    """Of the JDK that the compiler belongs to."""
    return Path(toolchain.path).resolve().with_name(name)


def arguments(plugin: Plugin) -> list[str]:
    """The arguments of `Plugin.load` in harness/jvm."""
    parameters = (f"{name}:{value}" for name, value in plugin.scheme.parameters.items())
    return [str(plugin.entry.main_class), plugin.scheme.name, *parameters]


def add_for_jvm(graph: Graph, plugin: Plugin, toolchain: Toolchain) -> Libraries:
    """Parameters are given at run time, so plug-ins with the same sources share the jar."""
    files: list[Path] = []
    for source in plugin.sources:
        files += sorted(source.rglob("*.java")) if source.is_dir() else [source]
    sources = tuple(map(str, (*files, HARNESS / "Plugin.java", HARNESS / "Runner.java")))
    flags = code_flags(plugin, toolchain)
    folder = f"plugins/{toolchain.key}/{short_digest(*sources, *flags)}"
    jar, classes = f"{folder}/{plugin.scheme.family}.jar", f"{folder}/classes"
    # A fixed date makes the jar's digest depend on the code alone.
    pack = ["--create", "--date=2000-01-01T00:00:00Z", f"--file={jar}", "-C", classes, "."]
    steps = (
        ["rm", "-rf", classes],
        [toolchain.path, *flags, "-encoding", "UTF-8", "-d", classes, *sources],
        [str(jdk_tool(toolchain, "jar")), *pack],
    )
    graph.steps[jar] = Step("link", jar, sources, ("sh", "-c", " && ".join(map(shlex.join, steps))))

    def launch(library: Path) -> Command:
        java = jdk_tool(toolchain, "java")
        return [java, *JVM_OPTIONS, "-cp", library, "kembench.Runner", *arguments(plugin)]

    return Libraries(jar, jar, (), launch)
