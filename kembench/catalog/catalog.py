"""Reading manifests into schemes and plug-ins."""

import glob
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from kembench.catalog import imported
from kembench.catalog.manifest import (
    FORMAT,
    STANDARD_SYMBOLS,
    Claims,
    ImplementationEntry,
    Manifest,
    SchemeEntry,
)
from kembench.catalog.plugin import Plugin, Scheme
from kembench.errors import InputError, suggest
from kembench.paths import data_root, shown
from kembench.schema import load_toml, validate
from kembench.targets import NATIVE, Target

MANIFEST_NAME = "scheme.toml"
PROJECT_NAME = "kembench.toml"
SETS = ("headline", "covering")
_OWN = {"title", "model"}  # the keys that `like` does not copy


class Catalog:
    """`plugins`, `outside` and `sets` hold what runs on `target`; `elsewhere` has the rest."""

    def __init__(
        self, manifests: Iterable[Path] = (), root: Path | None = None, target: Target = NATIVE
    ) -> None:
        self.target = target
        self.elsewhere: dict[str, Plugin] = {}
        self._native_references: dict[Scheme, Plugin] = {}
        # It holds schemes/common and kat; another revision has its own.
        self.root = root or data_root()
        self.schemes: dict[str, Scheme] = {}
        self.plugins: dict[str, Plugin] = {}
        self.outside: list[Plugin] = []
        self._located: dict[object, Path] = {}  # a family's plug-ins name the same few files
        self.sets: dict[str, list[Plugin]] = {name: [] for name in SETS}
        self._brought: dict[Path, list[Plugin]] = {}  # by manifest, and by imported folder
        for path in manifests:
            self._brought[path] = self._read(path)

    @classmethod
    def load(cls, outside: Sequence[Path] = (), target: Target = NATIVE) -> "Catalog":
        """The built-in families, the project file here, and what `--from` names."""
        catalog = cls(sorted(data_root().glob(f"schemes/*/{MANIFEST_NAME}")), target=target)
        if Path(PROJECT_NAME).is_file():
            catalog._bring(Path(PROJECT_NAME))
        for path in outside:
            if not (brought := catalog._bring(path)):
                place = shown(find_manifest(path) or path)
                raise InputError(f"{place}: declares no plug-in; add [implementations.NAME]")
            if not (here := [plugin for plugin in brought if plugin.id in catalog.plugins]):
                raise InputError(f"{shown(path)}: none of its plug-ins runs on {target.title}")
            catalog.outside += [plugin for plugin in here if plugin not in catalog.outside]
        return catalog

    def siblings(self, plugin: Plugin) -> list[Plugin]:
        """What `kat` compares it with. On another target, that is portable C on this machine."""
        if self.target is not NATIVE:
            reference = self._native_references.get(plugin.scheme)
            return [reference] if reference else []
        return [p for p in self.plugins.values() if p.scheme is plugin.scheme and p is not plugin]

    def _bring(self, path: Path) -> list[Plugin]:
        """The plug-ins of a manifest or a folder. Each is read once, however often it is named."""
        if (manifest := find_manifest(path)) is None:
            return self._import(path)
        if manifest not in self._brought:
            self._brought[manifest] = []  # manifests may name each other
            self._brought[manifest] = self._read(manifest)
        return self._brought[manifest]

    def _import(self, path: Path) -> list[Plugin]:
        from kembench.catalog import importers  # a listing of built-in families need not wait

        everything = importers.find(path)
        for found in (found for found in everything if found.folder not in self._brought):
            scheme = imported.scheme_for(found, self.schemes, self.root)
            self.schemes[scheme.name] = scheme
            plugin = self._register(imported.plugin_for(found, scheme, self._declared))
            self._brought[found.folder] = [plugin]
        return [plugin for found in everything for plugin in self._brought[found.folder]]

    def _read(self, path: Path) -> list[Plugin]:
        manifest = load_toml(Manifest, path, FORMAT)
        known_before = set(self._declared)
        named: list[Plugin] = []
        for name in manifest.paths:
            if not (place := path.parent / _expanded(name)).exists():
                raise _error(path, "from", f"{shown(place)} does not exist")
            named += self._bring(place)
        declared = [self._scheme(name, manifest, path, ()) for name in manifest.schemes]

        takers = {
            name: self._schemes_of(name, entry, declared, path)
            for name, entry in manifest.implementations.items()
        }
        for scheme in dict.fromkeys([*declared, *(s for taken in takers.values() for s in taken)]):
            own = {k: manifest.implementations[k] for k, taken in takers.items() if scheme in taken}
            if scheme.manifest == path:
                self._inherit_implementations(scheme, [e.name or k for k, e in own.items()])
            for table, entry in own.items():
                if entry.like:
                    self._derive(scheme, table, entry, path)
                else:
                    self._add(scheme, table, entry, path, path)

        added = [plugin for key, plugin in self._declared.items() if key not in known_before]
        for set_name in SETS:
            for pattern in getattr(manifest, set_name):
                matches = [plugin for plugin in added if fnmatchcase(plugin.id, pattern)]
                if not matches:
                    hint = suggest(pattern, (plugin.id for plugin in added))
                    raise _error(path, set_name, f"'{pattern}' matches no plug-in here.{hint}")
                self.sets[set_name] += [plugin for plugin in matches if plugin.id in self.plugins]
        if manifest.baseline and manifest.baseline not in self.elsewhere:
            if manifest.baseline not in (plugin.id for plugin in self.sets["headline"]):
                raise _error(path, "baseline", f"'{manifest.baseline}' is no headline plug-in")
            self.sets["headline"].sort(key=lambda plugin: plugin.id != manifest.baseline)

        imports = {plugin.id: plugin for plugin in named if plugin.port}
        for id, label in manifest.imported.items():
            if id not in imports:
                cause = f"'from' imports no such plug-in.{suggest(id, imports)}"
                raise _error(path, f"imported.{id}", cause)
            imports[id].code_labels.append(label)

        brought = list(dict.fromkeys([*named, *added]))
        for i, waiver in enumerate(manifest.waivers):
            pattern = waiver.plugins if "/" in waiver.plugins else f"{waiver.plugins}/*"
            if not (matches := [plugin for plugin in brought if fnmatchcase(plugin.id, pattern)]):
                hint = suggest(pattern, (plugin.id for plugin in brought))
                cause = f"'{waiver.plugins}' matches no plug-in that this file brings.{hint}"
                raise _error(path, f"waivers.{i}.plugins", cause)
            for plugin in matches:
                plugin.waivers.append(waiver)
        return brought

    @property
    def _declared(self) -> dict[str, Plugin]:
        return self.plugins | self.elsewhere

    def _scheme(self, name: str, manifest: Manifest, path: Path, trail: tuple[str, ...]) -> Scheme:
        key = f"schemes.{name}"
        stated = manifest.schemes[name]
        if name in self.schemes:
            return self._restated(self.schemes[name], stated, path)

        parent = None
        if isinstance(like := stated.get("like"), str):
            like = like.strip().lower()
            if like in (*trail, name):
                raise _error(path, f"{key}.like", "these schemes are like each other in a circle")
            if like in manifest.schemes:
                parent = self._scheme(like, manifest, path, (*trail, name))
            elif (parent := self.schemes.get(like)) is None:
                hint = suggest(like, [*self.schemes, *manifest.schemes])
                raise _error(path, f"{key}.like", f"there is no scheme '{like}'.{hint}")

        entry = validate(SchemeEntry, _merge(parent, stated, path, key), path, key)
        inherited = parent.model if parent else None
        named = entry.model or manifest.model
        model = path.parent / named if named else inherited
        if model and not model.is_file():
            place = f"{key}.model" if entry.model else "model"
            raise _error(path, place, f"{shown(model)} does not exist")
        family = parent.family if parent else path.parent.name
        self.schemes[name] = Scheme(name, family, path, entry, model, parent, self.root)
        return self.schemes[name]

    @staticmethod
    def _restated(scheme: Scheme, stated: dict[str, object], path: Path) -> Scheme:
        """Another manifest may name a known scheme again, but not change it."""
        if scheme.manifest != path:
            key = f"schemes.{scheme.name}"
            merged = _merge(scheme, scheme.entry.model_dump(include=_OWN) | stated, path, key)
            again = validate(SchemeEntry, merged, path, key)
            for field, value in again:
                if value != (first := getattr(scheme.entry, field)):
                    cause = f"{shown(scheme.manifest)} declares this scheme with {first}"
                    raise _error(path, f"{key}.{field}", f"{cause}; give a variant its own name")
        return scheme

    def _schemes_of(
        self, name: str, entry: ImplementationEntry, declared: list[Scheme], path: Path
    ) -> list[Scheme]:
        key = f"implementations.{name}.schemes"
        if entry.schemes is None and entry.like:
            return [self._original(name, entry, path).scheme]
        if entry.schemes is None:
            if not declared:
                raise _error(path, key, "name the schemes it implements, or add [schemes.NAME]")
            return declared
        taken: list[Scheme] = []
        for pattern in entry.schemes:
            # A glob stays within its manifest, so that a new family cannot widen it.
            is_glob = declared and any(character in pattern for character in "*?[")
            pool = declared if is_glob else self.schemes.values()
            matches = [scheme for scheme in pool if fnmatchcase(scheme.name, pattern)]
            if not matches:
                hint = suggest(pattern, self.schemes)
                raise _error(path, key, f"there is no scheme '{pattern}'.{hint}")
            taken += matches
        return taken

    def _inherit_implementations(self, scheme: Scheme, replaced: list[str]) -> None:
        """A variant of a scheme from another manifest is built from that scheme's sources."""
        ancestor = scheme.parent
        while ancestor and ancestor.manifest == scheme.manifest:
            ancestor = ancestor.parent
        for plugin in self._declared.values() if ancestor else ():
            if (
                plugin.scheme is ancestor
                and plugin.origin == ancestor.manifest
                and not (plugin.library or plugin.port or plugin.entry.like)
                and plugin.implementation not in replaced
            ):
                name = plugin.implementation
                entry = plugin.entry.model_copy(update={"stands_for": None})
                self._add(scheme, name, entry, plugin.manifest, scheme.manifest)

    def _original(self, table: str, entry: ImplementationEntry, path: Path) -> Plugin:
        key = f"implementations.{table}.like"
        if (plugin := self._declared.get(entry.like or "")) is None:
            hint = suggest(entry.like or "", self.plugins)
            raise _error(path, key, f"there is no plug-in '{entry.like}'.{hint}")
        if not plugin.sources or plugin.entry.like:
            raise _error(path, key, f"{plugin.id} does not list sources of its own in a manifest")
        return plugin

    def _derive(self, scheme: Scheme, table: str, entry: ImplementationEntry, path: Path) -> None:
        """An implementation that is another one, but for some of its files."""
        key, original = f"implementations.{table}", self._original(table, entry, path)
        located = ("sources", "exclude", "include", "kernels")  # from this manifest's folder
        changes = {k: getattr(entry, k) for k in entry.model_fields_set if k not in located}
        for field in ("cflags", "features", "common", "libraries", "headers"):
            changes[field] = [*getattr(original.entry, field), *getattr(entry, field)]
        not_inherited = {"name": entry.name, "code": entry.code, "stands_for": entry.stands_for}
        merged = original.entry.model_copy(update=changes | not_inherited)
        base = self._plugin(scheme, table, merged, original.manifest, path)
        own = self._plugin(scheme, table, entry, path, path)

        files = {source_name(base, file).lower(): file for file in base.sources}
        replaced = {}
        for old, new in entry.replace.items():
            if old not in files:
                cause = f"{original.id} has no such source. It has {', '.join(files)}"
                raise _error(path, f"{key}.replace.{old}", cause)
            if not (file := path.parent / _expanded(new)).is_file() or file in replaced:
                cause = "replaces two files" if file in replaced else "does not exist"
                raise _error(path, f"{key}.replace.{old}", f"{shown(file)} {cause}")
            replaced[file] = files[old]
        successors = {old: new for new, old in replaced.items()}
        checks = original.claims.input_checks if entry.input_checks is None else entry.input_checks
        derived = replace(
            base,
            claims=base.claims.model_copy(update={"input_checks": checks}),
            sources=(*(successors.get(file, file) for file in base.sources), *own.sources),
            kernels=own.kernels or base.kernels,
            include=(*base.include, *own.include),
            replaced=replaced,
        )
        self._register(derived)

    def _add(
        self, scheme: Scheme, table: str, entry: ImplementationEntry, manifest: Path, origin: Path
    ) -> None:
        self._register(self._plugin(scheme, table, entry, manifest, origin))

    def _plugin(
        self, scheme: Scheme, table: str, entry: ImplementationEntry, manifest: Path, origin: Path
    ) -> Plugin:
        key, name = f"implementations.{table}", entry.name or table
        id = f"{scheme.name}/{name}"
        if other := self.plugins.get(id) or self.elsewhere.get(id):
            raise _error(origin, key, f"{shown(other.origin)} already declares {other.id}")
        if entry.target == "jvm" and not scheme.encrypts:
            raise _error(origin, key, "the runner on the JVM takes encryption schemes only")
        values = {**scheme.parameters, "scheme": scheme.name}

        def fill(template: str, field: str) -> str:
            def value(match: re.Match[str]) -> str:
                if match[1] not in values:
                    cause = f"{scheme.name} has no parameter '{match[1]}'."
                    raise _error(manifest, f"{key}.{field}", cause + suggest(match[1], values))
                return str(values[match[1]])

            return re.sub(r"\{(\w+)\}", value, template)

        def locate(template: str, field: str, folder: Path = manifest.parent) -> Path:
            known = bool(entry.build), bool(entry.main_class), folder, fill(template, field), field
            if known not in self._located:
                self._located[known] = find(folder / _expanded(known[3]), field)
            return self._located[known]

        def find(file: Path, field: str) -> Path:
            is_folder = (field == "include" or entry.main_class) and file.is_dir()
            if not (is_folder or entry.build or (file.is_file() and field != "include")):
                hint = suggest(file.name, (near.name for near in file.parent.glob("*")))
                cause = f"{scheme.name} needs {shown(file)}, which does not exist.{hint}"
                raise _error(origin, f"{key}.{field}", cause)
            # A linked source includes the headers beside the link.
            return file.parent.resolve() / file.name if field == "sources" else file.resolve()

        def matching(template: str, field: str) -> list[Path]:
            if not re.search("[*?]", template):
                return [locate(template, field)]
            names = glob.glob(str(_expanded(fill(template, field))), root_dir=manifest.parent)
            files = [manifest.parent / name for name in sorted(names)]
            if not (files := [file for file in files if file.is_file()]):
                raise _error(origin, f"{key}.{field}", f"'{template}' matches no file")
            return [file.parent.resolve() / file.name for file in files]

        sources = [file for template in entry.sources for file in matching(template, "sources")]
        for template in entry.exclude:
            excluded = {file.resolve() for file in matching(template, "exclude")}
            sources = [file for file in sources if file.resolve() not in excluded]
        if entry.sources and not sources:
            raise _error(origin, f"{key}.exclude", "leaves no source")

        stated = zip(entry.symbols, STANDARD_SYMBOLS[scheme.entry.kind], strict=True)
        symbols = {op: fill(symbol or usual, f"symbols.{op}") for (op, symbol), usual in stated}
        for op, symbol in symbols.items():
            if not re.fullmatch(r"[A-Za-z_]\w*", symbol, re.ASCII):
                raise _error(manifest, f"{key}.symbols.{op}", f"{symbol!r} is not a C identifier")

        claims = {field: getattr(scheme.entry, field) for field in Claims.model_fields}
        # Other people's code for a scheme may well leave its checks out.
        if entry.input_checks is not None or origin != scheme.manifest:
            claims["input_checks"] = entry.input_checks

        symmetric = (scheme.entry.symmetric, entry.symmetric)
        common = self.root / "schemes" / "common"
        return Plugin(
            scheme=scheme,
            implementation=name,
            entry=entry,
            manifest=manifest,
            origin=origin,
            claims=Claims(**claims),
            symbols=tuple(symbols.values()),
            symmetric=", ".join(filter(None, symmetric)) if entry.symmetric else None,
            library=locate(entry.library, "library") if entry.library else None,
            sources=tuple(dict.fromkeys(sources)),
            common=tuple(locate(source, "common", common) for source in entry.common),
            kernels=locate(entry.kernels, "kernels") if entry.kernels else None,
            include=tuple(locate(folder, "include") for folder in entry.include),
        )

    def _register(self, plugin: Plugin) -> Plugin:
        if plugin.portable:
            self._native_references.setdefault(plugin.scheme, plugin)
        if not plugin.runs_on(self.target):
            return self.elsewhere.setdefault(plugin.id, plugin)
        return self.plugins.setdefault(plugin.id, replace(plugin, target=self.target))


def source_name(plugin: Plugin, source: Path) -> str:
    """As the plug-in's manifest would write it."""
    return os.path.relpath(source, plugin.manifest.parent)


def _expanded(name: str) -> Path:
    return Path(os.path.expanduser(name))


def _error(path: Path, key: str, cause: str) -> InputError:
    return InputError(f"{shown(path)}: {key}: {cause}")


def _merge(parent: Scheme | None, stated: dict[str, object], path: Path, key: str) -> object:
    if parent is None:
        return stated
    if isinstance(parameters := stated.get("parameters"), dict) and parent.manifest != path:
        # A misspelt parameter would silently give the parent again under a new name.
        for name in parameters:
            if name not in parent.parameters:
                cause = f"{parent.name} has no such parameter.{suggest(name, parent.parameters)}"
                raise _error(path, f"{key}.parameters.{name}", cause)
    inherited = parent.entry.model_dump(exclude=_OWN)
    merged = inherited | stated
    for table in ("sizes", "parameters"):
        if isinstance(changes := stated.get(table), dict):
            merged[table] = inherited[table] | changes
    sizes = merged["sizes"] if isinstance(merged["sizes"], dict) else dict(parent.sizes)
    # In a key of another size, the parent's offsets could declare secret bytes public.
    if (sizes["pk"], sizes["sk"]) != (parent.sizes.pk, parent.sizes.sk):
        merged["public_in_sk"] = stated.get("public_in_sk", [])
    return merged


def find_manifest(path: Path) -> Path | None:
    """None for a folder in some other layout."""
    if not path.is_dir():
        if ".so" in path.suffixes:
            raise InputError(f"{shown(path)}: --from takes a manifest that names this library")
        if path.name.lower() in ("api.h", "meta.yml"):
            raise InputError(f"{shown(path)}: --from takes the folder that holds this file")
        return path.resolve()
    for file in sorted(path.iterdir()):
        if file.name.lower() == MANIFEST_NAME:
            return file.resolve()
    return (path / PROJECT_NAME).resolve() if (path / PROJECT_NAME).is_file() else None
