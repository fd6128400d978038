"""Counted figures by name, for the tables of a report.

`additions_METHOD` is the mean for one product by bailey, lee or pattern, in units of N.
`der_public_key` and `der_private_key` are the bytes of an encoded key.
"""

import random

from . import der
from .additions import TRIALS, mean_additions
from .model import Model, Parameters
from .multiplications import MULTIPLICATIONS
from .sets import models


def counted(parameters: Parameters, name: str) -> float | None:
    model = Model(parameters)
    kind, _, method = name.partition("_")
    if kind == "additions" and method in MULTIPLICATIONS:
        return mean_additions(model, method, TRIALS)
    # An encoded key holds the name of its set, so only the named sets have one.
    if name in ("der_public_key", "der_private_key") and (known := _name_of(model)):
        pk, sk = model.keypair(random.Random(0).randbytes)  # every key has the same length
        if name == "der_public_key":
            return len(der.encode_public_key(known, pk))
        return len(der.encode_private_key(known, sk))
    return None


def _name_of(model: Model) -> str | None:
    def keys(m: Model) -> tuple[object, ...]:
        return m.ID, m.N, m.q, m.factors, m.d, m.dg

    return next((name for name, known in models().items() if keys(known) == keys(model)), None)
