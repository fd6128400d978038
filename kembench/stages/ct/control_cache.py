"""Remembering that the controls of the taint check behaved, which takes valgrind three runs.

Only that is kept. A plug-in is always run, and so are controls that misbehaved.
"""

import os
import platform
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.host.children import Children
from kembench.host.files import file_sha256, prepare_folder
from kembench.host.paths import short_digest
from kembench.host.prefixes import under_valgrind
from kembench.host.workspace import Workspace
from kembench.runner.disassembly import divisions
from kembench.stages.ct.conditions import conditions

_TOOL = re.compile(r"launcher launching (/.+)")
_VARIABLES = ("LD_", "GLIBC_", "VALGRIND_")


class ControlCache:
    def __init__(self, workspace: Workspace, program: Path, loops: int) -> None:
        self._folder, self._children = workspace.root / "controls", workspace.children
        valgrind = _valgrind_files(workspace.children)
        self._is_usable = bool(valgrind)
        self._common = [
            *conditions(program, *valgrind),
            platform.release(),
            *sorted(f"{k}={v}" for k, v in os.environ.items() if k.startswith(_VARIABLES)),
            str(loops),
        ]

    def behaved(self, controls: Mapping[str, Binary]) -> bool:
        return self._is_usable and self._file(controls).exists()

    def remember(self, controls: Mapping[str, Binary]) -> None:
        prepare_folder(self._folder)
        self._file(controls).touch()

    def _file(self, controls: Mapping[str, Binary]) -> Path:
        parts = [f"{name} {file_sha256(binary.library)}" for name, binary in controls.items()]
        # The search for divisions is the disassembler's work, which is quick to do again.
        found = divisions(self._children, controls["index"].library)
        return self._folder / short_digest(*self._common, *parts, repr(found))


def _valgrind_files(children: Children) -> list[Path]:
    """The command, the tool that it starts, and what that preloads. Empty if it does not tell."""
    command = shutil.which("valgrind")
    named = _TOOL.search(children.run(under_valgrind(["-d", "--version"]), 60).output)
    if command is None or named is None:
        return []
    tool = Path(named[1])
    architecture = tool.name.removeprefix("memcheck")
    preloaded = (f"vgpreload_{part}{architecture}.so" for part in ("core", "memcheck"))
    files = [Path(command), tool, *map(tool.with_name, preloaded)]
    return files if all(map(Path.is_file, files)) else []
