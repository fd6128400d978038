"""Cutting a large command into parts, each of which makes one run."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kembench.catalog import Catalog, Plugin
from kembench.papers.racing import RaceRequest
from kembench.records import STAGES

PART_SIZE = 24  # plug-ins: what an interruption can cost is a few minutes


@dataclass(frozen=True)
class Part:
    """Plain data, since another machine may carry it out."""

    name: str
    stages: Sequence[str]
    plugins: Sequence[str]
    cflags: Sequence[str] = ()
    kernels: bool = False
    brief: bool = False  # without dudect, and with a shorter race


def table_parts(races: Sequence[RaceRequest], stages: Sequence[str]) -> list[Part]:
    return [Part(race.name, stages, race.plugins, race.cflags, race.kernels) for race in races]


def _evenly(plugins: Sequence[Plugin], most: int) -> Iterator[list[str]]:
    count = math.ceil(len(plugins) / most)
    for i in range(count):
        share = plugins[i * len(plugins) // count : (i + 1) * len(plugins) // count]
        yield [plugin.id for plugin in share]


def in_shares(verb: str, stages: Sequence[str], plugins: Sequence[Plugin], most: int) -> list[Part]:
    """For work in which no plug-in's result depends on which others are selected."""
    return [Part(f"{verb} {ids[0]} to {ids[-1]}", stages, ids) for ids in _evenly(plugins, most)]


def _by_family(verb: str, stages: Sequence[str], plugins: Sequence[Plugin]) -> Iterator[Part]:
    for family, members in itertools.groupby(plugins, lambda plugin: plugin.scheme.family):
        for part in in_shares(verb, stages, list(members), PART_SIZE):
            yield replace(part, name=f"{part.name} ({family})")


def every_part(
    catalog: Catalog, plugins: Sequence[Plugin], races: Sequence[RaceRequest]
) -> list[Part]:
    """Each binary is checked once. The headline race is last, as a report opens with the newest."""
    headline = [plugin.id for plugin in catalog.sets["headline"] if plugin in plugins]
    rest = [plugin for plugin in plugins if plugin.id not in headline]
    usual = [race for race in races if not race.cflags]
    flagged = [race for race in races if race.cflags]
    raced = {id for race in usual for id in race.plugins}
    timed = [
        *_by_family("race", ["bench"], [plugin for plugin in rest if plugin.id not in raced]),
        *table_parts(usual, ["bench"]),
    ]
    parts = [
        *_by_family("check", STAGES, rest),
        # The headline's baseline joins each race, as the measure that they all share.
        *(
            replace(part, plugins=[*dict.fromkeys([*part.plugins, *headline[:1]])])
            for part in timed
        ),
        *table_parts(flagged, [*STAGES, "bench"]),
    ]
    parts = [replace(part, brief=True) for part in parts]
    if headline:
        parts.append(Part("headline", [*STAGES, "bench"], headline, kernels=True))
    return parts
