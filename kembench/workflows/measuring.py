"""From an order to stored runs: one job, the races of some tables, or `all`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kembench.build import toolchains
from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.host.paths import short_digest
from kembench.host.workspace import Workspace
from kembench.papers.library import load_definitions
from kembench.papers.racing import races
from kembench.papers.subjects import Subjects
from kembench.records import Run, save_run
from kembench.stages.ct.matrix import matrix_toolchains
from kembench.stages.kat.cases import VectorFile
from kembench.stages.kat.recording import require_recordable
from kembench.stages.kat.stage import VectorStage
from kembench.stages.kat.vectors import plugins_for, read_vectors
from kembench.stages.registry import STAGES
from kembench.workflows import campaign, pipeline, provenance
from kembench.workflows.order import Order
from kembench.workflows.selection import share_of

StoredRun = tuple[Run, Path]

_TABLE_PROCESSES = 24  # in `all`, whose tables show fewer digits than the headline's ratios


def job_for(
    order: Order, stages: Sequence[str], plugins: Sequence[Plugin], workspace: Workspace
) -> pipeline.Job:
    selection, request = order.selection, order.request
    if request.matrix:
        chains = matrix_toolchains(workspace.children, order.compilers, order.flag_sets)
    else:
        chains = toolchains(workspace.children, order.compilers, order.flag_sets, selection.target)
    return pipeline.Job(
        [STAGES[name](selection.catalog, request) for name in stages],
        plugins,
        chains,
        request,
        insisted=selection.named if order.name in STAGES else (),
    )


def one_run(order: Order, stages: Sequence[str], selected: Sequence[Plugin]) -> StoredRun:
    selection, request = order.selection, order.request
    plugins = selection.runnable(selected, order.name)
    if request.record:
        if request.vectors:
            raise InputError("--record cannot go with --vectors")
        for plugin in plugins:
            require_recordable(plugin.scheme)
    vectors = _vector_files(order, plugins) if request.vectors else {}
    plugins = share_of(list(vectors) or plugins, request.shard)
    order.prepare()
    with order.workspace() as workspace:
        job = job_for(order, stages, plugins, workspace)
        if vectors:
            job = replace(job, stages=[VectorStage(selection.catalog, request, vectors)])
        made = pipeline.run(pipeline.build(workspace, job), order.command_line)
    return made, save_run(made, order.output.results)


def _vector_files(order: Order, plugins: Sequence[Plugin]) -> dict[Plugin, list[VectorFile]]:
    files_of: dict[Plugin, list[VectorFile]] = {plugin: [] for plugin in plugins}
    chosen = bool(order.selection.words or order.selection.sources)
    for file in map(read_vectors, order.request.vectors):
        for plugin in plugins_for(file, plugins, chosen=chosen):
            files_of[plugin].append(file)
    # A plug-in that was chosen stays, to be reported as not checked if no file was for it.
    return {plugin: files for plugin, files in files_of.items() if files or chosen}


def table_runs(order: Order, stages: Sequence[str], tables: Sequence[str]) -> list[StoredRun]:
    """The races that these tables and their claims need."""
    selection, catalog = order.selection, order.selection.catalog
    if selection.words:
        raise InputError(f"--table chooses the plug-ins itself; leave out '{selection.words[0]}'")
    if requests := races(catalog, tables):
        return _in_parts(order, campaign.table_parts(catalog, requests, stages))
    for file in load_definitions(tables, Subjects(catalog)):
        if file.definition.target != selection.target.name:
            raise InputError(f"the table {file.name} is for --target {file.definition.target}")
    raise InputError("these tables time nothing that this machine can run; `report` shows them")


def all_runs(order: Order) -> list[StoredRun]:
    selection = order.selection
    plugins = selection.runnable(selection.plugins())
    ids = {plugin.id for plugin in plugins}
    within = [race for race in races(selection.catalog) if ids.issuperset(race.plugins)]
    return _in_parts(order, campaign.every_part(selection.catalog, plugins, within), briefly=True)


def _in_parts(
    order: Order, parts: Sequence[campaign.Part], *, briefly: bool = False
) -> list[StoredRun]:
    """With `briefly`, all but the headline go without dudect and have shorter races."""
    parts = share_of(parts, order.request.shard)
    order.prepare()
    journal = campaign.Journal(order.output.results, _work_digest(order, parts), order.seed)
    with order.workspace(journal.seed) as workspace:

        def job_of(part: campaign.Part) -> pipeline.Job:
            changes: dict[str, object] = {"kernels": part.kernels and order.request.kernels}
            if briefly and not part.headline:
                changes |= {"dudect": False, "most_processes": _TABLE_PROCESSES}
            flag_sets = [f"{given} {shlex.join(part.cflags)}" for given in order.flag_sets or [""]]
            request = order.request.model_copy(update=changes)
            adapted = replace(order, request=request, flag_sets=flag_sets)
            return job_for(adapted, part.stages, part.plugins, workspace)

        return campaign.carry_out(parts, job_of, workspace, journal, order)


def _work_digest(order: Order, parts: Sequence[campaign.Part]) -> str:
    """Equal for a command and the one that resumes it."""
    asked = (order.name, order.compilers, order.flag_sets, order.given_seed)
    processor = provenance.this_machine().processor
    names = [part.name for part in parts]
    return short_digest(processor, repr(asked), order.request.model_dump_json(), *names)
