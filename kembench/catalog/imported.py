"""Making schemes and plug-ins of the implementations found in other people's layouts."""

import functools
import itertools
from collections.abc import Mapping
from pathlib import Path

from kembench.catalog.calls import ADAPTER_SYMBOLS, adapter_for
from kembench.catalog.found import FolderContents
from kembench.catalog.manifest import ClaimsEntry, ImplementationEntry, SchemeEntry
from kembench.catalog.plugin import Plugin, Scheme
from kembench.host.features import FEATURES
from kembench.host.schema import validate


def entries_of(found: FolderContents) -> tuple[SchemeEntry, ImplementationEntry]:
    place = found.folder / "api.h"
    return (
        validate(SchemeEntry, found.scheme_keys, place),
        validate(ImplementationEntry, {"sources": ["*"], **found.implementation_keys}, place),
    )


def scheme_for(found: FolderContents, known: Mapping[str, Scheme], root: Path) -> Scheme:
    """Never a built-in scheme: a name proves nothing, so a taken one gets the layout as suffix."""
    place = found.folder / "api.h"
    entry, _ = entries_of(found)
    numbers = itertools.chain([""], itertools.count(2))
    suffixed = (f"{found.scheme}-{found.layout}{number}" for number in numbers)
    for name in itertools.chain([found.scheme], suffixed):
        if (taken := known.get(name)) is None:
            break
        if (taken.home, taken.sizes) == (found.home, entry.sizes):
            return taken
    answers = tuple(each | {"digests": {name: each["digests"]}} for each in found.answers)
    return Scheme(name, found.layout, place, entry, None, None, root, found.home, answers)


def plugin_for(found: FolderContents, scheme: Scheme, known: Mapping[str, Plugin]) -> Plugin:
    place = found.folder / "api.h"
    _, entry = entries_of(found)
    implied = dict.fromkeys(FEATURES[name].architecture for name in entry.features)
    numbered = (f"{found.implementation}-{number}" for number in itertools.count(2))
    names = itertools.chain([found.implementation], numbered)
    adapter = adapter_for(entry.calls, lambda text, _: text) if entry.calls else None
    return Plugin(
        scheme=scheme,
        implementation=next(name for name in names if f"{scheme.name}/{name}" not in known),
        entry=entry,
        manifest=place,
        origin=place,
        claims=ClaimsEntry(level=scheme.entry.level, security=scheme.entry.security),
        symbols=ADAPTER_SYMBOLS if adapter else tuple(symbol for _, symbol in entry.symbols),
        adapter=adapter,
        symmetric=None,
        library=None,
        sources=(),
        common=(),
        kernels=None,
        architectures=tuple(found.architectures or implied),
        planner=functools.cache(found.planner),
        vector_files=tuple(found.vector_files),
        other_vector_files=tuple(found.other_vector_files),
        obstacle=found.obstacle,
    )
