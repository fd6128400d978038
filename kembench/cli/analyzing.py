"""The command `analyze`."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from kembench.analyze import Analysis, analyze
from kembench.analyze.family import Family
from kembench.analyze.simulation import Simulation, simulate
from kembench.catalog import Catalog, Scheme, select
from kembench.cli.common import print_json
from kembench.cli.parser import Options
from kembench.errors import InputError
from kembench.host import progress
from kembench.host.files import prepare_folder
from kembench.host.outputs import OutputFolder
from kembench.host.paths import Output, short_digest, shown
from kembench.report.formats.terminal import Terminal
from kembench.report.tables import analyses as tables


def parse_overrides(settings: Sequence[str]) -> dict[str, int | str]:
    overrides: dict[str, int | str] = {}
    for setting in settings:
        match = re.fullmatch(r"\s*(\w+)\s*=\s*([+-]?\d{1,18}|\w+)\s*", setting.lower(), re.ASCII)
        if not match:
            raise InputError(f"--set {setting!r}: should be NAME=VALUE, with an integer or a word")
        name, word = match.groups()
        is_number = re.fullmatch(r"[+-]?\d{1,18}", word)
        value = int(word) if is_number else {"true": True, "false": False}.get(word, word)
        if overrides.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} twice, as {overrides[name]} and as {value}")
    return overrides


def _schemes(options: Options) -> list[Scheme]:
    """A scheme need not have an implementation to be named."""
    catalog = Catalog.load(options.sources)
    if not options.words:
        if (options.set or options.simulate) and not catalog.outside:
            raise InputError("name a scheme, as in: analyze nev1024 --simulate")
        brought = [plugin.scheme for plugin in catalog.outside]
        return list(dict.fromkeys(brought or catalog.schemes.values()))
    chosen: list[Scheme] = []
    for word in options.words:
        pattern = word.strip().lower()
        named = [scheme for name, scheme in catalog.schemes.items() if fnmatchcase(name, pattern)]
        chosen += named or [plugin.scheme for plugin in select(catalog, [word])]
    return list(dict.fromkeys(chosen))


def _given(flag: str, options: Options) -> bool:
    return any(word.partition("=")[0] == flag for word in options.argv)


def _simulate(scheme: Scheme, analysis: Analysis, options: Options) -> tuple[Simulation, Path]:
    from kembench.analyze import plot  # Matplotlib is slow to import

    family, output = Family.of(scheme), Output.under(options.out)
    prepare_folder(output.reports)
    seed = options.seed if _given("--seed", options) else 0  # so that the same command resumes
    saved = output.results / "simulations"
    simulation = simulate(family, analysis.parameters, options.trials, seed, saved)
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


def run(options: Options) -> int:
    for flag in "--trials", "--seed":
        if _given(flag, options) and not options.simulate:
            raise InputError(f"{flag} has an effect only with --simulate")
    overrides, schemes = parse_overrides(options.set), _schemes(options)
    analyses = []
    with progress.phase("Analysing", len(schemes), quiet=len(schemes) < 10) as advance:
        for scheme in schemes:
            analyses.append(analyze(scheme, overrides))
            advance()

    terminal, documents, status = Terminal(), [_describe(a) for a in analyses], 0
    if not options.json:
        for table in tables.sizes, tables.failures, tables.security:
            terminal.table(table(analyses))
    for scheme, analysis, document in zip(schemes, analyses, documents, strict=True):
        if not overrides and analysis.sizes != scheme.sizes:
            derived = analysis.sizes.model_dump(exclude_none=True)
            place = f"{shown(scheme.manifest)}: schemes.{scheme.name}.sizes"
            progress.say(f"{place}: declares {scheme.lengths}, but its parameters give {derived}")
            status = 1
        if options.simulate:
            simulation, path = _simulate(scheme, analysis, options)
            document["simulation"] = simulation.model_dump(mode="json") | {"plot": str(path)}
            if not options.json:
                terminal.table(tables.simulation(analysis, simulation))
                terminal.line(f"Plot: {shown(path)}")
    if options.json:
        print_json(documents)
    return status
