"""The command `reproduce`."""

from collections.abc import Sequence
from pathlib import Path

import click

from kembench.cli import options
from kembench.cli.common import print_json
from kembench.cli.jobs import JobOptions
from kembench.records import Run, load_run, save_run
from kembench.records.request import Request
from kembench.report import fairness
from kembench.report.formats.terminal import Terminal
from kembench.report.tables.table import ABSENT, Cell, Table
from kembench.workflows import agreement
from kembench.workflows.reporting import place_of
from kembench.workflows.reproduce import repeat

_WORDS = {True: "same", False: "differs", None: ABSENT}


def _table(before: Run, after: Run, rows: Sequence[tuple[str, list[agreement.Agreement]]]) -> Table:
    table = Table(f"Run {before.id}, repeated", ["plug-in", *agreement.ASPECTS], range(0))
    for label, agreements in rows:
        cells = []
        for each in agreements:
            if each.aspect == "ratio" and each.agrees is not None:
                cells.append(Cell(f"{'agrees' if each.agrees else 'differs'}: {each.detail}"))
            else:
                cells.append(Cell(_WORDS[each.agrees], marks=table.marks(each.detail)))
        table.add([label, *cells])
    for when, run in (("Then", before), ("Now", after)):
        table.notes.append(
            f"{when}: {'. '.join([*fairness.conditions(run)[:2], fairness.origin(run)])}"
        )
    return table


@click.command("reproduce")
@click.argument("name", metavar="RUN")
@options.bundled("job", JobOptions, options.sources, options.symmetric, options.compilers)
@options.destination
def reproduce(name: str, job: JobOptions, destination: options.Destination) -> int:
    """Repeat a stored run, and list what agrees.

    It compares the bytes, the verdicts and the ratios.

    \b
    Example:
      kembench reproduce results/20261231-032902-9376f9f.json
    """
    results = destination.output.results
    path = place_of(name, results) or Path(name)
    before = load_run(path)
    after = repeat(before, path, job.order(Request(), destination))
    stored = save_run(after, results)
    compared = list(agreement.compare(before, after))
    if destination.json:
        objects = []
        for entry, found in compared:
            aspects = {each.aspect: each.agrees for each in found}
            objects.append({"id": entry.id, "label": entry.label, "run": str(stored), **aspects})
        print_json(objects)
    else:
        Terminal().table(_table(before, after, [(entry.label, found) for entry, found in compared]))

    rows = [found for _, found in compared]
    if any(a.agrees is False and a.aspect in agreement.BINDING for found in rows for a in found):
        return 1
    return 2 if any(all(a.agrees is None for a in found) for found in rows) else 0
