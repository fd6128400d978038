"""The command `analyze`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

import click

from kembench.analyze import Analysis, analyze
from kembench.analyze.family import Family
from kembench.analyze.limits import Limit
from kembench.analyze.security.script import estimator_script
from kembench.analyze.simulation import Simulation
from kembench.analyze.simulation import simulate as run_simulation
from kembench.analyze.stage import problems
from kembench.analyze.sweep import Grid, sweep
from kembench.catalog import Catalog, Scheme, select
from kembench.cli import options
from kembench.cli.common import print_json
from kembench.cli.settings import parse_grid, parse_overrides
from kembench.cli.slurm import cluster_options
from kembench.errors import InputError
from kembench.host import progress
from kembench.host.files import prepare_folder, write_atomically
from kembench.host.outputs import OutputFolder
from kembench.host.paths import Output, short_digest, shown
from kembench.host.slurm import Cluster
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import analyses as tables
from kembench.report.tables import sweeps
from kembench.report.tables.estimates import estimates_table
from kembench.workflows.simulating import count_on_cluster

_TRIALS = 2000


def _schemes(catalog: Catalog, words: Sequence[str]) -> list[Scheme]:
    """A scheme need not have an implementation to be named."""
    if not words:
        brought = [plugin.scheme for plugin in catalog.outside]
        return list(dict.fromkeys(brought or catalog.schemes.values()))
    chosen: list[Scheme] = []
    for word in words:
        pattern = word.strip().lower()
        named = [scheme for name, scheme in catalog.schemes.items() if fnmatchcase(name, pattern)]
        chosen += named or [plugin.scheme for plugin in select(catalog, [word])]
    return list(dict.fromkeys(chosen))


def _simulate(
    scheme: Scheme,
    analysis: Analysis,
    trials: int,
    seed: int,
    output: Output,
    cluster: Cluster | None,
) -> tuple[Simulation, Path]:
    from kembench.analyze import plot  # Matplotlib is slow to import

    family = Family.of(scheme)
    prepare_folder(output.reports)
    saved = output.results / "simulations"
    elsewhere = partial(count_on_cluster, cluster) if cluster else None
    simulation = run_simulation(family, analysis.parameters, trials, seed, saved, elsewhere)
    changes = f"-{short_digest(tables.label(analysis))}" if analysis.overrides else ""
    path = output.reports / f"simulation-{scheme.name}{changes}.svg"
    OutputFolder(output.reports).write({path.name: plot.svg(tables.label(analysis), simulation)})
    return simulation, path


def _describe(analysis: Analysis) -> dict[str, object]:
    best = analysis.best_failure
    return {
        "scheme": analysis.scheme,
        "log2_failure": best.log2 if best else None,
        "never_fails": best.log2 is None if best else None,
        **{f"{name}_bytes": size for name, size in analysis.sizes},
        **analysis.model_dump(mode="json", exclude={"sizes"}),
    }


def _sweep(
    schemes: Sequence[Scheme],
    grid: Grid,
    where: Sequence[str],
    destination: options.Destination,
    *,
    full: bool,
) -> list[Analysis]:
    """Returns the sets within the limits."""
    from kembench.analyze import sweep_plot  # Matplotlib is slow to import

    limits, reports = [Limit.parse(text) for text in where], destination.output.reports
    prepare_folder(reports)
    found = sweep(schemes, grid, limits, full=full)
    title = schemes[0].name if len(schemes) == 1 else f"{len(schemes)}-schemes"
    path = reports / f"sweep-{title}.svg"
    OutputFolder(reports).write(
        {path.name: sweep_plot.svg(title.replace("-schemes", " schemes"), found)}
    )
    if destination.json:
        for note in sweeps.notes_on_omissions(found):
            progress.say(note)
        rows = zip(found.analyses, found.on_front, strict=True)
        print_json([_describe(analysis) | {"pareto": front} for analysis, front in rows])
    else:
        terminal = Terminal()
        terminal.table(sweeps.sweep_table(found))
        terminal.line(f"Plot: {shown(path)}")
    return found.analyses


def _write_script(path: Path, catalog: Catalog, analyses: Sequence[Analysis]) -> None:
    by_label = {
        tables.label(each): problems(catalog.schemes[each.scheme], each.overrides)
        for each in analyses
    }
    if not any(by_label.values()):
        raise InputError(f"{shown(path)}: not written, as these schemes have no lattice problems")
    write_atomically(path, estimator_script(by_label))
    progress.say(f"Script for lattice-estimator: {shown(path)}")


@click.command("analyze")
@options.selectors
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUES",
    multiple=True,
    help="Change a parameter. Several values, as in 2..4 or 512,1024, make a sweep.",
)
@click.option(
    "--where",
    metavar="LIMIT",
    multiple=True,
    help="Keep the sets within a limit, such as 'failure<=-128'. It may be repeated.",
)
@click.option(
    "--security",
    type=click.Choice(["core-svp", "full"], case_sensitive=False),
    default="core-svp",
    help="With full, also gate counts, the MATZOV cost model and the hybrid attack.",
)
@click.option(
    "--estimator-script",
    "script",
    type=options.PATH,
    metavar="FILE",
    help="Also write the lattice problems as a script for lattice-estimator.",
)
@click.option(
    "--simulate", is_flag=True, help="Count real failures at inflated noise, and plot them."
)
@click.option(
    "--trials",
    type=options.Number(100, 10**12),
    metavar="N",
    help=f"The messages at each level of noise, in place of {_TRIALS}.",
)
@options.seed
@cluster_options
@options.sources
@options.destination
def analyze_schemes(
    words: Sequence[str],
    settings: Sequence[str],
    where: Sequence[str],
    security: str,
    script: Path | None,
    simulate: bool,
    trials: int | None,
    seed: int | None,
    cluster: Cluster | None,
    sources: Sequence[Path],
    destination: options.Destination,
) -> int:
    """Compute sizes, failure rates and security from parameters.

    \b
    Examples:
      kembench analyze kyber768
      kembench analyze kyber768 --set dv=5
      kembench analyze cntr768 --set eta=2..4 --set q2=512,1024 --where 'security>=180'
      kembench analyze nev512 --security full
      kembench analyze nev1024 --simulate
    """
    for flag, value in (("--trials", trials), ("--seed", seed), ("--slurm", cluster)):
        if value is not None and not simulate:
            raise InputError(f"{flag} has an effect only with --simulate")
    grid, catalog = parse_grid(settings), Catalog.load(sources)
    if (settings or simulate) and not words and not catalog.outside:
        raise InputError("name a scheme, as in: analyze nev1024 --simulate")
    schemes, full = _schemes(catalog, words), security == "full"
    if where or any(len(values) > 1 for values in grid.values()):
        if simulate:
            raise InputError("--simulate takes one set of parameters, and cannot go with a sweep")
        analyses = _sweep(schemes, grid, where, destination, full=full)
        if script and analyses:
            _write_script(script, catalog, analyses)
        return 0

    overrides, analyses = parse_overrides(settings), []
    with progress.phase("Analysing", len(schemes), quiet=len(schemes) < 10) as advance:
        for scheme in schemes:
            analyses.append(analyze(scheme, overrides, full=full))
            advance()
    if script:
        _write_script(script, catalog, analyses)

    terminal, documents, status = Terminal(), [_describe(a) for a in analyses], 0
    if not destination.json:
        for table in tables.sizes, tables.failures, tables.security:
            terminal.table(table(analyses))
        if full:
            terminal.table(estimates_table(analyses))
    for scheme, analysis, document in zip(schemes, analyses, documents, strict=True):
        if not overrides and analysis.sizes != scheme.sizes:
            derived = analysis.sizes.model_dump(exclude_none=True)
            place = f"{shown(scheme.manifest)}: schemes.{scheme.name}.sizes"
            progress.say(f"{place}: declares {scheme.lengths}, but its parameters give {derived}")
            status = 1
        if simulate:
            # The seed is fixed unless given, so that the same command resumes.
            simulation, path = _simulate(
                scheme, analysis, trials or _TRIALS, seed or 0, destination.output, cluster
            )
            document["simulation"] = simulation.model_dump(mode="json") | {"plot": str(path)}
            if not destination.json:
                terminal.table(tables.simulation(analysis, simulation))
                terminal.line(f"Plot: {shown(path)}")
    if destination.json:
        print_json(documents)
    return status
