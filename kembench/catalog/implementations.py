"""The [implementations.NAME] tables of a manifest, made into plug-ins."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from kembench.catalog import headers
from kembench.catalog.backends import Backend
from kembench.catalog.calls import ADAPTER_SYMBOLS, Adapter, CallsError, adapter_for
from kembench.catalog.manifest import (
    STANDARD_SYMBOLS,
    ClaimsEntry,
    FamilyEntry,
    ImplementationEntry,
    expanded,
    manifest_error,
)
from kembench.catalog.plugin import Plugin, Scheme
from kembench.catalog.templates import Templates
from kembench.errors import suggest
from kembench.host.features import FEATURES
from kembench.host.paths import shown
from kembench.host.targets import TARGETS


class PluginFactory:
    def __init__(self, root: Path, backends: Mapping[str, Backend]) -> None:
        self._common = root / "schemes" / "common"
        self._backends = backends
        self._located: dict[object, Path] = {}

    def complete(
        self, table: str, entry: ImplementationEntry, family: FamilyEntry, path: Path
    ) -> ImplementationEntry:
        """The entry with what its back end and the manifest's [family] give it."""
        if entry.backend is None:
            return entry
        key = f"implementations.{table}"
        if (backend := self._backends.get(entry.backend)) is None:
            hint = suggest(entry.backend, self._backends) or f" Known: {', '.join(self._backends)}."
            cause = f"there is no back end '{entry.backend}'.{hint}"
            raise manifest_error(path, f"{key}.backend", cause)

        changes: dict[str, object] = {}
        for field, shared in family:
            stated = getattr(entry, field)
            if isinstance(shared, list):
                changes[field] = [*shared, *stated]
            elif stated is None:
                changes[field] = shared
        entry = entry.model_copy(update=changes)
        if not entry.sources:
            raise manifest_error(path, key, "needs 'sources', here or under [family]")
        for name in entry.choose:
            if not any(f"{{{name}}}" in text for text in (*entry.sources, entry.kernels or "")):
                raise manifest_error(path, f"{key}.choose.{name}", f"no source has {{{name}}}")

        changes = {
            "features": list(dict.fromkeys([*backend.features, *entry.features])),
            "cflags": [*backend.cflags, *entry.cflags],
        }
        if backend.architecture in TARGETS:
            changes["target"] = entry.target or backend.architecture
        if entry.symmetric is None and any(name in backend.shared for name in entry.common):
            changes["symmetric"] = backend.symmetric
        return _with_shared_parts(entry.model_copy(update=changes), backend, key, path)

    def plugin(
        self, scheme: Scheme, table: str, entry: ImplementationEntry, manifest: Path, origin: Path
    ) -> Plugin:
        """`entry` is complete."""
        key = f"implementations.{table}"
        if entry.target == "jvm" and not scheme.encrypts:
            raise manifest_error(origin, key, "the runner on the JVM takes encryption schemes only")
        backend = self._backends[entry.backend] if entry.backend else None
        paths = Templates(scheme, entry, backend, key, manifest, origin, self._located)

        claims = {field: getattr(scheme.entry, field) for field in ClaimsEntry.model_fields}
        # Other people's code for a scheme may well leave its checks out.
        if entry.input_checks is not None or origin != scheme.manifest:
            claims["input_checks"] = entry.input_checks

        symmetric = (scheme.entry.symmetric, entry.symmetric)
        adapter = _adapter(paths)
        return Plugin(
            scheme=scheme,
            implementation=entry.name or table,
            entry=entry,
            manifest=manifest,
            origin=origin,
            claims=ClaimsEntry(**claims),
            sources=_sources(paths),
            symbols=_symbols(paths, adapter),
            adapter=adapter,
            symmetric=", ".join(filter(None, symmetric)) if entry.symmetric else None,
            library=paths.locate(entry.library, "library") if entry.library else None,
            common=tuple(paths.locate(name, "common", self._common) for name in entry.common),
            kernels=paths.locate(entry.kernels, "kernels") if entry.kernels else None,
            include=tuple(paths.locate(folder, "include") for folder in entry.include),
            backend=backend,
            architectures=_architectures(entry, backend, key, origin),
        )

    def derived(
        self, scheme: Scheme, table: str, entry: ImplementationEntry, original: Plugin, path: Path
    ) -> Plugin:
        """An implementation that is another one, but for some of its files."""
        key = f"implementations.{table}"
        if original.backend:
            entry = _with_shared_parts(entry, original.backend, key, path)
        located = ("sources", "exclude", "include", "kernels")  # from this manifest's folder
        changes = {k: getattr(entry, k) for k in entry.model_fields_set if k not in located}
        for field in ("cflags", "features", "common", "libraries", "headers"):
            changes[field] = [*getattr(original.entry, field), *getattr(entry, field)]
        not_inherited = {"name": entry.name, "code": entry.code, "stands_for": entry.stands_for}
        merged = original.entry.model_copy(update=changes | not_inherited)
        base = self.plugin(scheme, table, merged, original.manifest, path)
        added = self.plugin(scheme, table, entry, path, path)

        named = headers.replaceable(base) if entry.replace else {}
        files = {name.lower(): file for name, file in named.items()}
        replaced = {}
        for old, new in entry.replace.items():
            if old not in files:
                cause = f"{original.id} has no such source or header. It has {', '.join(files)}"
                raise manifest_error(path, f"{key}.replace.{old}", cause)
            if not (file := path.parent / expanded(new)).is_file() or file in replaced:
                cause = "replaces two files" if file in replaced else "does not exist"
                raise manifest_error(path, f"{key}.replace.{old}", f"{shown(file)} {cause}")
            replaced[file] = files[old]
        successors = {old: new for new, old in replaced.items()}
        checks = original.claims.input_checks if entry.input_checks is None else entry.input_checks
        return replace(
            base,
            claims=base.claims.model_copy(update={"input_checks": checks}),
            sources=(*(successors.get(file, file) for file in base.sources), *added.sources),
            kernels=added.kernels or base.kernels,
            include=(*base.include, *added.include),
            replaced=replaced,
        )


def _with_shared_parts(
    entry: ImplementationEntry, backend: Backend, key: str, path: Path
) -> ImplementationEntry:
    """Each part that `common` names gives way to the back end's files, and brings its features."""
    files, features = [], [*entry.features]
    for name in entry.common:
        if part := backend.shared.get(name):
            files += part.files
            features += part.features
        elif Path(name).suffix:
            files.append(name)
        else:
            cause = f"{backend.name} has no shared part '{name}'.{suggest(name, backend.shared)}"
            raise manifest_error(path, f"{key}.common", cause)
    changes = {"common": list(dict.fromkeys(files)), "features": list(dict.fromkeys(features))}
    return entry.model_copy(update=changes)


def _architectures(
    entry: ImplementationEntry, backend: Backend | None, key: str, path: Path
) -> tuple[str, ...]:
    reasons = {FEATURES[name].architecture: f"the feature {name}" for name in entry.features}
    if entry.target:
        reasons[entry.target] = "its target"
    if backend and backend.architecture:
        reasons[backend.architecture] = f"the back end {backend.name}"
    if len(reasons) > 1:
        causes = (f"{reason} is for {architecture}" for architecture, reason in reasons.items())
        raise manifest_error(path, key, ", but ".join(causes))
    return tuple(reasons)


def _sources(paths: Templates) -> tuple[Path, ...]:
    entry = paths.entry
    sources = [file for template in entry.sources for file in paths.matching(template, "sources")]
    for template in entry.exclude:
        excluded = {file.resolve() for file in paths.matching(template, "exclude")}
        sources = [file for file in sources if file.resolve() not in excluded]
    if entry.sources and not sources:
        raise manifest_error(paths.origin, f"{paths.key}.exclude", "leaves no source")
    return tuple(dict.fromkeys(sources))


def _adapter(paths: Templates) -> Adapter | None:
    if paths.entry.calls is None:
        return None
    if paths.scheme.encrypts:
        cause = f"it is for KEMs, and {paths.scheme.name} is an encryption scheme"
        raise manifest_error(paths.manifest, f"{paths.key}.calls", cause)
    try:
        return adapter_for(paths.entry.calls, paths.fill)
    except CallsError as error:
        raise manifest_error(paths.manifest, f"{paths.key}.calls.{error.key}", str(error)) from None


def _symbols(paths: Templates, adapter: Adapter | None) -> tuple[str, ...]:
    """Those that the plug-in's library must export."""
    if adapter:
        return adapter.main_functions if paths.entry.library else ADAPTER_SYMBOLS
    symbols = []
    usual_names = STANDARD_SYMBOLS[paths.scheme.entry.kind]
    for (operation, stated), usual in zip(paths.entry.symbols, usual_names, strict=True):
        field = f"symbols.{operation}"
        symbol = paths.fill(stated or usual, field)
        if not re.fullmatch(r"[A-Za-z_]\w*", symbol, re.ASCII):
            cause = f"{symbol!r} is not a C identifier"
            raise manifest_error(paths.manifest, f"{paths.key}.{field}", cause)
        symbols.append(symbol)
    return tuple(symbols)
