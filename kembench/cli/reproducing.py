"""The command `reproduce`."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog import Catalog, Plugin
from kembench.catalog.relinking import restore_twins
from kembench.cli.common import prepare, print_json
from kembench.cli.measuring import job_for
from kembench.cli.parser import Options
from kembench.cli.reporting import place_of
from kembench.errors import InputError
from kembench.host.paths import Output, shown
from kembench.host.progress import say
from kembench.host.targets import TARGETS
from kembench.host.workspace import Workspace
from kembench.records import STAGES, Run, load_run, save_run
from kembench.report import fairness
from kembench.report.formats.terminal import Terminal
from kembench.report.tables.table import ABSENT, Cell, Table
from kembench.workflows import reproduction
from kembench.workflows.pipeline import Pipeline

# A run may be someone else's file, so only these reach a command without being asked for.
_COMPILER = re.compile(r"([\w.]+-)*(gcc|clang|cc|javac)(-[\d.]+)?")
_FLAG = re.compile(
    r"-(O\w*|g\w*|D\w+(=\w+)?|m[\w.-]+(=[\w.-]+)?|f(?!plugin|pass|dump|profile)[\w-]+(=\w+)?)"
)
_WORDS = {True: "same", False: "differs", None: ABSENT}


def _builds(run: Run, path: Path, options: Options) -> Options:
    labels = dict.fromkeys(entry.compiler.label for entry in run.entries if entry.compiler)
    try:
        builds = [shlex.split(label) or [""] for label in labels]
    except ValueError as error:
        raise InputError(f"{shown(path)}: a damaged run: compiler.label: {error}") from None
    for compiler, *flags in builds:
        if not options.cc and not _COMPILER.fullmatch(compiler):
            raise InputError(
                f"{shown(path)}: built by '{compiler}'; if you trust it, give it as --cc"
            )
        if not options.cflags and not all(map(_FLAG.fullmatch, flags)):
            cause = f"built with {shlex.join(flags)}; if you trust that, give it as --cflags"
            raise InputError(f"{shown(path)}: {cause}")
    return replace(
        options,
        cc=options.cc or list(dict.fromkeys(build[0] for build in builds)),
        cflags=options.cflags or list(dict.fromkeys(shlex.join(build[1:]) for build in builds)),
    )


def _plugins(run: Run, path: Path, catalog: Catalog) -> list[Plugin]:
    first = next((entry.compiler.label for entry in run.entries if entry.compiler), None)
    ids = [e.id for e in run.entries if e.compiler is None or e.compiler.label == first]
    if unknown := [id for id in ids if id not in catalog.plugins]:
        raise InputError(f"{shown(path)}: there is no plug-in {unknown[0]}; bring it with --from")
    plugins = [catalog.plugins[id] for id in ids]
    if run.race and not plugins[0].available:
        raise InputError(f"the baseline {ids[0]} is unavailable: {plugins[0].why_unavailable}")
    for plugin in (plugin for plugin in plugins if not plugin.available):
        say(f"Leaving out {plugin.id}: {plugin.why_unavailable}")
    return [plugin for plugin in plugins if plugin.available]


def _dudect_samples(run: Run) -> dict[str, int]:
    found = ((e.id, v.data.get("samples")) for e in run.entries for v in e.verdicts.get("ct", []))
    return {id: samples for id, samples in found if isinstance(samples, int)}


def _repeat(run: Run, path: Path, options: Options, output: Output) -> Run:
    if run.target not in TARGETS:
        raise InputError(f"{shown(path)}: this kembench has no target '{run.target}'")
    options = replace(options, target=TARGETS[run.target], only=run.request.only)
    catalog = Catalog.load(options.sources, options.target)
    restore_twins(catalog, [entry.id for entry in run.entries])
    options, plugins = _builds(run, path, options), _plugins(run, path, catalog)
    prepare(options, output)
    stages = [stage for stage in STAGES if any(stage in entry.verdicts for entry in run.entries)]
    samples = _dudect_samples(run)
    with Workspace(run.seed, options.deadline) as workspace, workspace.exclusive():
        job = replace(
            job_for(options, catalog, plugins, workspace),
            stages=[*stages, *["bench"] * bool(run.race)],
            samples=max(samples.values(), default=options.samples),
            dudect=[plugin for plugin in plugins if plugin.id in samples],
            processes=run.race.schedule.processes if run.race else None,
            kernels=bool(run.race and run.race.kernel_schedule),
            insisted={
                entry.id for entry in run.entries if stages and set(stages) <= entry.verdicts.keys()
            },
        )
        return Pipeline(workspace, job).run()


def _table(
    before: Run, after: Run, rows: Sequence[tuple[str, list[reproduction.Agreement]]]
) -> Table:
    table = Table(f"Run {before.id}, repeated", ["plug-in", *reproduction.ASPECTS], range(0))
    for label, agreements in rows:
        cells = []
        for each in agreements:
            if each.aspect == "ratio" and each.agrees is not None:
                cells.append(Cell(f"{'agrees' if each.agrees else 'differs'}: {each.detail}"))
            else:
                cells.append(Cell(_WORDS[each.agrees], marks=table.marks(each.detail)))
        table.add([label, *cells])
    for when, run in (("Then", before), ("Now", after)):
        table.notes.append(
            f"{when}: {'. '.join([*fairness.conditions(run)[:2], fairness.origin(run)])}"
        )
    return table


def run(options: Options) -> int:
    output = Output.under(options.out)
    if len(options.words) != 1:
        raise InputError("reproduce takes one stored run")
    path = place_of(options.words[0], output.results) or Path(options.words[0])
    before = load_run(path)
    if before.regression or before.request.vectors:
        command = shlex.join(["kembench", *before.command, "--seed", str(before.seed)])
        raise InputError(f"{shown(path)}: it needs files that a run does not hold; run {command}")
    after = _repeat(before, path, options, output)
    stored = save_run(after, output.results)
    rows = [(entry.label, found) for entry, found in reproduction.compare(before, after)]
    if options.json:
        ids = (entry.id for entry in before.entries)
        print_json(
            [
                {
                    "id": id,
                    "label": label,
                    "run": str(stored),
                    **{a.aspect: a.agrees for a in found},
                }
                for id, (label, found) in zip(ids, rows, strict=True)
            ]
        )
    else:
        Terminal().table(_table(before, after, rows))
    if any(
        a.agrees is False and a.aspect in reproduction.BINDING for _, found in rows for a in found
    ):
        return 1
    return 2 if any(all(a.agrees is None for a in found) for _, found in rows) else 0
