"""The job of `profile`."""

from dataclasses import replace

from kembench.errors import InputError
from kembench.records import Run
from kembench.stages.bench.profile_stage import ProfileStage
from kembench.workflows import pipeline
from kembench.workflows.measuring import job_for
from kembench.workflows.order import Order


def profiled(order: Order) -> Run:
    """The run is not stored, or its short race would take a full one's place in tables."""
    selection = order.selection
    if not (selection.words or selection.sources):
        raise InputError("name a plug-in, or two to compare, as in `profile mlkem768/avx2`")
    plugins = selection.runnable(selection.plugins(repeats=True))
    order.prepare()
    with order.workspace() as workspace:
        job = job_for(order, [], plugins, workspace)
        count = sum(1 if plugin.library else len(job.toolchains) for plugin in plugins)
        if count > 2:
            names = ", ".join(plugin.id for plugin in plugins[:6])
            more = ", ..." if len(plugins) > 6 else ""
            raise InputError(
                f"profile takes one build or two, and these are {count}: {names}{more}"
            )
        job = replace(job, stages=[ProfileStage()], insisted=[plugin.id for plugin in plugins])
        return pipeline.run(pipeline.build(workspace, job), order.command_line)
