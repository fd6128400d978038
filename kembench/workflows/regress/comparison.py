"""The command `regress`: find what may differ between two revisions, and make a job of it."""

import contextlib
from collections.abc import Sequence

from kembench.build import Toolchain, toolchains
from kembench.build.macros import MacroScan
from kembench.catalog import Catalog, Plugin, select
from kembench.errors import InputError
from kembench.host.workspace import Workspace
from kembench.records import Entry, Run
from kembench.records.regression import STAGE
from kembench.records.run import Regression
from kembench.workflows import pipeline, provenance
from kembench.workflows.order import Order
from kembench.workflows.regress import sameness
from kembench.workflows.regress.stage import Limits, RegressStage, identical, not_compared
from kembench.workflows.regress.trees import Trees
from kembench.workflows.selection import share_of


def regress(order: Order, revision: str, threshold: float, stack_threshold: float) -> Run:
    """The thresholds are in percent."""
    if len(order.compilers) > 1 or len(order.flag_sets) > 1:
        raise InputError("regress takes one --cc and one --cflags")
    selection = order.selection
    order.prepare()
    with order.workspace() as workspace:
        trees = Trees.open(workspace, revision, selection.catalog, selection.sources)
        plugins = selection.runnable(select(trees.head, selection.words))
        share = share_of(plugins, order.request.shard)
        (toolchain,) = toolchains(workspace.children, order.compilers, order.flag_sets)
        stage = RegressStage(trees, Limits(threshold, stack_threshold, len(plugins)))
        entries = _compare(workspace, order, trees, stage, share, toolchain)

        in_base = dict.fromkeys(plugin.id for plugin in _selected(trees.base, selection.words))
        facts = Regression(
            base=trees.commit,
            head=provenance.commit_of(trees.repository),
            threshold=threshold,
            stack_threshold=stack_threshold,
            added=[plugin.id for plugin in share if plugin.id not in entries],
            removed=[id for id in in_base if id not in trees.head.plugins],
        )
        compared = list(entries.values())
        return provenance.new_run(workspace, order.command_line, order.request, compared, facts)


def _compare(
    workspace: Workspace,
    order: Order,
    trees: Trees,
    stage: RegressStage,
    plugins: Sequence[Plugin],
    toolchain: Toolchain,
) -> dict[str, Entry]:
    """An entry for each plug-in that the base has too. Only those that may differ are built."""
    scan, entries, changed = MacroScan(), {}, []
    for head in (plugin for plugin in plugins if plugin.id in trees.base.plugins):
        entries[head.id] = provenance.describe(head, toolchain, head.id)
        entries[head.id].verdicts[STAGE] = identical("the sources are identical")
        if sameness.may_differ(trees.base.plugins[head.id], head, scan):
            changed.append(head)
    if not changed:
        return entries

    built = pipeline.build(workspace, pipeline.Job([stage], changed, [toolchain], order.request))
    pipeline.run_stages(built)
    for entry in built.entries:
        for failure in entry.verdicts.pop("build", []):
            entry.verdicts[STAGE] = not_compared("the head does not build", failure.details)
        if entry.verdicts:
            entries[entry.id] = entry
        else:
            del entries[entry.id]
    return entries


def _selected(catalog: Catalog, words: Sequence[str]) -> list[Plugin]:
    """A word may match nothing here."""
    found = []
    for selectors in [[word] for word in words] or [[]]:
        with contextlib.suppress(InputError):
            found += select(catalog, selectors)
    return found
