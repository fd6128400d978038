"""Instruction counts, kept under a digest of all that they depend on."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kembench.build import Binary
from kembench.host.files import prepare_folder, write_atomically
from kembench.host.paths import short_digest
from kembench.host.workspace import Workspace
from kembench.runner.conditions import conditions, settings, valgrind_files
from kembench.stages.bench import instructions
from kembench.stages.bench.profile import Profile

_COUNTS = TypeAdapter(dict[str, int])


class CountCache:
    def __init__(self, workspace: Workspace, programs: Mapping[str, Path]) -> None:
        self._workspace, self._programs = workspace, programs
        self._folder = workspace.root / "counts"
        counters = [programs[name] for name in instructions.programs()]
        self._common = conditions(*counters, *valgrind_files(workspace.children))

    def count(self, binary: Binary, profile: Profile) -> dict[str, int] | None:
        """As `instructions.count`, whose inputs do not depend on the seed."""
        arguments = binary.arguments(Path(binary.library.name))
        parts = [*self._common, binary.code_digest, repr(arguments), repr(settings(binary))]
        file = self._folder / f"{short_digest(*parts)}.json"
        try:
            return _COUNTS.validate_json(file.read_bytes())
        except (OSError, ValidationError):
            counts = instructions.count(self._workspace, self._programs, binary, profile)
        if counts is not None:
            prepare_folder(self._folder)
            write_atomically(file, _COUNTS.dump_json(counts).decode())
        return counts
