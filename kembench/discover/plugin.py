"""Schemes and plug-ins as the later stages see them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kembench import machine
from kembench.discover.manifest import Claims, ImplementationEntry, SchemeEntry, Sizes


@dataclass(frozen=True, eq=False)
class Scheme:
    name: str
    family: str
    manifest: Path
    entry: SchemeEntry
    model: Path | None
    parent: "Scheme | None"
    root: Path  # of the kembench tree whose common code and known answers it uses

    @property
    def title(self) -> str:
        return self.entry.title or self.name

    @property
    def sizes(self) -> Sizes:
        return self.entry.sizes

    @property
    def lengths(self) -> dict[str, int]:
        """pk, sk, ct, and then ss or m."""
        return self.sizes.model_dump(exclude_none=True)

    @property
    def encrypts(self) -> bool:
        return self.entry.kind == "encrypt"

    @property
    def parameters(self) -> Mapping[str, int | str]:
        return self.entry.parameters


@dataclass(frozen=True, eq=False)
class Plugin:
    scheme: Scheme
    implementation: str
    entry: ImplementationEntry
    manifest: Path  # the one that declares the implementation
    origin: Path  # the one that brings this plug-in about
    claims: Claims
    symbols: tuple[str, ...]  # of keypair, enc and dec
    symmetric: str | None
    library: Path | None
    sources: tuple[Path, ...]
    common: tuple[Path, ...]
    kernels: Path | None

    @property
    def id(self) -> str:
        return f"{self.scheme.name}/{self.implementation}"

    @property
    def missing_features(self) -> list[str]:
        present = machine.features()
        return [feature for feature in self.entry.features if feature not in present]

    @property
    def missing_headers(self) -> list[str]:
        return [header for header in self.entry.headers if not machine.has_header(header)]

    @property
    def available(self) -> bool:
        return not self.missing_features and not self.missing_headers

    @property
    def why_unavailable(self) -> str:
        if self.missing_features:
            return f"this CPU lacks {', '.join(self.missing_features)}"
        return f"this system lacks {', '.join(self.missing_headers)}"
