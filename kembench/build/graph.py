"""The build graph, written as a Ninja file and as compile_commands.json."""

import json
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from kembench.build.macros import MacroScan
from kembench.build.toolchain import Toolchain
from kembench.errors import InputError
from kembench.host.files import write_if_changed
from kembench.host.paths import short_digest

_RULE = """\
rule run
  command = $line
  description = $out
"""


@dataclass(frozen=True)
class Step:
    rule: Literal["compile", "precompile", "archive", "link"]
    output: str  # relative to the build folder
    inputs: tuple[str, ...]
    command: tuple[str, ...]
    needs: tuple[str, ...] = ()  # the outputs of other steps
    toolchain: Toolchain | None = None  # a C compiler, which can list the files that it reads
    language: Literal["c", "c++"] | None = None  # decides where it looks for headers
    # Flags that only save time. Editors and linters, which could not read gcc's .gch, lack them.
    shortcut: tuple[str, ...] = ()

    @property
    def dependency_file(self) -> str:
        return f"{self.output}.d"

    @property
    def full_command(self) -> list[str]:
        words = [*self.command, *self.shortcut]
        if self.language:
            words += ["-MD", "-MP", "-MF", self.dependency_file]
        elif self.toolchain:
            words += ["-Xlinker", f"--dependency-file={self.dependency_file}"]
        return words


class Graph:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.steps: dict[str, Step] = {}
        self.macros = MacroScan()

    def portable(self, words: Iterable[str]) -> list[str]:
        """Without the build folder's name in the flags that keep that name out of the object."""
        mapping = f"-prefix-map={self.root}=."
        return [word.removesuffix(mapping) for word in words]

    def compile(self, toolchain: Toolchain, flags: Sequence[str], source: Path) -> str:
        """An object is named after its command, so builds that agree share it."""
        digest = short_digest(toolchain.key, *self.portable(flags), str(source))
        stem = re.sub(r"[^A-Za-z0-9_]", "_", source.stem)
        output = f"objects/{stem}-{digest}.o"
        if source.suffix in (".s", ".S"):
            # The linker puts such an object's name into the binary, and the digest has our paths.
            output = f"objects/{digest}/{stem}.o"
        command = (toolchain.path, *flags, "-c", str(source), "-o", output)
        is_cxx = source.suffix not in (".c", ".s", ".S") or "-xc++" in flags
        self.steps[output] = Step(
            "compile",
            output,
            (str(source),),
            command,
            toolchain=toolchain,
            language="c++" if is_cxx else "c",
        )
        return output

    def preload(self, output: str, toolchain: Toolchain, flags: Sequence[str], header: str) -> None:
        """Has an object start from a system header, which is precompiled once with `flags`."""
        folder = f"headers/{short_digest(toolchain.key, *self.portable(flags), header)}"
        stub, compiled = f"{folder}/preloaded.h", f"{folder}/preloaded.h.gch"
        language = self.steps[output].language
        if compiled not in self.steps:
            write_if_changed(self.root / stub, f"#include <{header}>\n")
            command = (toolchain.path, *flags, "-x", f"{language}-header", stub, "-o", compiled)
            self.steps[compiled] = Step(
                "precompile", compiled, (stub,), command, toolchain=toolchain, language=language
            )
        shortcut = ("-isystem", folder, "-include", "preloaded.h")
        self.steps[output] = replace(self.steps[output], shortcut=shortcut, needs=(compiled,))

    def archive(self, output: str, objects: Sequence[str]) -> str:
        command = ("ar", "rcsD", output, *objects)
        self.steps[output] = Step("archive", output, tuple(objects), command, tuple(objects))
        return output

    def link(
        self,
        toolchain: Toolchain,
        output: str,
        objects: Sequence[str],
        flags: Sequence[str],
        scripts: Sequence[str] = (),
    ) -> str:
        command = (toolchain.path, "-o", output, *objects, *flags)
        self.steps[output] = Step(
            "link", output, (*objects, *scripts), command, tuple(objects), toolchain
        )
        return output

    def write_ninja_file(self, steps: Iterable[Step]) -> None:
        """Ninja only runs these steps. It is told of no source, as it would judge by times."""
        edges = (
            f"build {_path(step.output)}: run {' '.join(map(_path, step.needs))}\n"
            f"  line = {_text(shlex.join(step.full_command))}\n"
            for step in steps
        )
        write_if_changed(self.root / "build.ninja", _RULE + "".join(edges))

    def write_compile_commands(self) -> None:
        database = [
            {"directory": str(self.root), "file": step.inputs[0], "arguments": step.command}
            for step in self.steps.values()
            if step.rule == "compile"
        ]
        write_if_changed(self.root / "compile_commands.json", json.dumps(database) + "\n")


def _text(text: str) -> str:
    if "\n" in text or "\r" in text:
        raise InputError(f"Ninja cannot take a line break in a path or flag: {text!r}")
    return text.replace("$", "$$")


def _path(path: str) -> str:
    if "|" in path:
        raise InputError(f"Ninja cannot take '|' in a path: {path}")
    return _text(path).replace(" ", "$ ").replace(":", "$:")
