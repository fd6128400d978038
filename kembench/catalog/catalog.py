"""All schemes and plug-ins that a command knows: from manifests, and from imported folders."""

import fnmatch
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog import imported
from kembench.catalog.backends import load_backends
from kembench.catalog.found import NothingRead, Unreadable
from kembench.catalog.hybrids import HybridFactory, inherit_waivers
from kembench.catalog.implementations import PluginFactory
from kembench.catalog.manifest import (
    FORMAT,
    ImplementationEntry,
    Manifest,
    expanded,
    manifest_error,
)
from kembench.catalog.plugin import CheckWaiver, Plugin, Scheme
from kembench.catalog.schemes import LevelTest, declare_schemes
from kembench.catalog.seed_keys import declare_seed_form
from kembench.errors import InputError, suggest
from kembench.host.paths import data_root, shown
from kembench.host.progress import say
from kembench.host.schema import load_toml
from kembench.host.targets import NATIVE, Target

MANIFEST_NAME = "scheme.toml"
PROJECT_NAME = "kembench.toml"
SETS = ("headline", "covering")
PROJECT = Path(PROJECT_NAME)  # in the current folder


class Catalog:
    """`plugins`, `outside` and `sets` hold what runs on `target`; `elsewhere` has the rest."""

    def __init__(
        self,
        manifests: Iterable[Path] = (),
        root: Path | None = None,
        target: Target = NATIVE,
        keeps_level: LevelTest | None = None,
    ) -> None:
        """Without `keeps_level`, no variant with other parameters inherits a level."""
        self._keeps_level = keeps_level
        self.target = target
        # It holds schemes/common and kat; another revision has its own.
        self.root = root or data_root()
        self.backends = load_backends(self.root)
        self.schemes: dict[str, Scheme] = {}
        self.plugins: dict[str, Plugin] = {}
        self.elsewhere: dict[str, Plugin] = {}
        self.outside: list[Plugin] = []
        self.sets: dict[str, list[Plugin]] = {name: [] for name in SETS}
        self.unreadable: list[Unreadable] = []  # imported folders that are left out
        self.unreadable_outside: list[Unreadable] = []  # those of them that `--from` brings
        self._factory = PluginFactory(self.root, self.backends)
        self._native_references: dict[Scheme, Plugin] = {}
        self._brought: dict[Path, list[Plugin]] = {}  # by manifest
        self._imported: dict[tuple[Path, int], Plugin] = {}  # by folder and parameter set
        self._unreadable_in: dict[Path, list[Unreadable]] = {}
        loaded = {path: load_toml(Manifest, path, FORMAT) for path in manifests}
        for path in sorted(loaded, key=lambda path: bool(loaded[path].hybrids)):  # parts go first
            self._brought[path] = self._read(path, loaded[path])

    @classmethod
    def load(
        cls,
        outside: Sequence[Path] = (),
        target: Target = NATIVE,
        project: Path | None = PROJECT,
        keeps_level: LevelTest | None = None,
    ) -> "Catalog":
        """The built-in families, the project file if there is one, and what `--from` names."""
        catalog = cls(
            sorted(data_root().glob(f"schemes/*/{MANIFEST_NAME}")),
            target=target,
            keeps_level=keeps_level,
        )
        if project and project.is_file():
            catalog._bring(project)
        failures: list[NothingRead] = []
        for path in outside:
            try:
                brought = catalog._bring(path)
            except NothingRead as failure:
                failures.append(failure)
                continue
            if not brought:
                place = shown(find_manifest(path) or path)
                raise InputError(f"{place}: declares no plug-in; add [implementations.NAME]")
            if not (here := [plugin for plugin in brought if plugin.id in catalog.plugins]):
                cause = f"none of its plug-ins runs on {target.title}"
                raise InputError(f"{shown(path)}: {cause}; it is for --target {homes(brought)}")
            catalog.outside += [plugin for plugin in here if plugin not in catalog.outside]
            catalog.unreadable_outside += catalog._left_out_of(path)
        for each in failures:
            if not catalog.outside:
                raise each
            catalog._leave_out(each.unreadable)
            catalog.unreadable_outside += each.unreadable
        return catalog

    def siblings(self, plugin: Plugin) -> list[Plugin]:
        """What `kat` compares it with. On another target, that is portable C on this machine."""
        if self.target is not NATIVE:
            reference = self._native_references.get(plugin.scheme)
            return [reference] if reference else []
        alike = (plugin.scheme, plugin.scheme.expanded)
        return [p for p in self.plugins.values() if p.scheme in alike and p is not plugin]

    @property
    def _declared(self) -> dict[str, Plugin]:
        return self.plugins | self.elsewhere

    def _bring(self, path: Path) -> list[Plugin]:
        """The plug-ins of a manifest or a folder. Each is read once, however often it is named."""
        if is_library(path):
            return self._import_library(path.resolve())
        if (manifest := find_manifest(path)) is None:
            return self._import(path)
        if manifest not in self._brought:
            self._brought[manifest] = []  # manifests may name each other
            self._brought[manifest] = self._read(manifest, load_toml(Manifest, manifest, FORMAT))
        return self._brought[manifest]

    def _left_out_of(self, path: Path) -> list[Unreadable]:
        return self._unreadable_in.get(find_manifest(path) or path, [])

    def _import_library(self, path: Path) -> list[Plugin]:
        from kembench.catalog.importers import libraries

        if path not in self._brought:
            found = libraries.read(path, self.schemes, self._declared, self.root)
            self._brought[path] = [self._register(plugin) for plugin in found]
        return self._brought[path]

    def _import(self, path: Path) -> list[Plugin]:
        from kembench.catalog import importers  # a listing of built-in families need not wait

        everything, self._unreadable_in[path] = importers.find(path, self.target)
        self._leave_out(self._unreadable_in[path])
        keys = [(found.folder, found.parameter_set) for found in everything]
        for key, found in zip(keys, everything, strict=True):
            if key not in self._imported:
                scheme = imported.scheme_for(found, self.schemes, self.root)
                self.schemes[scheme.name] = scheme
                plugin = imported.plugin_for(found, scheme, self._declared)
                self._imported[key] = self._register(plugin)
        return [self._imported[key] for key in keys]

    def _leave_out(self, folders: Iterable[Unreadable]) -> None:
        for unreadable in folders:
            if all(unreadable.message != other.message for other in self.unreadable):
                say(f"Leaving out {unreadable.message}")
            self.unreadable.append(unreadable)

    def _read(self, path: Path, manifest: Manifest) -> list[Plugin]:
        known_before = set(self._declared)
        named: list[Plugin] = []
        for name in manifest.paths:
            if not (place := path.parent / expanded(name)).exists():
                raise manifest_error(path, "from", f"{shown(place)} does not exist")
            named += self._bring(place)
            self._unreadable_in[path] = self._left_out_of(path) + self._left_out_of(place)
        self._implement(
            manifest,
            path,
            declare_schemes(manifest, path, self.schemes, self.root, self._keeps_level),
        )
        hybrids = HybridFactory(self.root, self.backends)
        for hybrid in hybrids.plugins(manifest, path, self.schemes, self._declared):
            self._register(hybrid)

        added = [plugin for key, plugin in self._declared.items() if key not in known_before]
        self._fill_sets(manifest, path, added)
        _label_imports(manifest, path, named)
        _state_problems(manifest, path, self.schemes, named)
        brought = list(dict.fromkeys([*named, *added]))
        for i, waiver in enumerate(manifest.waivers, 1):
            for plugin in _addressed(waiver.plugins, brought, path, f"waivers.{i}.plugins"):
                if waiver.test:
                    test, key = waiver.test.replace("-", " "), f"waivers.{i}.test"
                    plugin.check_waivers.append(CheckWaiver(test, waiver.reason, path, key))
                else:
                    plugin.waivers.append(waiver)
        for pattern in manifest.rejects_otherwise:
            for plugin in _addressed(pattern, brought, path, "rejects_otherwise"):
                plugin.other_rejection_declared_in.append(path)
        for pattern in manifest.not_constant_time:
            for plugin in _addressed(pattern, brought, path, "not_constant_time"):
                plugin.leak_declared_in.append(path)
        for plugin in added:
            inherit_waivers(plugin)
        return brought

    def _implement(self, manifest: Manifest, path: Path, declared: list[Scheme]) -> None:
        entries = {
            table: self._factory.complete(table, entry, manifest.family, path)
            for table, entry in manifest.implementations.items()
        }
        by_scheme: dict[Scheme, dict[str, ImplementationEntry]] = {each: {} for each in declared}
        for table, entry in entries.items():
            for scheme in self._schemes_of(table, entry, declared, path):
                if _suits(entry, scheme, table, path):
                    by_scheme.setdefault(scheme, {})[table] = entry

        for scheme, tables in by_scheme.items():
            if scheme.manifest == path and not scheme.expanded:
                self._inherit(scheme, [entry.name or table for table, entry in tables.items()])
            for table, entry in tables.items():
                if entry.like:
                    original = self._original(table, entry.like, path)
                    plugin = self._factory.derived(scheme, table, entry, original, path)
                else:
                    plugin = self._factory.plugin(scheme, table, entry, path, path)
                self._add(plugin, table)

    def _schemes_of(
        self, table: str, entry: ImplementationEntry, declared: list[Scheme], path: Path
    ) -> list[Scheme]:
        key = f"implementations.{table}.schemes"
        if entry.schemes is None and entry.like:
            # The original may be of a variant in this very manifest, and so not be made yet.
            scheme = self.schemes.get(entry.like.partition("/")[0])
            return [scheme or self._original(table, entry.like, path).scheme]
        if entry.schemes is None:
            if not declared:
                cause = "name the schemes it implements, or add [schemes.NAME]"
                raise manifest_error(path, key, cause)
            return declared
        taken: list[Scheme] = []
        for pattern in entry.schemes:
            declare_seed_form(pattern, self.schemes)
            # A glob stays within its manifest, so that a new family cannot widen it.
            is_glob = declared and any(character in pattern for character in "*?[")
            pool = declared if is_glob else self.schemes.values()
            matches = [scheme for scheme in pool if fnmatch.fnmatchcase(scheme.name, pattern)]
            if not matches:
                hint = suggest(pattern, self.schemes)
                raise manifest_error(path, key, f"there is no scheme '{pattern}'.{hint}")
            taken += matches
        return taken

    def _inherit(self, scheme: Scheme, replaced: list[str]) -> None:
        """A variant of a scheme from another manifest is built from that scheme's sources."""
        ancestor = scheme.parent
        while ancestor and ancestor.manifest == scheme.manifest:
            ancestor = ancestor.parent
        if ancestor is None:
            return
        for plugin in self._declared.values():
            if (
                plugin.scheme is ancestor
                and plugin.origin == ancestor.manifest
                and not (plugin.library or plugin.imported or plugin.entry.like)
                and plugin.implementation not in replaced
                and _suits(plugin.entry, scheme, plugin.implementation, plugin.manifest)
            ):
                name = plugin.implementation
                entry = plugin.entry.model_copy(update={"stands_for": None})
                copy = self._factory.plugin(scheme, name, entry, plugin.manifest, scheme.manifest)
                self._add(copy, name)

    def _original(self, table: str, like: str, path: Path) -> Plugin:
        key = f"implementations.{table}.like"
        if (plugin := self._declared.get(like)) is None:
            hint = suggest(like, self.plugins)
            raise manifest_error(path, key, f"there is no plug-in '{like}'.{hint}")
        if not plugin.sources or plugin.entry.like or plugin.parts:
            cause = f"{plugin.id} does not list sources of its own in a manifest"
            raise manifest_error(path, key, cause)
        return plugin

    def _fill_sets(self, manifest: Manifest, path: Path, added: list[Plugin]) -> None:
        by_id = {plugin.id: plugin for plugin in added}
        for name in SETS:
            for pattern in getattr(manifest, name):
                if not (ids := fnmatch.filter(by_id, pattern)):
                    hint = suggest(pattern, by_id)
                    raise manifest_error(path, name, f"'{pattern}' matches no plug-in here.{hint}")
                self.sets[name] += [by_id[id] for id in ids if id in self.plugins]
        if manifest.baseline and manifest.baseline not in self.elsewhere:
            if manifest.baseline not in (plugin.id for plugin in self.sets["headline"]):
                cause = f"'{manifest.baseline}' is no headline plug-in"
                raise manifest_error(path, "baseline", cause)
            self.sets["headline"].sort(key=lambda plugin: plugin.id != manifest.baseline)

    def _add(self, plugin: Plugin, table: str) -> None:
        if other := self.plugins.get(plugin.id) or self.elsewhere.get(plugin.id):
            cause = f"{shown(other.origin)} already declares {other.id}"
            raise manifest_error(plugin.origin, f"implementations.{table}", cause)
        self._register(plugin)

    def _register(self, plugin: Plugin) -> Plugin:
        if plugin.portable:
            self._native_references.setdefault(plugin.scheme, plugin)
        if not plugin.runs_on(self.target):
            return self.elsewhere.setdefault(plugin.id, plugin)
        return self.plugins.setdefault(plugin.id, replace(plugin, target=self.target))


def _suits(entry: ImplementationEntry, scheme: Scheme, table: str, path: Path) -> bool:
    """Whether the scheme's parameters have the values that the implementation requires."""
    for name in entry.requires:
        if name not in scheme.parameters:
            cause = f"{scheme.name} has no such parameter.{suggest(name, scheme.parameters)}"
            raise manifest_error(path, f"implementations.{table}.requires.{name}", cause)
    return all(scheme.parameters[name] in values for name, values in entry.requires.items())


def _label_imports(manifest: Manifest, path: Path, named: list[Plugin]) -> None:
    imports = {plugin.id: plugin for plugin in named if plugin.imported}
    for id, label in manifest.imported.items():
        if id not in imports:
            cause = f"'from' imports no such plug-in.{suggest(id, imports)}"
            raise manifest_error(path, f"imported.{id}", cause)
        imports[id].code_labels.append(label)


def _state_problems(
    manifest: Manifest, path: Path, known: dict[str, Scheme], named: list[Plugin]
) -> None:
    ours = {plugin.scheme.name for plugin in named if plugin.imported} | set(manifest.schemes)
    for name, problems in manifest.problems.items():
        if name not in ours:
            cause = f"this file neither declares nor imports such a scheme.{suggest(name, ours)}"
            raise manifest_error(path, f"problems.{name}", cause)
        if known[name].built_in and known[name].manifest != path:
            raise manifest_error(path, f"problems.{name}", "a built-in scheme has its problems")
        if known[name].problems not in ([], problems):
            raise manifest_error(path, f"problems.{name}", "another manifest states other ones")
        known[name].problems[:] = problems


def _addressed(glob: str, brought: list[Plugin], path: Path, key: str) -> list[Plugin]:
    """A manifest may excuse only the plug-ins that it declares or brings."""
    pattern = glob if "/" in glob else f"{glob}/*"
    if not (matches := [plugin for plugin in brought if fnmatch.fnmatchcase(plugin.id, pattern)]):
        hint = suggest(pattern, (plugin.id for plugin in brought))
        raise manifest_error(path, key, f"'{glob}' matches no plug-in that this file brings.{hint}")
    return matches


def homes(plugins: Iterable[Plugin]) -> str:
    """The targets under which these plug-ins can be selected, for a message."""
    return " or ".join(sorted({plugin.home.name for plugin in plugins}))


def is_library(path: Path) -> bool:
    return ".so" in path.suffixes and not path.is_dir()


def find_manifest(path: Path) -> Path | None:
    """None for a library, and for a folder in some other layout."""
    if is_library(path):
        return None
    if not path.is_dir():
        if path.name.lower() in ("api.h", "meta.yml"):
            raise InputError(f"{shown(path)}: --from takes the folder that holds this file")
        return path.resolve()
    for file in sorted(path.iterdir()):
        if file.name.lower() == MANIFEST_NAME:
            return file.resolve()
    return (path / PROJECT_NAME).resolve() if (path / PROJECT_NAME).is_file() else None
