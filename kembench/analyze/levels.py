"""Whether a variant may keep the security level that its parent claims."""

from kembench.analyze.family import place_of
from kembench.analyze.limits import figures_of
from kembench.analyze.stage import analyze
from kembench.catalog import Scheme
from kembench.errors import InputError

_NEGLIGIBLE_LOG2 = -128


def weakness(variant: Scheme, parent: Scheme) -> str | None:
    """How the variant is weaker than the parent, or may be. None if it is not."""
    if not (place_of(variant).is_file() and place_of(parent).is_file()):
        # One manifest is one author's word for both.
        return None if variant.manifest == parent.manifest else "there is no analysis of it"
    try:
        analyses = analyze(variant), analyze(parent)
    except InputError:
        return "the analysis does not cover it"
    ours, theirs = map(figures_of, analyses)
    security, parents_security = ours["security"] or 0, theirs["security"] or 0
    if security < parents_security:
        return f"its core-SVP security is {security} bits, against {parents_security}"
    failure, parents_failure = ours["failure"] or 0, theirs["failure"] or 0
    if failure > max(parents_failure, _NEGLIGIBLE_LOG2):
        return f"its failure rate of 2^{failure:.1f} is above its parent's and 2^{_NEGLIGIBLE_LOG2}"
    secret, parents_secret = (analysis.sizes.ss or 0 for analysis in analyses)
    if secret < min(parents_secret, 32):
        return f"its shared secret has only {secret} bytes"
    return None
