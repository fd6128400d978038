"""Making a stored run's job again."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

from kembench.build import Toolchain
from kembench.catalog import Catalog, Plugin
from kembench.catalog.relinking import restore_twins
from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import TARGETS
from kembench.records import STAGES, Run
from kembench.records.evidence import DudectEvidence
from kembench.records.request import Request
from kembench.workflows import pipeline
from kembench.workflows.measuring import job_for
from kembench.workflows.order import Order

# A run may be someone else's file, so only these reach a command without being asked for.
_COMPILER = re.compile(r"([\w.]+-)*(gcc|clang|cc|javac)(-[\d.]+)?")
_FLAG = re.compile(
    r"-(O\w*|g\w*|D\w+(=\w+)?|m[\w.-]+(=[\w.-]+)?|f(?!plugin|pass|dump|profile)[\w-]+(=\w+)?)"
)


def repeat(run: Run, path: Path, order: Order) -> Run:
    """`order` brings outside plug-ins, and may name other compilers and flags."""
    if run.regression or run.request.vectors:
        command = shlex.join(["kembench", *run.command, "--seed", str(run.seed)])
        raise InputError(f"{shown(path)}: it needs files that a run does not hold; run {command}")
    if run.target not in TARGETS:
        raise InputError(f"{shown(path)}: this kembench has no target '{run.target}'")
    order = replace(
        _with_builds(run, path, order),
        selection=replace(order.selection, target=TARGETS[run.target]),
        request=_request(run, order.request),
        given_seed=run.seed,
    )
    catalog = order.selection.catalog
    restore_twins(catalog, [entry.id for entry in run.entries])
    plugins = _plugins(run, path, catalog)
    order.prepare()

    checks = [stage for stage in STAGES if any(stage in entry.verdicts for entry in run.entries)]
    fully_checked = {e.id for e in run.entries if checks and set(checks) <= e.verdicts.keys()}
    with order.workspace() as workspace:
        job = job_for(order, [*checks, "bench"] if run.race else checks, plugins, workspace)
        if run.request.best:
            job = replace(job, chosen=_winners(run, job))
        built = pipeline.build(workspace, replace(job, insisted=fully_checked))
        return pipeline.run(built, order.command_line)


def _winners(run: Run, job: pipeline.Job) -> dict[Plugin, Toolchain]:
    """The builds that `bench --best` chose. Other compilers or flags give way to the first."""
    by_label = {toolchain.label: toolchain for toolchain in job.toolchains}
    labels = {entry.id: entry.compiler.label for entry in run.entries if entry.compiler}
    return {p: by_label.get(labels.get(p.id, ""), job.toolchains[0]) for p in job.plugins}


def _request(run: Run, given: Request) -> Request:
    """What the run did, which may be less than it was asked for. Nothing is recorded or written."""
    found = [v.evidence for entry in run.entries for v in entry.verdicts.get("ct", [])]
    samples = [each.samples for each in found if isinstance(each, DudectEvidence)]
    return Request(
        sources=given.sources,
        folder=given.folder,
        symmetric=given.symmetric,
        only=run.request.only,
        sanitize=run.request.sanitize,
        dudect=not any("ct" in entry.partial for entry in run.entries),
        samples=max(samples, default=given.samples),
        processes=run.race.schedule.processes if run.race else None,
        kernels=bool(run.race and run.race.kernel_schedule),
        best=run.request.best,
    )


def _with_builds(run: Run, path: Path, order: Order) -> Order:
    labels = dict.fromkeys(entry.compiler.label for entry in run.entries if entry.compiler)
    try:
        builds = [shlex.split(label) or [""] for label in labels]
    except ValueError as error:
        raise InputError(f"{shown(path)}: a damaged run: compiler.label: {error}") from None
    for compiler, *flags in builds:
        if not order.compilers and not _COMPILER.fullmatch(compiler):
            cause = f"built by '{compiler}'; if you trust it, give it as --cc"
            raise InputError(f"{shown(path)}: {cause}")
        if not order.flag_sets and not all(map(_FLAG.fullmatch, flags)):
            cause = f"built with {shlex.join(flags)}; if you trust that, give it as --cflags"
            raise InputError(f"{shown(path)}: {cause}")
    return replace(
        order,
        compilers=order.compilers or list(dict.fromkeys(build[0] for build in builds)),
        flag_sets=order.flag_sets or list(dict.fromkeys(shlex.join(build[1:]) for build in builds)),
    )


def _plugins(run: Run, path: Path, catalog: Catalog) -> list[Plugin]:
    first = next((entry.compiler.label for entry in run.entries if entry.compiler), None)
    once = [e for e in run.entries if e.compiler is None or e.compiler.label == first]
    ids = [entry.id for entry in (run.entries if run.request.best else once)]
    if unknown := [id for id in ids if id not in catalog.plugins]:
        raise InputError(f"{shown(path)}: there is no plug-in {unknown[0]}; bring it with --from")
    plugins = [catalog.plugins[id] for id in ids]
    if run.race and not plugins[0].available:
        raise InputError(f"the baseline {ids[0]} is unavailable: {plugins[0].why_unavailable}")
    for plugin in (plugin for plugin in plugins if not plugin.available):
        say(f"Leaving out {plugin.id}: {plugin.why_unavailable}")
    return [plugin for plugin in plugins if plugin.available]
