"""Verdicts of the trace, kept under a digest of all that they depend on."""

from pathlib import Path

from pydantic import ValidationError

from kembench.build import Binary
from kembench.host.files import prepare_folder, write_atomically
from kembench.host.paths import short_digest
from kembench.records.verdict import Status, Verdict
from kembench.runner.conditions import conditions, settings


class TraceCache:
    def __init__(self, folder: Path, *programs: Path) -> None:
        self._folder = folder
        self._common = conditions(*programs)

    def get(self, binary: Binary) -> Verdict | None:
        try:
            return Verdict.model_validate_json(self._file(binary).read_bytes())
        except (OSError, ValidationError):
            return None

    def put(self, binary: Binary, verdict: Verdict) -> None:
        if verdict.status is not Status.NOT_CHECKED:  # that may be for want of time or memory
            prepare_folder(self._folder)
            write_atomically(self._file(binary), verdict.model_dump_json())

    def _file(self, binary: Binary) -> Path:
        plugin, scheme = binary.plugin, binary.plugin.scheme
        declared = (
            *binary.arguments(Path(binary.library.name)),
            scheme.entry.public_in_sk,
            plugin.waivers,
            plugin.constant_time,
        )
        parts = [*self._common, binary.code_digest, repr(declared), repr(settings(binary))]
        return self._folder / f"{short_digest(*parts)}.json"
