"""Analyses and simulations as tables."""

from collections.abc import Sequence

from kembench.analyze.figures import METHOD_NAMES, Analysis, Failure, Method, Security
from kembench.analyze.simulation import Level, Simulation
from kembench.report.tables.table import Table


def label(analysis: Analysis) -> str:
    changes = (f"{name}={str(value).lower()}" for name, value in analysis.overrides.items())
    return " ".join([analysis.scheme, *changes])


def sizes(analyses: Sequence[Analysis]) -> Table:
    table = Table("Sizes in bytes", ["scheme", "pk", "sk", "ciphertext", "ss or m"], range(1, 5))
    for analysis in analyses:
        lengths = analysis.sizes.model_dump(exclude_none=True).values()
        table.add([label(analysis), *map(str, lengths)])
    return table


def failures(analyses: Sequence[Analysis]) -> Table:
    columns = ["scheme", "case", *METHOD_NAMES.values()]
    table = Table("Decryption failure, as log2 of its probability", columns, range(0))

    def cell(failure: Failure | None) -> str:
        if failure is None:
            return "-"
        value = "never fails" if failure.log2 is None else f"{failure.log2:.1f}"
        kind = f"extrapolated {failure.kind}" if failure.extrapolated else failure.kind
        return f"{value}, {kind} {table.footnote(failure.assumptions)}"

    for analysis in analyses:
        if not analysis.failures:
            table.add([label(analysis), "", "not analysed", "not analysed"])
        for case in dict.fromkeys(failure.case for failure in analysis.failures):
            cells = [cell(analysis.failure(method, case)) for method in METHOD_NAMES]
            table.add([label(analysis), case, *cells])
    return table


def security(analyses: Sequence[Analysis]) -> Table:
    columns = ["scheme", "problem", "primal", "block", "dual", "block", ""]
    table = Table("Core-SVP hardness in bits, classical/quantum", columns, range(2, 6))

    def cells(figure: Security | None) -> list[str]:
        if figure is None:
            return ["-", "-"]
        bound = "at most " if figure.overstretched else ""
        return [f"{bound}{figure.classical}/{figure.quantum}", str(figure.block_size)]

    for analysis in analyses:
        if not analysis.security:
            table.add([label(analysis), "not analysed", *cells(None), *cells(None), ""])
        rows: dict[str, dict[str, Security]] = {}
        for figure in analysis.security:
            view = f", {METHOD_NAMES['paper']}" if figure.method == "paper" else ""
            rows.setdefault(f"{figure.problem}, {figure.target}{view}", {})[figure.attack] = figure
        for problem, attacks in rows.items():
            notes = dict.fromkeys(f.assumptions for f in attacks.values() if f.assumptions)
            both = [*cells(attacks.get("primal")), *cells(attacks.get("dual"))]
            table.add([label(analysis), problem, *both, " ".join(map(table.footnote, notes))])
    table.notes.append("Estimates: one sieve in BKZ's block size b, at 2^0.292b or 2^0.265b.")
    if not any(analysis.estimates for analysis in analyses):
        table.notes.append("`--security full` adds gate counts and hybrid attacks.")
    return table


def simulation(analysis: Analysis, found: Simulation) -> Table:
    columns = ["noise", "trials", "errors", "observed", f"{found.confidence:.0%} interval"]
    columns += [METHOD_NAMES[method] for method in found.methods]
    title = f"{label(analysis)} at inflated noise, as log2 of the errors in a message"
    table = Table(title, columns, range(1, 5))

    def prediction(level: Level, method: Method) -> str:
        log2 = level.log2_predicted[method]
        value = "never fails" if log2 is None else f"{log2:.1f}"
        if level.holds(method):
            return f"{value} inside"
        return f"{value} too {'high' if log2 is not None and log2 > level.log2_high else 'low'}"

    for level in found.levels:
        seen = "none" if level.log2_observed is None else f"{level.log2_observed:.1f}"
        low = "up" if level.log2_low is None else f"{level.log2_low:.1f}"
        counts = [f"{level.trials:,}", f"{level.errors:,}", seen, f"{low} to {level.log2_high:.1f}"]
        table.add([level.label, *counts, *(prediction(level, m) for m in found.methods)])
    for method in found.methods:
        inside = f"{sum(level.holds(method) for level in found.levels)} of {len(found.levels)}"
        table.notes.append(f"The {METHOD_NAMES[method]} is inside the interval at {inside} levels.")
    return table
