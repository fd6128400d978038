"""Numbers that only one family can count, for the `family` columns and claims of a report."""

import contextlib

from pydantic import ValidationError

from kembench.analyze.family import Family, place_of
from kembench.analyze.figures import Figure
from kembench.catalog import Scheme
from kembench.errors import InputError
from kembench.host.files import MIB, read_text, write_atomically
from kembench.host.paths import build_root, here_or_reused


class _Remembered(Figure):
    value: float | None


def family_figure(scheme: Scheme, name: str) -> float | None:
    """What `figure(parameters, name)` in the family's analysis.py gives; None if it has nothing."""
    if not place_of(scheme).is_file():
        return None
    family, stated = Family.of(scheme), dict(scheme.parameters)
    cached = build_root() / "analyses" / f"{family.key('figure', stated, name)}.json"
    with contextlib.suppress(InputError, ValidationError):
        return _Remembered.model_validate_json(read_text(here_or_reused(cached), MIB)).value

    value = family.figure(family.complete(stated, {}), name)
    with contextlib.suppress(InputError):  # a read-only build folder costs only time
        write_atomically(cached, _Remembered(value=value).model_dump_json())
    return value
