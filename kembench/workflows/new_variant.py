"""A variant for `new --set`: what follows from the choice, and whether the code takes it."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench.analyze import Parameters, analyze
from kembench.analyze.family import ALL_NOISE, Family
from kembench.analyze.levels import weakness
from kembench.build import recipes
from kembench.build.toolchain import DEFAULT_COMPILER
from kembench.catalog import Plugin, Scheme
from kembench.catalog.manifest import Sizes
from kembench.errors import InputError, ToolError, suggest
from kembench.host import machine
from kembench.host.features import compiler_flags
from kembench.runner import Model

_REFUSAL = re.compile(r'error: (?:#error|static assertion failed)[^"\n]*"(.*)"')


@dataclass(frozen=True)
class Variant:
    sizes: Sizes
    given: Parameters = field(default_factory=dict)
    derived: Parameters = field(default_factory=dict)
    claims: dict[str, bool | str] = field(default_factory=dict)  # that differ from the parent's
    weakness: str | None = None
    log2_failure: float | None = None


def work_out(parent: Scheme, changes: Parameters) -> Variant:
    if not changes:
        return Variant(parent.sizes)
    family = Family.of(parent)
    for name in changes:
        if name not in parent.parameters and not (name == ALL_NOISE and family.offers("noise")):
            known = f" It has {', '.join(parent.parameters) or 'none'}."
            hint = suggest(name, parent.parameters) + known
            raise InputError(f"{parent.name} has no parameter '{name}'.{hint}")
    given = family.checked(parent.parameters, changes)
    parameters = family.derived(family.complete(parent.parameters, given), given)
    stated = {name: parameters[name] for name in parent.parameters}
    derived = {n: v for n, v in stated.items() if v != parent.parameters[n] and n not in given}
    analysis = analyze(parent, {**given, **derived})
    log2_failure = analysis.best_failure.log2 if analysis.best_failure else None

    before, after = (family.claims(family.complete(p, {})) for p in (parent.parameters, stated))
    claims = {name: value for name, value in after.items() if value != before[name]}
    variant = replace(parent, entry=parent.entry.model_copy(update={"parameters": stated}))
    claims_strength = parent.entry.level or parent.entry.strength
    weak = weakness(variant, parent) if claims_strength else None
    return Variant(analysis.sizes, given, derived, claims, weak, log2_failure)


def _refusals(plugin: Plugin, source: Path) -> Iterator[str]:
    folders = [plugin.scheme.root / "schemes", plugin.manifest.parent, *plugin.include]
    command = [DEFAULT_COMPILER, "-fsyntax-only", *compiler_flags(plugin.entry.features)]
    command += [*plugin.entry.cflags, *recipes.definitions(plugin)]
    command += [*(f"-I{folder}" for folder in folders), str(source)]
    said = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    yield from _REFUSAL.findall(said.stderr)


def require_buildable(plugins: list[Plugin]) -> None:
    """The model and the code's own assertions have the last word, and say what they take."""
    if plugins[0].scheme.model:
        try:
            Model(plugins[0].scheme)
        except ToolError as error:
            raise InputError(f"the model cannot take these parameters: {error}") from None
    if not shutil.which(DEFAULT_COMPILER):
        return
    files = [(plugin, file) for plugin in plugins for file in plugin.sources if file.suffix == ".c"]
    with ThreadPoolExecutor(machine.cores()) as pool:
        found = pool.map(lambda pair: next(_refusals(*pair), None), files)
        if refusal := next(filter(None, found), None):
            pool.shutdown(cancel_futures=True)
            raise InputError(f"the code cannot take these parameters: {refusal}")
