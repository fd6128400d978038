"""A scheme's analysis, remembered in the build folder."""

import contextlib
from collections.abc import Mapping

from pydantic import ValidationError

from kembench.analyze.family import Family, place_of
from kembench.analyze.figures import Analysis
from kembench.catalog import Scheme
from kembench.errors import InputError
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.paths import build_root


def analyze(scheme: Scheme, overrides: Mapping[str, int | str] | None = None) -> Analysis:
    """The figures of the scheme, with some of its parameters replaced.

    A scheme without an analysis.py has its declared sizes and no other figure.
    """
    stated, changes = dict(scheme.parameters), dict(overrides or {})
    if not changes and not place_of(scheme).is_file():
        return Analysis(scheme=scheme.name, parameters=stated, sizes=scheme.sizes)
    family = Family.of(scheme)
    cached = build_root() / "analyses" / f"{family.key(scheme.name, stated, changes)}.json"
    with contextlib.suppress(InputError, ValidationError):
        return Analysis.model_validate_json(read_text(cached, MIB))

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
