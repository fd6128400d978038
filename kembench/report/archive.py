"""Stored runs as evidence: the verdicts on each binary, and who was raced against whom."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.host.progress import say
from kembench.host.targets import NATIVE
from kembench.papers.racing import Timer, added_flags
from kembench.records import Entry, Run, load_run, outline
from kembench.report.standing import PresentBasis, Standing

MachineKey = tuple[str, str]  # the CPU, and the counter's unit


@dataclass(frozen=True, eq=False)
class RaceGroup:
    """The entries of one race that share a compiler and flags. Only these are ever divided."""

    run: Run
    flags: tuple[str, ...]
    places: dict[str, int]  # in the run, of each plug-in

    def entry(self, timer: Timer | None) -> Entry | None:
        """The entry that has a figure for this timer."""
        if timer is None or timer.plugin not in self.places:
            return None
        entry = self.run.entries[self.places[timer.plugin]]
        return (
            entry
            if entry.bench and (not timer.kernel or timer.what in entry.bench.kernels)
            else None
        )

    def count(self, timers: Iterable[Timer | None]) -> int:
        return sum(self.entry(timer) is not None for timer in timers)


def machine_of(run: Run) -> MachineKey:
    return run.machine.processor, run.race.counter.unit if run.race else ""


def _race_groups(run: Run) -> list[RaceGroup]:
    """A prebuilt library joins the groups that have the default flags."""
    builds: dict[str, dict[str, int]] = {}
    prebuilt: dict[str, int] = {}
    for place, entry in enumerate(run.entries):
        if entry.bench:
            same_build = builds.setdefault(entry.compiler.label, {}) if entry.compiler else prebuilt
            same_build.setdefault(entry.id, place)
    race_groups = []
    for label, places in (builds or {"": {}}).items():
        try:
            flags = added_flags(shlex.join(shlex.split(label)[1:]))
        except ValueError:
            flags = (label,)
        race_groups.append(RaceGroup(run, flags, places if flags else prebuilt | places))
    return race_groups


def read_outlines(
    files: Iterable[Path], mentioning: Collection[str] = ()
) -> list[tuple[Run, Path]]:
    """A file that cannot be read is named and skipped."""
    runs = []
    for file in files:
        try:
            if run := outline(file, mentioning):
                runs.append((run, file))
        except InputError as error:
            say(f"Skipping {error}")
    return runs


class Archive:
    """Runs are held without their samples, which are read again for the few that need them."""

    def __init__(
        self,
        runs: Iterable[tuple[Run, Path]],
        present: PresentBasis | None = None,
        checks: Iterable[Run] = (),
    ) -> None:
        """With `present`, its tables are about today's answers, waivers and code.

        `checks` are further runs, which give their verdicts and no times.
        """
        stored = sorted(runs, key=lambda pair: pair[0].created.timestamp(), reverse=True)
        self.files = {run.id: path for run, path in reversed(stored)}
        self.runs = [run for run, path in stored if self.files[run.id] == path]  # newest first
        self._whole: dict[str, Run] = {}
        by_id = {run.id: run for run in (*self.runs, *checks)}
        judges = sorted(by_id.values(), key=lambda run: run.created.timestamp(), reverse=True)
        self._standing = Standing(judges, present)
        # Counts from an emulator and times on the JVM fill only the tables that ask for them.
        self.race_groups_on: dict[str, dict[MachineKey, list[RaceGroup]]] = defaultdict(dict)
        self.race_groups = self.race_groups_on[NATIVE.name]
        self.native_runs = [run for run in self.runs if run.native]
        for run in (run for run in self.runs if run.race):
            race_groups = self.race_groups_on[run.target]
            race_groups.setdefault(machine_of(run), []).extend(_race_groups(self.with_checks(run)))

    @classmethod
    def load(
        cls,
        files: Iterable[Path],
        mentioning: Collection[str] = (),
        present: PresentBasis | None = None,
    ) -> "Archive":
        return cls(read_outlines(files, mentioning), present)

    def with_checks(self, run: Run) -> Run:
        """The run, with the verdicts that stand for its binaries."""
        return self._standing.of_run(run)

    def with_samples(self, run: Run) -> Run:
        if run.id not in self._whole:
            self._whole[run.id] = load_run(self.files[run.id])
        return self._whole[run.id]

    def entries(self) -> Iterable[Entry]:
        return (entry for run in self.native_runs for entry in run.entries)

    def fullest(
        self,
        machine: MachineKey,
        timers: Sequence[Timer],
        flags: tuple[str, ...],
        *,
        strict: bool,
        target: str = NATIVE.name,
    ) -> RaceGroup | None:
        """The group with most of these timers; of those, one with these flags, and the newest."""
        on_machine = self.race_groups_on[target][machine]
        race_groups = (
            race_group for race_group in on_machine if race_group.flags == flags or not strict
        )
        best = max(race_groups, key=lambda h: (h.count(timers), h.flags == flags), default=None)
        return best if best and best.count(timers) else None
