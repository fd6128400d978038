"""`bench --best` as a campaign: the choosing in parts, and then one race."""

from dataclasses import replace

from kembench.errors import InputError
from kembench.host.targets import NATIVE
from kembench.host.workspace import Workspace
from kembench.records import Run
from kembench.records.choice import Choice
from kembench.workflows import best, pipeline
from kembench.workflows.campaign import Campaign
from kembench.workflows.journal import StoredRun
from kembench.workflows.measuring import run_campaign
from kembench.workflows.order import Order
from kembench.workflows.parts import Part, in_shares

_PLUGINS_PER_PART = 4  # each is built and timed many times over


def _plan(order: Order) -> list[Part]:
    plugins = order.selection.runnable(order.selection.plugins())
    return in_shares("choose for", best.FINAL_STAGES, plugins, _PLUGINS_PER_PART)


def _choices_in(run: Run) -> list[Choice]:
    return [entry.choice for entry in run.entries if entry.choice]


def _build(order: Order, choices: list[Choice], workspace: Workspace) -> pipeline.BuiltJob:
    plugins = [order.selection.by_id[choice.plugin] for choice in choices]
    job = best.final_job(order, plugins, choices, workspace)
    return pipeline.build(workspace, replace(job, stages=[]))


class _Choosing(Campaign):
    """A part's run has the winning builds, and no verdict."""

    def still_stands(self, part: Part, workspace: Workspace, earlier: Run) -> bool:
        return _build(self.order, _choices_in(earlier), workspace).has_code_of(earlier)

    def perform(self, part: Part, workspace: Workspace) -> Run:
        plugins = [self.order.selection.by_id[id] for id in part.plugins]
        choices = best.choose(self.order, plugins, workspace)
        built = _build(self.order, choices, workspace)
        for entry, choice in zip(built.entries, choices, strict=True):
            entry.choice = choice
        return pipeline.run(built, self.order.command_line)


def _race(order: Order, chosen: Run, workspace: Workspace) -> Run:
    choices = _choices_in(chosen)
    ids = {choice.plugin for choice in choices}
    plugins = [plugin for plugin in order.selection.plugins(repeats=True) if plugin.id in ids]
    return best.race(order, plugins, choices, workspace)


def best_runs(order: Order) -> list[StoredRun]:
    """One for each kind of CPU."""
    if order.selection.target is not NATIVE:
        raise InputError("--best cannot go with --target")
    return run_campaign(_Choosing("best", order, _plan, joined=True, conclude=_race))
