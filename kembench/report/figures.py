"""One figure of a table or a claim: a time, a size, or a result of `analyze`."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import cast

from kembench.analyze import Analysis, Failure, Security, analyze, family_figure
from kembench.analyze.figures import Attack, Problem
from kembench.errors import InputError
from kembench.papers.definition import COSTS, Compare, Quantity, Statistic
from kembench.papers.racing import Timer
from kembench.papers.subjects import Subjects
from kembench.records import Entry, Run, statistics
from kembench.records.measurements import OPERATIONS, Ratio, Timing
from kembench.report.archive import Archive, RaceGroup

_PROBLEMS: tuple[Problem, ...] = ("NTRU", "LWE", "LWR")
_ATTACKS: tuple[Attack, ...] = ("primal", "dual")


@dataclass(frozen=True)
class FigureValue:
    """A value, and the range that holds the truth as far as we know."""

    value: float
    low: float
    high: float
    failure: Failure | None = None

    @classmethod
    def exactly(cls, value: float) -> "FigureValue":
        return cls(value, value, value)

    def compared(self, how: Compare) -> "FigureValue":
        """This ratio of subject to baseline, in the paper's terms."""

        def convert(ratio: float) -> float:
            speedup = 1 / ratio if ratio else math.inf
            saving = 100 * (1 - ratio)
            return {"ratio": ratio, "speedup": speedup, "saving": saving, "excess": -saving}[how]

        ends = convert(self.low), convert(self.high)
        return FigureValue(convert(self.value), min(ends), max(ends))


def _significant(value: float, digits: int) -> str:
    """Never with an exponent."""
    return format(Decimal(f"{value:#.{digits}g}"), "f")


def number_text(value: float, quantity: Quantity) -> str:
    if quantity.compare in ("saving", "excess"):
        return f"{value:z.1f}%"
    if quantity.compare:
        if value >= 100:
            return f"{value:,.0f}"
        return f"{value:.2f}" if value >= 0.1 else _significant(value, 2)
    if quantity.figure == "hashing":
        return f"{value:.0f}%"
    if quantity.figure == "failure":
        return "never" if value == -math.inf else f"{value:.1f}"
    if quantity.unit == "kilocycles" and value >= 1:
        return f"{value:,.1f}"
    if value == int(value) or abs(value) >= 100:
        return f"{value:,.0f}"
    return _significant(value, 3)


def _timings(entry: Entry, timer: Timer) -> list[Timing]:
    assert entry.bench is not None
    if timer.kernel:
        return [entry.bench.kernels[timer.what]]
    names = OPERATIONS if timer.what == "round_trip" else (timer.what,)
    return [entry.bench.operations[name] for name in names]


def time_of(entry: Entry, timer: Timer, statistic: Statistic) -> float:
    return float(sum(getattr(timing, statistic) for timing in _timings(entry, timer)))


class Figures:
    def __init__(self, archive: Archive, subjects: Subjects) -> None:
        self.archive, self.subjects = archive, subjects
        self._analysis = functools.cache(self._analyse)

    def ratio(
        self, race_group: RaceGroup, subject: Timer, baseline: Timer, statistic: Statistic
    ) -> FigureValue:
        run = self.archive.with_samples(race_group.run)
        paired = statistics.paired_ratio if statistic == "median" else statistics.ratio_of_means
        try:
            ours, theirs = (
                [
                    statistics.times(t.samples)
                    for t in _timings(run.entries[race_group.places[x.plugin]], x)
                ]
                for x in (subject, baseline)
            )
            ratio = paired(ours, theirs, drift=statistics.drift_in(run.race))
        except (ValueError, IndexError):
            file = self.archive.files[run.id]
            raise InputError(f"{file}: a damaged run: its samples do not pair up") from None
        return FigureValue(ratio.value, ratio.low, ratio.high)

    def rebased(self, race_group: RaceGroup, places: Sequence[int]) -> Run:
        """The group's run with only these entries, and round-trip ratios to the first of them."""
        entries = [race_group.run.entries[place].model_copy(deep=True) for place in places]
        baseline = Timer(entries[0].id, "round_trip", kernel=False)
        for entry in entries:
            assert entry.bench is not None
            found = self.ratio(race_group, replace(baseline, plugin=entry.id), baseline, "median")
            entry.bench.ratio = Ratio(value=found.value, low=found.low, high=found.high)
        return race_group.run.model_copy(update={"entries": entries})

    def of_scheme(self, quantity: Quantity, scheme: str, name: str | None) -> FigureValue | None:
        """Any figure but a time. None if it is not known."""
        if quantity.figure == "failure":
            return self._failure(quantity, scheme)
        value = self._number(quantity, scheme, name)
        return None if value is None else FigureValue.exactly(value)

    def between(
        self, quantity: Quantity, scheme: str, baseline: str, names: tuple[str | None, str | None]
    ) -> FigureValue | None:
        ours, theirs = (
            self._number(quantity, *pair) for pair in zip((scheme, baseline), names, strict=True)
        )
        if ours is None or not theirs or quantity.compare is None:
            return None
        return FigureValue.exactly(ours / theirs).compared(quantity.compare)

    def parameter(self, scheme: str, name: str) -> int | str | None:
        """As the manifest states it, or else as the family derives it from those stated."""
        stated = self.subjects.schemes[scheme].parameters.get(name.lower())
        declared = self.subjects.catalog.schemes.get(scheme)
        if stated is not None or declared is None:
            return stated
        derived = family_figure(declared, name.lower())
        return None if derived is None else round(derived)

    def _analyse(self, scheme: str) -> Analysis | None:
        known = self.subjects.catalog.schemes.get(scheme)
        return analyze(known) if known else None

    def _number(self, quantity: Quantity, scheme: str, name: str | None) -> float | None:
        if (known := self.subjects.schemes.get(scheme)) is None:
            return None
        if quantity.figure == "family":
            declared = self.subjects.catalog.schemes.get(scheme)
            return family_figure(declared, name) if declared and name else None
        if quantity.figure in COSTS:
            cost = self._cost(quantity, scheme)
            return cast("int", getattr(cost, str(quantity.figure))) if cost else None
        if quantity.figure == "bandwidth":
            return sum(known.sizes[part] or 0 for part in ("pk", "ct"))
        return known.sizes.get(str(quantity.figure))

    def _cost(self, quantity: Quantity, scheme: str) -> Security | None:
        if (analysis := self._analysis(scheme)) is None:
            return None
        costs = (
            analysis.cost(problem, attack, quantity.method)
            for problem in _PROBLEMS
            for attack in _ATTACKS
            if quantity.problem in (None, problem.lower()) and quantity.attack in (None, attack)
        )
        found = [cost for cost in costs if cost]
        if any(cost.overstretched for cost in found):
            return None  # they are only upper bounds
        return min(found, key=lambda cost: (cost.classical, cost.block_size), default=None)

    def _failure(self, quantity: Quantity, scheme: str) -> FigureValue | None:
        analysis = self._analysis(scheme)
        failure = analysis and analysis.failure(quantity.method, quantity.case or "")
        if not failure:
            return None
        log2 = -math.inf if failure.log2 is None else failure.log2
        slack = math.inf if failure.slack is None else failure.slack
        # By the paper's method, the figure itself is what is claimed.
        is_range = failure.kind == "bound" and quantity.method == "careful"
        return FigureValue(log2, log2 - slack if is_range else log2, log2, failure)
