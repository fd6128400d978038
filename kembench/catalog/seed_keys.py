"""A scheme's form in which the secret key is the seed that keypair drew, as `mlkem768-seed`."""

import functools
from dataclasses import replace

from kembench.catalog.plugin import Scheme

SUFFIX = "-seed"


@functools.cache
def seed_form(scheme: Scheme) -> Scheme | None:
    if scheme.entry.seed_bytes is None:
        return None
    changes = {
        "title": scheme.title + SUFFIX,
        "sizes": scheme.sizes.model_copy(update={"sk": scheme.entry.seed_bytes}),
        "public_in_sk": [],
        "seed_bytes": None,
    }
    entry = scheme.entry.model_copy(update=changes)
    return replace(scheme, name=scheme.name + SUFFIX, entry=entry, parent=scheme, expanded=scheme)


def declare_seed_form(name: str, known: dict[str, Scheme]) -> None:
    """Adds the scheme of this name, if it is one. Such a scheme exists only once it has code."""
    base = known.get(name.removesuffix(SUFFIX))
    if name not in known and base and (form := seed_form(base)):
        known[name] = form
