"""The commands that make runs: the main job, all, kat, check, ct and bench."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kembench.build import toolchains
from kembench.catalog import Catalog, Plugin
from kembench.cli import presenting
from kembench.cli.common import exit_status, prepare, runnable, selection, unless_left_out
from kembench.cli.parser import MAIN_JOB, Options
from kembench.errors import InputError
from kembench.host.paths import Output, short_digest
from kembench.host.workspace import Workspace
from kembench.papers.library import load_definitions
from kembench.papers.racing import races
from kembench.papers.subjects import Subjects
from kembench.records import STAGES, Run, save_run
from kembench.stages.check import Extent
from kembench.stages.ct.matrix import matrix_toolchains
from kembench.stages.kat.cases import VectorFile
from kembench.stages.kat.recording import require_recordable
from kembench.stages.kat.vectors import plugins_for, read_vectors
from kembench.workflows import campaign, provenance
from kembench.workflows.pipeline import Job, Pipeline

_TABLE_PROCESSES = 24  # in `all`, whose tables show fewer digits than the headline's ratios


def _vectors(options: Options, plugins: Sequence[Plugin]) -> dict[Plugin, list[VectorFile]]:
    files: dict[Plugin, list[VectorFile]] = {plugin: [] for plugin in plugins}
    chosen = bool(options.words or options.sources)
    for file in map(read_vectors, options.vectors):
        for plugin in plugins_for(file, plugins, chosen=chosen):
            files[plugin].append(file)
    # A plug-in that was chosen stays, to be reported as not checked if no file was for it.
    return {plugin: own for plugin, own in files.items() if own or chosen}


def _stages(options: Options) -> tuple[str, ...]:
    return (*STAGES, "bench") if options.command in (MAIN_JOB, "all") else (options.command,)


def job_for(
    options: Options, catalog: Catalog, plugins: Sequence[Plugin], workspace: Workspace
) -> Job:
    stages = _stages(options)
    return Job(
        stages=stages,
        catalog=catalog,
        plugins=plugins,
        toolchains=matrix_toolchains(workspace.children, options.cc, options.cflags)
        if options.matrix
        else toolchains(workspace.children, options.cc, options.cflags, options.target),
        command=options.argv,
        request=options.request(),
        samples=options.samples,
        processes=options.processes,
        kernels=not options.no_kernels,
        dudect=() if options.no_dudect or options.matrix else plugins,
        matrix=options.matrix,
        extent=Extent(options.only, options.differential, options.sanitize, options.fuzz),
        rsp_folder=options.write_rsp,
        record=options.record,
        insisted={word.lower() for word in options.words if len(stages) == 1},
    )


def _one_run(options: Options, catalog: Catalog, output: Output) -> list[tuple[Run, Path]]:
    plugins = runnable(selection(options, catalog), options)
    for plugin in plugins if options.record else ():
        if options.vectors:
            raise InputError("--record cannot go with --vectors")
        require_recordable(plugin.scheme)
    vectors = _vectors(options, plugins) if options.vectors else {}
    plugins = options.own_shard(list(vectors) or plugins)
    prepare(options, output)
    with Workspace(options.seed, options.deadline) as workspace, workspace.exclusive():
        job = replace(job_for(options, catalog, plugins, workspace), vectors=vectors)
        made = Pipeline(workspace, job).run()
    return [(made, save_run(made, output.results))]


def _parts(options: Options, catalog: Catalog) -> list[campaign.Part]:
    if options.tables:
        if options.words:
            raise InputError(f"--table chooses the plug-ins itself; leave out '{options.words[0]}'")
        if requests := races(catalog, options.tables):
            return campaign.table_parts(catalog, requests, _stages(options))
        for file in load_definitions(options.tables, Subjects(catalog)):
            if file.definition.target != options.target.name:
                raise InputError(f"the table {file.name} is for --target {file.definition.target}")
        raise InputError("these tables time nothing that this machine can run; `report` shows them")
    plugins = runnable(selection(options, catalog), options)
    ids = {plugin.id for plugin in plugins}
    within = [race for race in races(catalog) if ids.issuperset(race.plugins)]
    return campaign.every_part(catalog, plugins, within)


def _several_runs(options: Options, catalog: Catalog, output: Output) -> list[tuple[Run, Path]]:
    parts = options.own_shard(_parts(options, catalog))
    prepare(options, output)
    work = [word for word in options.argv if word not in ("--yes", "--json")]
    processor = provenance.this_machine().processor
    journal = campaign.Journal(output.results, short_digest(processor, *work), options.seed)
    with Workspace(journal.seed, options.deadline) as workspace, workspace.exclusive():

        def job_of(part: campaign.Part) -> Job:
            flags = [f"{own} {shlex.join(part.cflags)}" for own in options.cflags or [""]]
            job = job_for(replace(options, cflags=flags), catalog, part.plugins, workspace)
            job = replace(job, stages=part.stages, kernels=part.kernels and job.kernels)
            if options.command == "all" and not part.headline:
                return replace(job, dudect=(), most_processes=_TABLE_PROCESSES)
            return job

        return campaign.carry_out(parts, job_of, workspace, journal, output.results)


def run(options: Options) -> int:
    catalog, output = Catalog.load(options.sources, options.target), Output.under(options.out)
    make = _several_runs if options.command == "all" or options.tables else _one_run
    stored = make(options, catalog, output)
    presenting.present(stored, options, catalog, output)
    return unless_left_out(exit_status(made for made, _ in stored), options, catalog)
