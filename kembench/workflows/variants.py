"""What a family's analysis knows about a variant that a manifest declares."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kembench.build import Binary, BuildFailure
from kembench.catalog import Catalog, Scheme
from kembench.catalog.catalog import PROJECT
from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.host.targets import NATIVE, Target


def _keeps_level(variant: Scheme, parent: Scheme) -> bool:
    from kembench.analyze.levels import weakness  # NumPy is slow to import

    return weakness(variant, parent) is None


def load_catalog(
    sources: Sequence[Path] = (), target: Target = NATIVE, project: Path | None = PROJECT
) -> Catalog:
    """In which a variant has its parent's level unless it is weaker."""
    return Catalog.load(sources, target, project, _keeps_level)


def _corrections(scheme: Scheme) -> list[str]:
    from kembench.analyze.family import Family  # NumPy is slow to import

    family, place = Family.of(scheme), f"{shown(scheme.manifest)}: schemes.{scheme.name}"
    inherited = scheme.parent.parameters if scheme.parent else {}
    changed = {name: v for name, v in scheme.parameters.items() if inherited.get(name) != v}
    try:
        parameters = family.derived(family.complete(scheme.parameters, {}), changed)
    except InputError as error:
        return [f"{place}.parameters: {str(error).removeprefix(f'{scheme.name}: ')}"]
    corrections = [
        f"{place}.parameters.{name}: is {stated}, but the other parameters need {parameters[name]}"
        for name, stated in scheme.parameters.items()
        if parameters[name] != stated
    ]
    for name, right in family.sizes(parameters):
        if right != (stated_size := getattr(scheme.sizes, name)):
            corrections.append(
                f"{place}.sizes.{name}: is {stated_size}, but the parameters give {right}"
            )
    return corrections


def explained(outcome: Binary | BuildFailure) -> Binary | BuildFailure:
    """The compiler can tell that a size or a root is wrong, but not which would be right."""
    if isinstance(outcome, BuildFailure) and not outcome.plugin.scheme.built_in:
        with contextlib.suppress(InputError):  # it has no analysis, or that does not cover it
            lines = [*_corrections(outcome.plugin.scheme), outcome.message]
            return replace(outcome, message="\n".join(lines))
    return outcome
