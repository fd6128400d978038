"""A scheme's analysis, remembered in the build folder."""

import contextlib
from collections.abc import Mapping

from pydantic import ValidationError

from kembench.analyze import core_svp
from kembench.analyze.family import Family, place_of
from kembench.analyze.figures import ESTIMATES, Analysis
from kembench.analyze.instance import Instance
from kembench.analyze.security.estimates import estimate
from kembench.analyze.stated import instance_of
from kembench.catalog import Scheme
from kembench.errors import InputError
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.paths import build_root, here_or_reused, shown

Overrides = Mapping[str, int | str] | None


def _family(scheme: Scheme, overrides: Overrides) -> Family | None:
    if not overrides and not place_of(scheme).is_file():
        return None
    if scheme.problems and not place_of(scheme).is_file():
        raise InputError(f"{scheme.name}: --set cannot change the problems that a manifest states")
    family = Family.of(scheme)
    if scheme.problems:
        cause = f"{shown(family.path)} gives its lattice problems, so no manifest can state them"
        raise InputError(f"{scheme.name}: {cause}")
    return family


def problems(scheme: Scheme, overrides: Overrides = None) -> list[Instance]:
    """Those that the family's analysis.py gives, or else those that a manifest states."""
    if family := _family(scheme, overrides):
        return family.problems(family.complete(scheme.parameters, overrides or {}))
    return [instance_of(entry) for entry in scheme.problems]


def analyze(scheme: Scheme, overrides: Overrides = None, *, full: bool = False) -> Analysis:
    """The figures of the scheme, with some of its parameters replaced.

    A scheme without an analysis.py has its declared sizes, and the security of any problems that
    a manifest states. `full` adds the estimates that go beyond core-SVP.
    """
    if family := _family(scheme, overrides):
        analysis = _remembered(scheme, family, dict(overrides or {}))
    else:
        security = [figure for each in problems(scheme) for figure in core_svp.estimate(each)]
        stated = dict(scheme.parameters)
        analysis = Analysis(
            scheme=scheme.name, parameters=stated, sizes=scheme.sizes, security=security
        )
    if not full:
        return analysis
    estimates = [estimate(each, name) for each in problems(scheme, overrides) for name in ESTIMATES]
    return analysis.model_copy(update={"estimates": estimates})


def _remembered(scheme: Scheme, family: Family, changes: dict[str, int | str]) -> Analysis:
    stated = dict(scheme.parameters)
    cached = build_root() / "analyses" / f"{family.key(scheme.name, stated, changes)}.json"
    with contextlib.suppress(InputError, ValidationError):
        return Analysis.model_validate_json(read_text(here_or_reused(cached), MIB))

    parameters = family.complete(stated, changes)
    analysis = Analysis(
        scheme=scheme.name,
        parameters=parameters,
        overrides=changes,
        sizes=family.sizes(parameters),
        failures=family.failures(parameters),
        security=family.security(parameters),
    )
    with contextlib.suppress(InputError):  # a read-only build folder costs only time
        write_atomically(cached, analysis.model_dump_json())
    return analysis
