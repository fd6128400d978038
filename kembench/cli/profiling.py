"""The command `profile`."""

import click

from kembench.cli import options
from kembench.cli.common import exit_status, print_json
from kembench.cli.jobs import JobOptions, job_options
from kembench.host.paths import shown
from kembench.records import Entry, Run
from kembench.records.request import Request
from kembench.report.document import Report
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import profiles
from kembench.workflows.profiling import profiled
from kembench.workflows.reporting import ComposedReport


def _as_json(run: Run, entry: Entry) -> dict[str, object]:
    profile = profiles.profile_of(entry)
    timings = entry.bench.operations if entry.bench else {}
    return {
        **entry.model_dump(mode="json", include={"id", "label", "binary_sha256", "verdicts"}),
        "unit": run.race and run.race.counter.unit,
        "times": {operation: timing.mean for operation, timing in timings.items()},
        "profile": profile and profile.model_dump(mode="json"),
    }


@click.command("profile")
@job_options()
@options.destination
def profile(job: JobOptions, destination: options.Destination) -> int:
    """Show where a plug-in's time goes, by function.

    With two plug-ins, or one and two compilers, it shows the difference.

    \b
    Examples:
      kembench profile mlkem768/avx2
      kembench profile kyber768/avx2 mlkem768/avx2
      kembench profile mlkem768/ref --cc gcc --cc clang-19
    """
    order = job.order(Request(kernels=False), destination)
    run = profiled(order)
    terminal = Terminal(silent=destination.json)
    terminal.verdicts(run.entries, problems_only=True)
    if destination.json:
        print_json([_as_json(run, entry) for entry in run.entries])
    elif all(map(profiles.profile_of, run.entries)):
        tables = profiles.all_tables(run)
        terminal.tables(tables)

        from kembench.report.formats import profile_charts  # Matplotlib is slow to import

        report = Report("kembench: profile", {"Profile": [tables[-1], *tables[:-1]]})
        chart = profile_charts.by_operation(run.entries)
        page = ComposedReport("profile", report, None, tables, [chart]).write(destination.output)
        terminal.line(f"Report: {shown(page)}")
    return order.selection.exit_status(exit_status([run]))
