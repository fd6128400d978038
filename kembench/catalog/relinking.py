"""`--symmetric ours`: a twin of an outside plug-in that hashes with kembench's Keccak."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog.catalog import Catalog
from kembench.catalog.plugin import Plugin
from kembench.errors import InputError
from kembench.host.progress import say

SUFFIX = "+ours"

# The definitions of the usual fips202.c, and of XKCP's four-way permutation.
_PERMUTATION = re.compile(
    r"\bvoid\s+(?P<name>KeccakF1600_StatePermute|KeccakP1600times4_PermuteAll_24rounds)\s*\("
    r"\s*(?:uint64_t|void|__m256i)[\s*]+(?P<state>\w+)\s*(?:\[\d*\])?\s*\)\s*\{"
)


def with_our_permutation(source: Path) -> str | None:
    """The text of a file that defines a permutation, with a call of ours for its body."""

    def divert(match: re.Match[str]) -> str:
        ours = "our_keccak_x4" if "times4" in match["name"] else "our_keccak"
        return f"{match[0]} void {ours}(void *); {ours}({match['state']}); return;"

    if source.suffix != ".c" or not source.is_file():
        return None
    text, count = _PERMUTATION.subn(divert, source.read_text("utf-8-sig", "surrogateescape"))
    return text if count else None


def _twin(plugin: Plugin) -> Plugin | None:
    plan = plugin.build_plan
    sources = [file for unit in plan.units for file in unit.sources] if plan else plugin.sources
    twin = replace(plugin, implementation=plugin.implementation + SUFFIX, our_keccak=True)
    if plan and (exchanged := plan.with_our_fips202):
        return replace(twin, planner=lambda _: exchanged)
    # The four-way permutation alone would leave most of the hashing to their code.
    if any("our_keccak(" in (with_our_permutation(source) or "") for source in sources):
        return replace(twin, symmetric="kembench's Keccak permutation under its own sponge")
    return None


def restore_twins(catalog: Catalog, ids: Sequence[str]) -> None:
    """Adds the twins that a stored run names."""
    originals = (catalog.plugins.get(id.removesuffix(SUFFIX)) for id in ids if id.endswith(SUFFIX))
    for twin in filter(None, map(_twin, filter(None, originals))):
        catalog.plugins[twin.id] = twin


def relinked(catalog: Catalog, plugins: Sequence[Plugin], choice: str) -> list[Plugin]:
    """The selection with twins in place of the outside plug-ins, or for "both" beside them."""
    if choice == "theirs":
        return list(plugins)
    outside = (plugin for plugin in plugins if not plugin.built_in and plugin.available)
    twins = {plugin: _twin(plugin) for plugin in outside}
    if not any(twins.values()):
        raise InputError(
            f"--symmetric {choice}: no selected plug-in is outside code with the usual fips202.c"
        )
    for plugin, twin in twins.items():
        if twin:
            catalog.plugins[twin.id] = twin
        else:
            say(f"{plugin.id} keeps its own symmetric code: it lacks the usual fips202.c")
    chosen = []
    for plugin in plugins:
        twin = twins.get(plugin)
        if twin is None or choice == "both":
            chosen.append(plugin)
        if twin:
            chosen.append(twin)
    return chosen
