"""What must be raced together to fill the tables and to test the claims."""

import platform
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kembench.build.toolchain import BASE_FLAGS
from kembench.catalog import Catalog
from kembench.papers.definition import Case, Column, Conditions, Definition, Row
from kembench.papers.library import NamedDefinition, load_definitions
from kembench.papers.subjects import Subjects, scheme_of


@dataclass(frozen=True)
class RaceRequest:
    name: str
    plugins: tuple[str, ...]  # ids; the first is the baseline
    cflags: tuple[str, ...]  # one set of flags, a word each, to follow the defaults
    kernels: bool


@dataclass(frozen=True)
class Timer:
    """One thing that is timed: an operation, the round trip or a kernel of a plug-in."""

    plugin: str
    what: str
    kernel: bool


def added_flags(cflags: str) -> tuple[str, ...]:
    """Without the defaults, so that "-O3" asks for the very binaries that were checked."""
    return tuple(flag for flag in shlex.split(cflags) if flag not in BASE_FLAGS)


def flag_text(added: Sequence[str]) -> str:
    """For a reader: with the default level of optimisation, unless they replace it."""
    default = [] if any(flag.startswith("-O") for flag in added) else ["-O3"]
    return " ".join([*default, *added])


def cell_timer(
    definition: Definition, row: Row, column: Column, subjects: Subjects, over: str | None = None
) -> Timer | None:
    implementation = over or definition.implementation_in(row, column)
    if not (column.raced and row.subject and implementation):
        return None
    scheme = scheme_of(row.subject)
    plugin = subjects.plugin(scheme, implementation)
    if plugin is None or subjects.other_variant(scheme, row.sizes.items()):
        return None
    if not column.timed:  # it is counted whenever the plug-in is raced
        return Timer(plugin, "round_trip", kernel=False)
    if column.name is None:
        return Timer(plugin, str(column.figure), kernel=False)
    name = column.name_in(row)
    return Timer(plugin, name, kernel=True) if name else None


def table_timers(definition: Definition, subjects: Subjects) -> list[Timer]:
    """The first baseline comes first."""
    baselines = [row for row in map(definition.baseline_of, definition.rows) if row]
    timers = (
        cell_timer(definition, row, column, subjects, over)
        for row in (*baselines[:1], *definition.rows)
        for column in definition.columns
        for over in (column.over, None)
    )
    return list(dict.fromkeys(filter(None, timers)))


def case_timer(case: Case, plugin: str, *, baseline: bool) -> Timer:
    kernel = case.baseline_name if baseline and case.baseline_name else case.name
    return Timer(plugin, kernel or str(case.figure), kernel=bool(kernel))


def case_timers(case: Case, conditions: Conditions, subjects: Subjects) -> list[Timer]:
    """Every plug-in that can play a side, baselines first. There are none if a side has no code."""
    assert case.subject
    assert case.baseline
    baselines = subjects.candidates(case.baseline, conditions.baseline)
    if not baselines and case.stand_in:
        baselines = subjects.candidates(case.stand_in, None)
    contenders = subjects.candidates(case.subject, conditions.code)
    if not (baselines and contenders):
        return []
    return [
        *(case_timer(case, plugin, baseline=True) for plugin in baselines),
        *(case_timer(case, plugin, baseline=False) for plugin in contenders),
    ]


def _flags_here(cflags: str) -> tuple[str, ...]:
    """Only x86 compilers know the flags that turn AVX off."""
    x86 = platform.machine() == "x86_64"
    return tuple(flag for flag in added_flags(cflags) if x86 or not flag.startswith("-mno-avx"))


def _needs(
    file: NamedDefinition, subjects: Subjects
) -> Iterator[tuple[tuple[str, ...], list[Timer]]]:
    definition = file.definition
    for cflags in definition.cflags:
        yield added_flags(cflags), table_timers(definition, subjects)
    for claim in definition.claims:
        conditions = definition.conditions_of(claim)
        for case in claim.all_cases:
            if case.timed:
                yield _flags_here(conditions.cflags), case_timers(case, conditions, subjects)


def _covers(race: RaceRequest, need: RaceRequest) -> bool:
    return race.cflags == need.cflags and set(race.plugins) >= set(need.plugins)


def _merged(needs: Iterable[RaceRequest]) -> list[RaceRequest]:
    """A need joins a race that has all its plug-ins, or else its file's race with those flags."""
    merged: list[RaceRequest] = []
    for need in sorted(needs, key=lambda need: -len(need.plugins)):
        hosts = [race for race in merged if _covers(race, need)]
        hosts += [race for race in merged if race.name == need.name]
        if not hosts:
            merged.append(need)
            continue
        host = max(hosts, key=lambda race: (_covers(race, need), race.kernels >= need.kernels))
        plugins = tuple(dict.fromkeys((*host.plugins, *need.plugins)))
        kernels = host.kernels or need.kernels
        merged[merged.index(host)] = replace(host, plugins=plugins, kernels=kernels)
    return merged


def races(catalog: Catalog, names: Sequence[str] = ()) -> list[RaceRequest]:
    """The races for the tables and claims that `--table` would take `names` for, or for all.

    Plug-ins that the catalog lacks, or that this CPU cannot run, are left out.
    """
    subjects = Subjects(catalog)
    available = {id for id, plugin in catalog.plugins.items() if plugin.available}
    needs = []
    for file in load_definitions(names, subjects):
        if file.definition.target != catalog.target.name:
            continue
        for cflags, timers in _needs(file, subjects):
            runnable = [timer for timer in timers if timer.plugin in available]
            if plugins := tuple(dict.fromkeys(timer.plugin for timer in runnable)):
                name = " ".join((file.name, *cflags))
                needs.append(RaceRequest(name, plugins, cflags, any(t.kernel for t in runnable)))
    return sorted(_merged(needs), key=lambda race: (race.cflags, race.name))
