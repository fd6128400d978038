"""The command `regress`."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from kembench.build import toolchains
from kembench.catalog import Catalog, Plugin, select
from kembench.cli.common import exit_status, prepare, print_json, runnable, unless_left_out
from kembench.cli.parser import Options
from kembench.errors import InputError
from kembench.host.files import write_atomically
from kembench.host.outputs import LEDGER, OutputFolder
from kembench.host.paths import Output, shown
from kembench.host.workspace import Workspace
from kembench.records import save_run
from kembench.report.formats import junit, markdown, summary
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import regressions
from kembench.workflows.regress import Limits, Trees, regress


def _in_base(base: Catalog, words: Sequence[str]) -> list[Plugin]:
    found = []
    for selectors in [[word] for word in words] or [[]]:
        with contextlib.suppress(InputError):
            found += select(base, selectors)
    return found


def _write_summary(text: str, page: Path, *, named: bool) -> None:
    if named:
        write_atomically(page, text)
        return
    folder = OutputFolder(page.parent)
    unlisted = page.is_file() and not page.with_name(LEDGER).exists()
    if unlisted and regressions.LEGEND.encode() in page.read_bytes():
        folder.adopt([page])
    folder.write({page.name: text})


def run(options: Options) -> int:
    if options.base is None:
        raise InputError("regress needs --base REV, such as --base origin/main")
    if len(options.cc) > 1 or len(options.cflags) > 1:
        raise InputError("regress takes one --cc and one --cflags")
    output = Output.under(options.out)
    prepare(options, output)
    with Workspace(options.seed, options.deadline) as workspace, workspace.exclusive():
        trees = Trees.open(workspace, options.base, options.sources)
        chosen = select(trees.head, options.words)
        plugins = runnable(chosen, options)
        gone = (plugin.id for plugin in _in_base(trees.base, options.words))
        removed = [id for id in dict.fromkeys(gone) if id not in trees.head.plugins]
        (toolchain,) = toolchains(workspace.children, options.cc, options.cflags)
        limits = Limits(options.threshold, options.stack_threshold)
        own = options.own_shard(plugins)
        made = regress(
            workspace,
            trees,
            own,
            toolchain,
            limits,
            options.argv,
            options.request(),
            removed,
            len(plugins),
        )
    path = save_run(made, output.results)

    page = options.summary or output.reports / "regress.md"
    _write_summary(markdown.render_summary([made]), page, named=bool(options.summary))
    if options.junit:
        write_atomically(options.junit, junit.render(made))
    if options.json:
        print_json(summary.render(made, path))
    else:
        terminal = Terminal()
        terminal.verdicts(made.entries, problems_only=True)
        terminal.table(regressions.table([made]))
        terminal.line(f"Summary: {shown(page)}")
    return unless_left_out(exit_status([made]), options, trees.head)
