"""The paths and symbols of an implementation, whose {names} depend on the scheme."""

import glob
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.backends import Backend
from kembench.catalog.manifest import ImplementationEntry, expanded, manifest_error
from kembench.catalog.plugin import Scheme
from kembench.errors import InputError, suggest
from kembench.host.paths import shown

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Templates:
    scheme: Scheme
    entry: ImplementationEntry
    backend: Backend | None
    key: str  # of the implementation's table
    manifest: Path  # the one that declares the implementation
    origin: Path  # the one that brings this plug-in about
    located: dict[object, Path]  # shared, since a family's plug-ins name the same few files

    def fill(self, template: str, field: str, more: Mapping[str, str] | None = None) -> str:
        if "{" not in template:
            return template
        values = {**self.scheme.parameters, **self.entry.choose, "scheme": self.scheme.name}
        values |= more or {}

        def value(match: re.Match[str]) -> str:
            if match[1] not in values:
                cause = f"{self.scheme.name} has no parameter '{match[1]}'."
                hint = suggest(match[1], values)
                raise manifest_error(self.manifest, f"{self.key}.{field}", cause + hint)
            return str(values[match[1]])

        return _PLACEHOLDER.sub(value, template)

    def locate(self, template: str, field: str, folder: Path | None = None) -> Path:
        """The file or folder, from the first back end that has it."""
        names, kind = self._candidates(template, field), (self.entry.build, self.entry.main_class)
        request = self.manifest, field, names, kind
        if request not in self.located:
            folder = folder or self.manifest.parent
            self.located[request] = self._first([folder / expanded(n) for n in names], field)
        return self.located[request]

    def matching(self, template: str, field: str) -> list[Path]:
        """As `locate`, for a template that may be a glob."""
        if "*" not in template and "?" not in template:
            return [self.locate(template, field)]
        folder = self.manifest.parent
        chain = self.backend.chain if self.backend and "{backend}" in template else ("",)
        files: dict[tuple[str, ...], Path] = {}
        for backend, pattern in zip(chain, self._candidates(template, field), strict=True):
            for name in sorted(glob.glob(str(expanded(pattern)), root_dir=folder)):
                if (file := folder / name).is_file():
                    # Files whose names differ only in the back end are the same kernel.
                    kernel = tuple(name.split(backend)) if backend else (name,)
                    files.setdefault(kernel, file.parent.resolve() / file.name)
        if not files:
            raise self._error(field, f"'{template}' matches no file")
        return list(files.values())

    def _candidates(self, template: str, field: str) -> tuple[str, ...]:
        if self.backend and "{backend}" in template:
            chain = self.backend.chain
            return tuple(self.fill(template, field, {"backend": name}) for name in chain)
        return (self.fill(template, field),)

    def _first(self, files: list[Path], field: str) -> Path:
        for file in files:
            if self._suits(file, field):
                # A linked source includes the headers beside the link.
                return file.parent.resolve() / file.name if field == "sources" else file.resolve()
        hint = suggest(files[0].name, (near.name for near in files[0].parent.glob("*")))
        names = " or ".join(map(shown, files))
        raise self._error(field, f"{self.scheme.name} needs {names}, which does not exist.{hint}")

    def _suits(self, file: Path, field: str) -> bool:
        if self.entry.build:  # the command has yet to make it
            return True
        if field == "include":
            return file.is_dir()
        return file.is_file() or (bool(self.entry.main_class) and file.is_dir())

    def _error(self, field: str, cause: str) -> InputError:
        return manifest_error(self.origin, f"{self.key}.{field}", cause)
