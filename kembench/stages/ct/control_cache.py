"""Remembering that the controls of the taint check behaved, which takes valgrind three runs.

Only that is kept. A plug-in is always run, and so are controls that misbehaved.
"""

import os
import platform
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.host.files import file_sha256, prepare_folder
from kembench.host.paths import short_digest
from kembench.host.workspace import Workspace
from kembench.runner.conditions import conditions, valgrind_files
from kembench.runner.disassembly import divisions

_VARIABLES = ("LD_", "GLIBC_", "VALGRIND_")


class ControlCache:
    def __init__(self, workspace: Workspace, program: Path, loops: int) -> None:
        self._folder, self._children = workspace.root / "controls", workspace.children
        valgrind = valgrind_files(workspace.children)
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
