"""Each estimate by its name, remembered in the build folder by the problem's numbers."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from kembench.analyze.core_svp import LEAST_BLOCK, OVERSTRETCHED, check
from kembench.analyze.figures import Cost, Estimate, EstimateName
from kembench.analyze.instance import Instance
from kembench.errors import InputError
from kembench.host.files import MIB, folder_digest, read_text, write_atomically
from kembench.host.paths import build_root, here_or_reused, short_digest

_BROKEN = "The least block size that the model covers is enough, so the true cost may be far lower."


def _method(name: EstimateName) -> Callable[[Instance], Cost]:
    from kembench.analyze.security import gates, hybrid, matzov  # SciPy is slow to import

    methods: dict[EstimateName, Callable[[Instance], Cost]] = {
        "gates": gates.refined,
        "usvp": matzov.usvp,
        "bdd": matzov.bdd,
        "dual_hybrid": matzov.dual_hybrid,
        "hybrid_sieve": partial(hybrid.attack, svp=hybrid.sieve),
        "hybrid_quantum_sieve": partial(hybrid.attack, svp=hybrid.quantum_sieve),
        "hybrid_enumeration": partial(hybrid.attack, svp=hybrid.enumeration),
        "hybrid_quantum_enumeration": partial(hybrid.attack, svp=hybrid.quantum_enumeration),
    }
    return methods[name]


def cost(instance: Instance, name: EstimateName) -> Cost:
    """That of the problem's easiest form."""
    check(instance)
    if instance.overstretched:
        return Cost(remark=OVERSTRETCHED, may_be_weaker=True)
    costs = [_method(name)(form) for form in instance.forms()]
    if unknown := [each for each in costs if each.may_be_weaker]:
        return unknown[0]
    known = (each for each in costs if each.bits is not None)
    best = min(known, key=lambda each: each.bits or 0, default=costs[0])
    return best.model_copy(update={"remark": _BROKEN}) if best.block_size == LEAST_BLOCK else best


def _remembered(instance: Instance, name: EstimateName) -> Cost:
    laws = [
        law and (law.values.tolist(), law.logs.tolist())
        for law in (instance.secret, instance.error)
    ]
    shape = instance.problem == "NTRU", instance.n, instance.samples, instance.q
    numbers = name, shape, instance.secret_variance, instance.error_variance, laws
    key = short_digest(folder_digest(Path(__file__).parent.parent), repr(numbers))
    cached = build_root() / "analyses" / f"{key}.json"
    with contextlib.suppress(InputError, ValidationError):
        return Cost.model_validate_json(read_text(here_or_reused(cached), MIB))

    found = cost(instance, name)
    with contextlib.suppress(InputError):  # a read-only build folder costs only time
        write_atomically(cached, found.model_dump_json())
    return found


def estimate(instance: Instance, name: EstimateName) -> Estimate:
    return Estimate(
        name=name,
        problem=instance.problem,
        target=instance.target,
        method=instance.method,
        **_remembered(instance, name).model_dump(),
    )
