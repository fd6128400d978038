"""From an order to stored runs: one job, one stage in parts, the races of some tables, or `all`."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from kembench.build import toolchains
from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.host import machine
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
from kembench.workflows import campaign, cluster, parts, pipeline
from kembench.workflows.campaign import Campaign
from kembench.workflows.journal import StoredRun
from kembench.workflows.order import Order
from kembench.workflows.parts import Part
from kembench.workflows.selection import share_of

_TABLE_PROCESSES = 24  # in `all`, whose tables show fewer digits than the headline's ratios
_PLUGINS_PER_CORE = 32  # in a part on this machine, whose cores idle as each part ends
_PLUGINS_PER_JOB = 8  # in a part on a cluster, which has one core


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


def _job_of(order: Order, part: Part, workspace: Workspace) -> pipeline.Job:
    changes: dict[str, object] = {"kernels": part.kernels and order.request.kernels}
    if part.brief:
        changes |= {"dudect": False, "most_processes": _TABLE_PROCESSES}
    flag_sets = order.flag_sets
    if part.cflags:
        flag_sets = [f"{given} {shlex.join(part.cflags)}" for given in flag_sets or [""]]
    adapted = replace(order, request=order.request.model_copy(update=changes), flag_sets=flag_sets)
    plugins = [order.selection.by_id[id] for id in part.plugins]
    return job_for(adapted, part.stages, plugins, workspace)


class StageCampaign(Campaign):
    """Each part passes its plug-ins through its stages."""

    def still_stands(self, part: Part, workspace: Workspace, earlier: Run) -> bool:
        return pipeline.build(workspace, _job_of(self.order, part, workspace)).has_code_of(earlier)

    def perform(self, part: Part, workspace: Workspace) -> Run:
        built = pipeline.build(workspace, _job_of(self.order, part, workspace))
        return pipeline.run(built, self.order.command_line)


def run_campaign(work: Campaign) -> list[StoredRun]:
    if work.order.cluster:
        work.order.selection.plugins()  # a mistyped selector need not wait in the queue
        return cluster.carry_out(work, work.order.cluster)
    return campaign.carry_out(work, work.plan(work.order))


def _local_part_size() -> int:
    return _PLUGINS_PER_CORE * machine.cores()


def _stage_parts(order: Order) -> list[Part]:
    selection = order.selection
    plugins = share_of(selection.runnable(selection.plugins(), order.name), order.request.shard)
    most = _PLUGINS_PER_JOB if order.cluster else _local_part_size()
    return parts.in_shares(order.name, [order.name], plugins, most)


def stage_runs(order: Order) -> list[StoredRun]:
    """Of the stage that the command is named after: one run for each kind of CPU."""
    selected, undivided = order.selection.plugins(), order.request.record or order.request.vectors
    if undivided and order.cluster:
        raise InputError("--slurm cannot go with --record or --vectors")
    if undivided or (len(selected) <= _local_part_size() and not order.cluster):
        return [one_run(order, [order.name], selected)]
    return run_campaign(StageCampaign("stage", order, _stage_parts, joined=True))


def table_runs(order: Order, stages: Sequence[str], tables: Sequence[str]) -> list[StoredRun]:
    """The races that these tables and their claims need."""
    selection, catalog = order.selection, order.selection.catalog
    if selection.words:
        raise InputError(f"--table chooses the plug-ins itself; leave out '{selection.words[0]}'")
    if requests := races(catalog, tables):
        needed = parts.table_parts(requests, stages)
        return run_campaign(StageCampaign(repr(tables), order, lambda _: needed))
    for file in load_definitions(tables, Subjects(catalog)):
        if file.definition.target != selection.target.name:
            raise InputError(f"the table {file.name} is for --target {file.definition.target}")
    raise InputError("these tables time nothing that this machine can run; `report` shows them")


def _all_parts(order: Order) -> list[Part]:
    selection = order.selection
    plugins = selection.runnable(selection.plugins())
    ids = {plugin.id for plugin in plugins}
    within = [race for race in races(selection.catalog) if ids.issuperset(race.plugins)]
    return share_of(parts.every_part(selection.catalog, plugins, within), order.request.shard)


def all_runs(order: Order) -> list[StoredRun]:
    return run_campaign(StageCampaign("all", order, _all_parts))
