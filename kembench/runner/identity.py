"""Telling whether outside code computes a built-in scheme, whatever it is called."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from kembench.catalog import Plugin, Scheme
from kembench.catalog.seed_keys import seed_form
from kembench.runner.agreement import compare_on_stream
from kembench.runner.calls import Callee
from kembench.runner.model import Model
from kembench.runner.session import Mismatch, OtherRejection

_SCREENING_CASES = 2


@dataclass
class Likeness:
    """How some code compares with the models of the candidates, on a few cases."""

    same: list[Scheme] = field(default_factory=list)
    same_but_for_rejection: list[Scheme] = field(default_factory=list)
    differences: dict[Scheme, str] = field(default_factory=dict)  # for all but `same`

    @property
    def nearest(self) -> Scheme | None:
        return next(iter([*self.same, *self.same_but_for_rejection]), None)


def lookalikes(scheme: Scheme, known: Iterable[Scheme]) -> list[Scheme]:
    """The built-in schemes that one of unknown descent could be."""
    if scheme.built_in or scheme.parent:
        return []
    standards = [other for other in known if other.built_in and other.model]
    forms = dict.fromkeys([*standards, *filter(None, map(seed_form, standards))])
    return [other for other in forms if other.sizes == scheme.sizes]


def screen(callee: Callee, candidates: Sequence[Scheme], seed: int) -> Likeness:
    """Coins go as one stream, so the way that requests are split hides no likeness."""
    likeness = Likeness()
    for scheme in candidates:
        try:
            compare_on_stream(callee, Model(scheme), seed, _SCREENING_CASES)
            likeness.same.append(scheme)
        except Mismatch as mismatch:
            likeness.differences[scheme] = str(mismatch)
            if isinstance(mismatch, OtherRejection):
                likeness.same_but_for_rejection.append(scheme)
    return likeness


def may_reject_otherwise(plugin: Plugin, standard: Scheme) -> bool:
    """Whether a manifest says that the code does not reject as the built-in scheme does."""
    scheme = plugin.scheme
    other_kind = scheme.entry.rejection not in ("unknown", standard.entry.rejection)
    only_cpa = scheme.entry.security == "cpa" and standard.entry.security != "cpa"
    return bool(plugin.other_rejection_declared_in or scheme.model or other_kind or only_cpa)
