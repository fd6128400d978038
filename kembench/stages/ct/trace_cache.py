"""Verdicts of the trace, kept under a digest of all that they depend on."""

import os
from pathlib import Path

from pydantic import ValidationError

from kembench.build import Binary
from kembench.host.files import prepare_folder, write_atomically
from kembench.host.paths import short_digest
from kembench.records.verdict import Status, Verdict
from kembench.stages.ct.conditions import conditions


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
        parts = [*self._common, binary.code_digest, repr(declared), repr(_settings(binary))]
        return self._folder / f"{short_digest(*parts)}.json"


def _settings(binary: Binary) -> list[tuple[bytes, bytes]]:
    """The environment variables that may choose its code, such as OPENSSL_ia32cap."""
    files = [binary.library, *(each.path for each in binary.dependencies)]
    contents = [file.read_bytes() for file in files]
    return [
        (name, value)
        for name, value in sorted(os.environb.items())
        if name.startswith((b"LD_", b"GLIBC_")) or any(name + b"\0" in each for each in contents)
    ]
