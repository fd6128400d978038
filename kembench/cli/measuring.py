"""The commands that make a run: the main job, all, kat, check, ct and bench."""

from collections.abc import Sequence

from kembench.build import toolchains
from kembench.cli.common import require_packages, runnable, selection
from kembench.cli.parser import MAIN_JOB, Options
from kembench.cli.reporting import present, write_reports
from kembench.discover import Catalog, Plugin
from kembench.files import prepare_folder
from kembench.kat.cases import VectorFile
from kembench.kat.vectors import plugins_for, read_vectors
from kembench.paths import Output
from kembench.pipeline import Job, Pipeline
from kembench.results import STAGES, save_run
from kembench.verdict import Status
from kembench.workspace import Workspace

_EXIT_STATUS = {Status.PASS: 0, Status.EXPECTED: 0, Status.FAIL: 1, Status.NOT_CHECKED: 2}


def _vectors(options: Options, plugins: Sequence[Plugin]) -> dict[Plugin, list[VectorFile]]:
    files: dict[Plugin, list[VectorFile]] = {plugin: [] for plugin in plugins}
    chosen = bool(options.words or options.sources)
    for file in map(read_vectors, options.vectors):
        for plugin in plugins_for(file, plugins, chosen=chosen):
            files[plugin].append(file)
    # A plug-in that was chosen stays, to be reported as not checked if no file was for it.
    return {plugin: own for plugin, own in files.items() if own or chosen}


def measure(options: Options) -> int:
    catalog = Catalog.load(options.sources)
    plugins = runnable(selection(options, catalog), options)
    vectors = _vectors(options, plugins) if options.vectors else {}
    plugins = list(vectors) or plugins
    require_packages(options)

    output = Output.under(options.out)
    junit_folder = options.junit and options.junit.parent
    for folder in filter(None, (output.results, output.reports, junit_folder, options.write_rsp)):
        prepare_folder(folder)

    whole = options.command in (MAIN_JOB, "all")
    dudect = catalog.sets["headline"] if options.command == "all" else plugins
    with Workspace(options.seed, options.deadline) as workspace, workspace.exclusive():
        job = Job(
            stages=(*STAGES, "bench") if whole else (options.command,),
            catalog=catalog,
            plugins=plugins,
            toolchains=toolchains(workspace.children, options.cc, options.cflags),
            command=options.argv,
            samples=options.samples,
            processes=options.processes,
            kernels=not options.no_kernels,
            dudect=() if options.no_dudect else dudect,
            vectors=vectors,
            rsp_folder=options.write_rsp,
        )
        run = Pipeline(workspace, job).run()
    path = save_run(run, output.results)
    present([(run, path, write_reports(run, options, output))], options, brief=whole)
    return _EXIT_STATUS[run.status]
