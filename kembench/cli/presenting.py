"""The output of the commands that make runs."""

from collections.abc import Sequence
from pathlib import Path

from kembench.catalog import Catalog
from kembench.cli import reporting
from kembench.cli.common import print_json
from kembench.cli.parser import MAIN_JOB, Options
from kembench.host.files import write_atomically
from kembench.host.paths import Output, shown
from kembench.records import Run, run_files
from kembench.report import document
from kembench.report.archive import Archive
from kembench.report.formats import junit, markdown, summary
from kembench.report.formats.terminal import Terminal
from kembench.stages.ct.matrix import grid
from kembench.workflows.present import Present

Stored = Sequence[tuple[Run, Path]]


def _one_stage(run: Run, path: Path, output: Output, terminal: Terminal | None) -> None:
    """Markdown alone, which is quick."""
    if run.race:
        digests = {entry.binary_sha256 for entry in run.entries if entry.binary_sha256}
        others = (file for file in run_files([output.results]) if file != path)
        run = Archive.load(others, digests).with_checks(run)
    report, page = document.of_runs([run], "kembench run"), output.reports / f"{run.id}.md"
    write_atomically(page, markdown.render(report))
    if terminal:
        terminal.line()
        terminal.line(f"Run: {shown(path)} (seed {run.seed})")
        terminal.line(f"Report: {shown(page)}")
        terminal.tables(report.tables[::-1])


def present(stored: Stored, options: Options, catalog: Catalog, output: Output) -> None:
    """What matters most comes last, where it stays on the screen."""
    runs = [run for run, _ in stored]
    if options.junit:
        write_atomically(options.junit, junit.render(*runs))
    terminal = None if options.json else Terminal()
    if terminal:
        every_verdict = options.command in ("kat", "check", "ct") and not options.matrix
        terminal.verdicts((e for run in runs for e in run.entries), problems_only=not every_verdict)

    if options.command == "all" or options.tables:
        archive = Archive.load(run_files([output.results]), present=Present(catalog))
        made = reporting.compose(archive, catalog, options.tables)
        reporting.deliver(made, output, terminal)
    elif options.command == MAIN_JOB:
        ((run, path),) = stored
        if terminal:
            terminal.line(f"Run: {shown(path)} (seed {run.seed})")
        report = document.of_runs([run], "kembench: headline report")
        shown_tables = report.tables[1::-1]
        reporting.deliver(reporting.Made("headline", report, run, shown_tables), output, terminal)
    elif options.matrix and terminal:
        ((run, path),) = stored
        _one_stage(run, path, output, None)
        for line in ["", f"Run: {shown(path)} (seed {run.seed})", "", *grid(run.entries)]:
            terminal.line(line)
    else:
        _one_stage(*stored[0], output, terminal)
    if options.json:
        print_json([entry for run, path in stored for entry in summary.render(run, path)])
