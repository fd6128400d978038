"""Back ends, as schemes/common/backends.toml declares them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import Field

from kembench.catalog.manifest import FeatureName, Line, Name, manifest_error
from kembench.errors import suggest
from kembench.host.features import ARCHITECTURES, FEATURES
from kembench.host.schema import TomlTable, load_toml
from kembench.host.targets import NATIVE, TARGETS

FORMAT = 1
FILE = Path("schemes", "common", "backends.toml")


class SharedPart(TomlTable):
    files: list[Line]
    features: list[FeatureName] = Field(default_factory=list)


class BackendEntry(TomlTable):
    architecture: Name | None = None
    fallback: Name | None = None
    features: list[FeatureName] = Field(default_factory=list)
    cflags: list[Line] = Field(default_factory=list)
    symmetric: Line | None = None
    shared: dict[Name, SharedPart] = Field(default_factory=dict)


class Declarations(TomlTable):
    format: Literal[1] = 1
    backends: dict[Name, BackendEntry]


@dataclass(frozen=True)
class Backend:
    """With everything that it takes from its fallback filled in."""

    chain: tuple[str, ...]  # its own name, and then those that it falls back on
    architecture: str | None
    features: tuple[str, ...]
    mark: str | None  # the feature that sets it apart
    cflags: tuple[str, ...]
    symmetric: str | None
    shared: Mapping[str, SharedPart]

    @property
    def name(self) -> str:
        return self.chain[0]


_NO_FALLBACK = Backend((), None, (), None, (), None, {})


def load_backends(root: Path) -> dict[str, Backend]:
    """Those of a kembench tree. An earlier revision, whose manifests name none, has no file."""
    path = root / FILE
    if not path.exists():
        return {}
    backends: dict[str, Backend] = {}
    for name, entry in load_toml(Declarations, path, FORMAT).backends.items():
        if entry.fallback and entry.fallback not in backends:
            cause = f"no back end '{entry.fallback}' is declared above this one."
            hint = suggest(entry.fallback, backends)
            raise manifest_error(path, f"backends.{name}.fallback", cause + hint)
        fallback = backends[entry.fallback] if entry.fallback else _NO_FALLBACK
        backends[name] = Backend(
            chain=(name, *fallback.chain),
            architecture=entry.architecture or fallback.architecture,
            features=tuple(dict.fromkeys([*fallback.features, *entry.features])),
            mark=entry.features[0] if entry.features else None,
            cflags=(*fallback.cflags, *entry.cflags),
            symmetric=entry.symmetric or fallback.symmetric,
            shared={**fallback.shared, **entry.shared},
        )
        _check_architecture(backends[name], fallback, path)
    return backends


def _check_architecture(backend: Backend, fallback: Backend, path: Path) -> None:
    key, stated = f"backends.{backend.name}.architecture", backend.architecture
    known = [*ARCHITECTURES, *(name for name in TARGETS if name != NATIVE.name)]
    if stated and stated not in known:
        raise manifest_error(path, key, f"'{stated}' is unknown.{suggest(stated, known)}")
    if fallback.architecture not in (None, stated):
        raise manifest_error(path, key, f"its fallback is for {fallback.architecture}")
    for name in backend.features:
        if FEATURES[name].architecture != stated:
            raise manifest_error(path, key, f"{name} is a feature of {FEATURES[name].architecture}")


def backend_for(features: Collection[str], backends: Mapping[str, Backend]) -> Backend | None:
    """The back end that code with these features is like, though it names none."""
    fitting = [b for b in backends.values() if b.mark in features or b.architecture is None]
    return max(fitting, key=lambda b: (b.mark in features, len(b.chain)), default=None)
