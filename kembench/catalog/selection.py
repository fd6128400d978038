"""Selectors: plug-in names, scheme names, globs, and the sets of the manifests."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from kembench.catalog.catalog import Catalog, homes
from kembench.catalog.found import Unreadable
from kembench.catalog.plugin import Plugin
from kembench.errors import InputError, suggest

EVERYTHING = "*"


def select(
    catalog: Catalog,
    selectors: Sequence[str],
    default: str = EVERYTHING,
    *,
    repeats: bool = False,
    other_words: Sequence[str] = (),
) -> list[Plugin]:
    """The plug-ins in the order named. With `repeats`, one named twice in full is there twice."""
    if not selectors and catalog.outside:
        return list(catalog.outside)
    chosen: list[Plugin] = []
    named: set[str] = set()
    for selector in selectors or [default]:
        word = selector.strip().lower()
        matches = _matches(catalog, word)
        if not matches and (others := _among(catalog.elsewhere.values(), word)):
            raise InputError(f"'{selector}' is for --target {homes(others)}")
        if not matches:
            sets = [f"@{name}" for name in catalog.sets]
            pool = catalog.plugins if "/" in word else [*catalog.schemes, *sets, *other_words]
            hint = suggest(word, pool) or " The command `list` shows them all."
            raise InputError(f"no plug-in matches '{selector}'.{hint}")
        again = repeats and word in named
        chosen += [plugin for plugin in dict.fromkeys(matches) if again or plugin not in chosen]
        if word in catalog.plugins:
            named.add(word)
    return chosen


def left_out(
    catalog: Catalog, selectors: Sequence[str], default: str = EVERYTHING
) -> list[Unreadable]:
    """The unreadable folders that `select` might otherwise have chosen."""
    if not selectors and catalog.outside:
        return catalog.unreadable_outside
    words = [selector.strip().lower() for selector in selectors or [default]]
    patterns = [word.partition("/")[0] for word in words if word not in catalog.plugins]

    def is_meant(unreadable: Unreadable) -> bool:
        names = set(unreadable.schemes)
        for scheme in catalog.schemes.values():
            if scheme.home and unreadable.folder.is_relative_to(scheme.home):
                names.add(scheme.name)
        return any(fnmatchcase(name, pattern) for name in names for pattern in patterns)

    return list(filter(is_meant, catalog.unreadable))


def with_stand_ins(catalog: Catalog, plugins: Sequence[Plugin]) -> list[Plugin]:
    """Each plug-in that this CPU cannot run is followed by the nearest one that it can.

    One that would only have run beside its own fallback is dropped, since no row is missing.
    """
    chosen = []
    for plugin in plugins:
        stand_in = _stand_in(catalog, plugin, plugins) if plugin.missing_features else None
        if stand_in is None:
            chosen.append(plugin)
        elif stand_in.portable or plugin.foreign or stand_in not in plugins:
            chosen += [plugin, stand_in]
    return list(dict.fromkeys(chosen))


def _stand_in(catalog: Catalog, plugin: Plugin, selected: Sequence[Plugin]) -> Plugin | None:
    """Of the first back end that it falls back on, or else portable code.

    Code for another architecture first gives its place to what is selected for this one.
    """
    siblings = [other for other in catalog.siblings(plugin) if other.available]
    for other in selected if plugin.foreign else ():
        if other in siblings and other.architectures:
            return other
    for name in plugin.backend.chain if plugin.backend else ():
        for other in siblings:
            if other.backend and other.backend.name == name:
                return other
    return next((other for other in siblings if other.portable), None)


def _matches(catalog: Catalog, word: str) -> list[Plugin]:
    if word.startswith("@"):
        return catalog.sets.get(word[1:], [])
    return _among(catalog.plugins.values(), word)


def _among(plugins: Iterable[Plugin], word: str) -> list[Plugin]:
    return [
        plugin
        for plugin in plugins
        if fnmatchcase(plugin.id if "/" in word else plugin.scheme.name, word)
    ]
