"""Selectors: plug-in names, scheme names, globs, and the sets of the manifests."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from kembench.catalog.catalog import Catalog
from kembench.catalog.plugin import Plugin
from kembench.errors import InputError, suggest
from kembench.targets import NATIVE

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
            homes = " or ".join(sorted({plugin.entry.target or NATIVE.name for plugin in others}))
            raise InputError(f"'{selector}' is for --target {homes}")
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


def with_stand_ins(catalog: Catalog, plugins: Sequence[Plugin]) -> list[Plugin]:
    """Each plug-in that this CPU cannot run is followed by portable code for its scheme."""
    chosen = []
    for plugin in plugins:
        others = catalog.siblings(plugin) if plugin.missing_features else []
        chosen += [plugin, *[other for other in others if other.portable][:1]]
    return list(dict.fromkeys(chosen))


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
