"""The build graph, written as a Ninja file and as compile_commands.json."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build.macros import MacroScan
from kembench.build.toolchain import Toolchain
from kembench.errors import InputError
from kembench.files import write_if_changed
from kembench.paths import short_digest

_RULES = """\
rule compile
  command = $line
  description = $out
  depfile = $out.d
rule precompile
  command = $line
  description = $out
rule link
  command = $line
  description = $out
"""


@dataclass(frozen=True)
class Step:
    rule: str
    output: str  # relative to the build folder
    inputs: tuple[str, ...]
    command: tuple[str, ...]
    # Flags that only save time. Editors and linters, which could not read gcc's .gch, lack them.
    shortcut: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # what those flags need


class Graph:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.steps: dict[str, Step] = {}
        self.macros = MacroScan()

    def compile(
        self, toolchain: Toolchain, flags: Sequence[str], source: Path, also: Sequence[Path] = ()
    ) -> str:
        """An object is named after all that decides it, so builds that agree share it."""
        digest = short_digest(toolchain.key, *flags, str(source))
        stem = re.sub(r"[^A-Za-z0-9_]", "_", source.stem)
        output = f"objects/{stem}-{digest}.o"
        command = (toolchain.path, *flags, "-MMD", "-MF", f"{output}.d", "-c", str(source))
        inputs = tuple(map(str, (source, *also)))
        self.steps[output] = Step("compile", output, inputs, (*command, "-o", output))
        return output

    def preload(self, output: str, toolchain: Toolchain, flags: Sequence[str], header: str) -> None:
        """Has an object start from a system header, which is precompiled once with `flags`."""
        folder = f"headers/{short_digest(toolchain.key, *flags, header)}"
        stub, compiled = f"{folder}/preloaded.h", f"{folder}/preloaded.h.gch"
        if compiled not in self.steps:
            write_if_changed(self.root / stub, f"#include <{header}>\n")
            command = (toolchain.path, *flags, "-x", "c-header", stub, "-o", compiled)
            self.steps[compiled] = Step("precompile", compiled, (stub,), command)
        shortcut = ("-isystem", folder, "-include", "preloaded.h")
        self.steps[output] = replace(self.steps[output], shortcut=shortcut, after=(compiled,))

    def link(
        self,
        toolchain: Toolchain,
        output: str,
        objects: Sequence[str],
        flags: Sequence[str],
        scripts: Sequence[str] = (),
    ) -> str:
        command = (toolchain.path, "-o", output, *objects, *flags)
        self.steps[output] = Step("link", output, (*objects, *scripts), command)
        return output

    def write(self) -> None:
        edges = (
            f"build {_path(step.output)}: {step.rule} "
            f"{' '.join(map(_path, step.inputs + step.after))}\n"
            f"  line = {_text(shlex.join(step.command + step.shortcut))}\n"
            for step in self.steps.values()
        )
        write_if_changed(self.root / "build.ninja", _RULES + "".join(edges))
        database = [
            {"directory": str(self.root), "file": step.inputs[0], "arguments": step.command}
            for step in self.steps.values()
            if step.rule == "compile"
        ]
        write_if_changed(self.root / "compile_commands.json", json.dumps(database) + "\n")

    def files_read(self, objects: Iterable[str]) -> set[Path]:
        """The sources and headers behind compiled objects, system headers aside."""
        files = set()
        for output in objects:
            if output not in self.steps:  # a source, where one step does all
                files.add(self.root / output)
                continue
            depfile = self.root / f"{output}.d"
            # Plain assembly is not preprocessed, and leaves no such file.
            text = depfile.read_text("utf-8", "surrogateescape") if depfile.exists() else ""
            words = re.findall(r"(?:\\[ #]|\S)+", text.replace("\\\n", " "))[1:]
            names = [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]
            files |= {self.root / name for name in (*names, *self.steps[output].inputs)}
        return {file.resolve() for file in files if file.is_file()}


def _text(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise InputError(f"Ninja cannot take a line break in a path or flag: {text!r}")
    return text.replace("$", "$$")


def _path(path: str) -> str:
    if "|" in path:
        raise InputError(f"Ninja cannot take '|' in a path: {path}")
    return _text(path).replace(" ", "$ ").replace(":", "$:")
