"""The analyses of every combination of some parameters' values, and their Pareto front."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kembench.analyze.family import Family, place_of
from kembench.analyze.figures import ESTIMATES, Analysis
from kembench.analyze.limits import Limit, figures_of
from kembench.analyze.stage import analyze
from kembench.analyze.workers import Workers
from kembench.catalog import Scheme
from kembench.errors import InputError
from kembench.host import progress

MOST_SETS = 10_000
_FEW_SETS = 6  # take less time than starting the workers

Grid = Mapping[str, Sequence[int | str]]
Changes = dict[str, int | str]


@dataclass(frozen=True)
class Refusal:
    """A combination that the family's analysis does not cover."""

    scheme: str
    changes: Changes
    cause: str


@dataclass(frozen=True)
class Sweep:
    analyses: list[Analysis]  # those within the limits, in the order of the grid
    on_front: list[bool]
    outside: list[Analysis]
    refusals: list[Refusal]
    limits: Sequence[Limit]


def _combinations(grid: Grid) -> Iterator[Changes]:
    for values in itertools.product(*(dict.fromkeys(values) for values in grid.values())):
        yield dict(zip(grid, values, strict=True))


def _analyze_or_refuse(scheme: Scheme, changes: Changes, *, full: bool) -> Analysis | Refusal:
    try:
        return analyze(scheme, changes, full=full)
    except InputError as error:
        return Refusal(scheme.name, changes, str(error))


def _analyze_all(
    sets: Sequence[tuple[Scheme, Changes]], *, full: bool
) -> Iterator[Analysis | Refusal]:
    task = partial(_analyze_or_refuse, full=full)
    if len(sets) <= _FEW_SETS:
        yield from itertools.starmap(task, sets)
        return
    with Workers() as workers:
        yield from workers.map(task, sets)


def pareto_front(costs: Sequence[Sequence[float]]) -> list[bool]:
    """For each point, whether no other is as low in every cost and lower in one."""
    points = np.array(costs)
    beaten = (((points <= p).all(axis=1) & (points < p).any(axis=1)).any() for p in points)
    return [not each for each in beaten]


def _costs(analysis: Analysis) -> list[float]:
    """As the table shows them, so that no row wins by a difference that it does not show."""
    figures = figures_of(analysis)
    size, failure, security = figures["size"], figures["failure"], figures["security"]
    return [size or 0, round(failure or 0, 1), -(security or 0)]


def sweep(
    schemes: Sequence[Scheme],
    grid: Grid,
    limits: Sequence[Limit],
    *,
    full: bool = False,
    quiet: bool = False,
) -> Sweep:
    for limit in limits:
        if limit.figure in ESTIMATES and not full:
            raise InputError(f"the limit {limit} needs --security full")
    for name, values in grid.items():
        if len(values) == 0:
            raise InputError(f"the sweep has no value for {name}")
    count = len(schemes) * math.prod(len(values) for values in grid.values())
    if count > MOST_SETS:
        raise InputError(f"this sweep has {count:,} sets, and the most is {MOST_SETS:,}")
    # NumPy's integers become Python's, as a manifest has them.
    grid = {name: [np.asarray(value).item() for value in values] for name, values in grid.items()}
    # A wrong name or type is the user's slip, and not a corner of the grid to pass over.
    for scheme, (name, values) in itertools.product(schemes, grid.items()):
        for value in {type(value): value for value in values}.values():
            if place_of(scheme).is_file():
                Family.of(scheme).checked(scheme.parameters, {name: value})

    sets = list(itertools.product(schemes, _combinations(grid)))
    within, outside, refusals = [], [], []
    with progress.phase(f"Analysing {len(sets):,} sets", len(sets), quiet=quiet) as advance:
        for outcome in _analyze_all(sets, full=full):
            if isinstance(outcome, Refusal):
                refusals.append(outcome)
            elif all(limit.admits(outcome) for limit in limits):
                within.append(outcome)
            else:
                outside.append(outcome)
            advance()
    if len(refusals) == len(sets):
        raise InputError(refusals[0].cause)
    front = pareto_front([_costs(analysis) for analysis in within])
    return Sweep(within, front, outside, refusals, limits)
