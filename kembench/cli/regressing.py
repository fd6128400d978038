"""The command `regress`."""

from dataclasses import replace
from pathlib import Path

import click

from kembench.cli import options
from kembench.cli.common import exit_status, print_json
from kembench.cli.jobs import JobOptions, job_options
from kembench.errors import InputError
from kembench.host.files import write_atomically
from kembench.host.outputs import LEDGER, OutputFolder
from kembench.host.paths import shown
from kembench.records import save_run
from kembench.records.request import Request
from kembench.report.formats import junit, markdown, summary
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import regressions
from kembench.workflows.regress import comparison, trees


def _write_summary(text: str, page: Path, *, named: bool) -> None:
    if named:
        write_atomically(page, text)
        return
    folder = OutputFolder(page.parent)
    unlisted = page.is_file() and not page.with_name(LEDGER).exists()
    if unlisted and regressions.LEGEND.encode() in page.read_bytes():
        folder.adopt([page])
    folder.write({page.name: text})


@click.command("regress")
@click.option("--base", metavar="REV", help="The commit to compare with. It is required.")
@click.option(
    "--threshold",
    type=options.percent,
    metavar="PERCENT",
    default=2,
    help="The slowdown that fails.",
)
@click.option(
    "--stack-threshold",
    type=options.percent,
    metavar="PERCENT",
    default=5,
    help="The growth of the stack that fails.",
)
@click.option(
    "--summary", "page", type=options.PATH, metavar="FILE", help="Write the Markdown summary here."
)
@job_options(options.shard)
@options.destination_with_junit
def regress(
    base: str | None,
    threshold: float,
    stack_threshold: float,
    page: Path | None,
    job: JobOptions,
    destination: options.Destination,
) -> int:
    """Compare the working tree with a commit.

    It fails on a slowdown, a larger stack, a changed answer or a new leak.

    \b
    Examples:
      kembench regress --base origin/main mlkem768
      kembench regress --base HEAD~1 --from my-kem --summary pr.md --junit junit.xml
    """
    if base is None:
        raise InputError("regress needs --base REV, such as --base origin/main")
    job = replace(job, sources=job.sources or trees.default_sources())
    order = job.order(Request(), destination)
    if page:
        order = replace(order, files=[*order.files, page])
    made = comparison.regress(order, base, threshold, stack_threshold)
    path = save_run(made, order.output.results)

    written = page or order.output.reports / "regress.md"
    _write_summary(markdown.render_summary([made]), written, named=bool(page))
    if destination.junit:
        write_atomically(destination.junit, junit.render(made))
    if destination.json:
        print_json(summary.render(made, path))
    else:
        terminal = Terminal()
        terminal.verdicts(made.entries, problems_only=True)
        terminal.table(regressions.table([made]))
        terminal.line(f"Summary: {shown(written)}")
    return order.selection.exit_status(exit_status([made]))
