"""Work in several runs: `all`, and the races of tables. It resumes where it was interrupted."""

import contextlib
import itertools
import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.catalog import Catalog, Plugin
from kembench.errors import InputError
from kembench.host.files import MIB, parse_json, read_text, write_atomically
from kembench.host.progress import say
from kembench.host.workspace import Workspace
from kembench.papers.racing import RaceRequest
from kembench.records import STAGES, Run, outline, save_run
from kembench.workflows import pipeline
from kembench.workflows.order import Order

PART_SIZE = 24  # plug-ins: what an interruption can cost is a few minutes


@dataclass(frozen=True)
class Part:
    name: str
    stages: Sequence[str]
    plugins: Sequence[Plugin]
    cflags: Sequence[str] = ()
    kernels: bool = False
    headline: bool = False


def table_parts(
    catalog: Catalog, races: Sequence[RaceRequest], stages: Sequence[str]
) -> list[Part]:
    return [
        Part(
            race.name,
            stages,
            [catalog.plugins[id] for id in race.plugins],
            race.cflags,
            race.kernels,
        )
        for race in races
    ]


def _by_family(verb: str, stages: Sequence[str], plugins: Sequence[Plugin]) -> Iterator[Part]:
    for family, grouped in itertools.groupby(plugins, lambda plugin: plugin.scheme.family):
        members = list(grouped)
        count = math.ceil(len(members) / PART_SIZE)
        for i in range(count):
            chunk = members[i * len(members) // count : (i + 1) * len(members) // count]
            yield Part(f"{verb} {chunk[0].id} to {chunk[-1].id} ({family})", stages, chunk)


def every_part(
    catalog: Catalog, plugins: Sequence[Plugin], races: Sequence[RaceRequest]
) -> list[Part]:
    """Each binary is checked once. The headline race is last, as a report opens with the newest."""
    headline = [plugin for plugin in catalog.sets["headline"] if plugin in plugins]
    rest = [plugin for plugin in plugins if plugin not in headline]
    usual, other = (
        [race for race in races if bool(race.cflags) == flagged] for flagged in (False, True)
    )
    raced = {id for race in usual for id in race.plugins}
    timed = [
        *_by_family("race", ["bench"], [plugin for plugin in rest if plugin.id not in raced]),
        *table_parts(catalog, usual, ["bench"]),
    ]
    parts = [
        *_by_family("check", STAGES, rest),
        # The headline's baseline joins each race, as the measure that they all share.
        *(
            replace(part, plugins=[*dict.fromkeys([*part.plugins, *headline[:1]])])
            for part in timed
        ),
        *table_parts(catalog, other, [*STAGES, "bench"]),
    ]
    if headline:
        parts.append(Part("headline", [*STAGES, "bench"], headline, kernels=True, headline=True))
    return parts


class Journal:
    """The parts that an unfinished command has stored, and its seed."""

    def __init__(self, results: Path, key: str, seed: int) -> None:
        self._results, self._file = results, results / "unfinished" / f"{key}.json"
        self.seed, self._done = seed, dict[str, str]()
        with contextlib.suppress(InputError, KeyError, TypeError, ValueError):
            stored = parse_json(read_text(self._file, MIB), self._file)
            self.seed, self._done = int(stored["seed"]), dict(stored["done"])

    def earlier(self, part: Part) -> tuple[Run, Path] | None:
        with contextlib.suppress(InputError, KeyError, TypeError):
            path = self._results / self._done[part.name]
            if run := outline(path):
                return run, path
        return None

    def record(self, part: Part, path: Path) -> None:
        self._done[part.name] = path.name
        write_atomically(self._file, json.dumps({"seed": self.seed, "done": self._done}))

    def close(self) -> None:
        self._file.unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            self._file.parent.rmdir()


def carry_out(
    parts: Sequence[Part],
    job_of: Callable[[Part], pipeline.Job],
    workspace: Workspace,
    journal: Journal,
    order: Order,
) -> list[tuple[Run, Path]]:
    stored = []
    for number, part in enumerate(parts, 1):
        say(f"Part {number} of {len(parts)}: {part.name}")
        built = pipeline.build(workspace, job_of(part))
        earlier = journal.earlier(part)
        if earlier and built.has_code_of(earlier[0]):
            say(f"Already done, in run {earlier[0].id}")
            stored.append(earlier)
            continue
        run = pipeline.run(built, order.command_line)
        stored.append((run, save_run(run, order.output.results)))
        journal.record(part, stored[-1][1])
    journal.close()
    return stored
