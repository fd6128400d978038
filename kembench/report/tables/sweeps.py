"""A sweep as a table."""

import math
from collections import Counter

from kembench.analyze.core_svp import OVERSTRETCHED
from kembench.analyze.figures import Analysis, EstimateName
from kembench.analyze.limits import Limit, figures_of
from kembench.analyze.sweep import Sweep
from kembench.report.tables.estimates import MODELS
from kembench.report.tables.table import ABSENT, Table

_MOST_CAUSES = 5
_HEADS = {
    "pk": "pk",
    "sk": "sk",
    "ct": "ct",
    "size": "pk + ct",
    "failure": "failure",
    "paper_failure": "paper's method",
    "security": "security",
    "quantum": "quantum",
}
_USUAL_ESTIMATES: tuple[EstimateName, ...] = ("gates", "usvp", "bdd", "dual_hybrid", "hybrid_sieve")


def _number(figure: str, value: float | None) -> str:
    if value is None:
        return ABSENT
    if value == -math.inf:
        return "never"
    return f"{value:.1f}" if figure.endswith("failure") or figure in MODELS else f"{value:g}"


def _kind(analysis: Analysis) -> str:
    failure = analysis.best_failure
    if failure is None:
        return ""
    return f"extrapolated {failure.kind}" if failure.extrapolated else failure.kind


def _nearest(found: Sweep, limit: Limit) -> str:
    values = [figures_of(analysis).get(limit.figure) for analysis in found.outside]
    best = min if limit.relation.startswith("<") else max
    nearest = best((value for value in values if value is not None), default=None)
    meeting = sum(map(limit.admits, found.outside))
    return f"{limit} is met by {meeting:,}; the best is {_number(limit.figure, nearest)}."


def notes_on_omissions(found: Sweep) -> list[str]:
    notes = []
    if found.outside and found.analyses:
        limits = ", ".join(map(str, found.limits))
        notes.append(f"Left out by the limits ({limits}): {len(found.outside):,}.")
    elif found.outside:
        notes.append(f"No set of {len(found.outside):,} meets all the limits.")
        notes += [_nearest(found, limit) for limit in found.limits]
    for limit in found.limits:
        if unknown := sum(figures_of(each).get(limit.figure) is None for each in found.outside):
            notes.append(f"Of those left out, {unknown:,} have no figure for {limit.figure}.")
    causes = Counter(refusal.cause for refusal in found.refusals)
    for cause, count in causes.most_common(_MOST_CAUSES):
        notes.append(f"Not analysed ({count:,}): {cause}")
    if rest := sum(count for _, count in causes.most_common()[_MOST_CAUSES:]):
        notes.append(f"Not analysed for other causes: {rest:,}.")
    return notes


def _estimates_shown(found: Sweep) -> list[EstimateName]:
    if not any(analysis.estimates for analysis in found.analyses):
        return []
    limited = {limit.figure for limit in found.limits}
    return [name for name in MODELS if name in _USUAL_ESTIMATES or name in limited]


def sweep_table(found: Sweep) -> Table:
    names = list(found.analyses[0].overrides) if found.analyses else []
    estimates = _estimates_shown(found)
    columns = ["row", "scheme", *names, *_HEADS.values(), *estimates, "Pareto"]
    title = "Sizes in bytes, log2 of the failure rate, and core-SVP security in bits"
    table = Table(title, columns, range(2, len(columns) - 1))
    for name in estimates:
        table.columns[columns.index(name)] = f"{name} {table.marks(*MODELS[name])}"
    for number, (analysis, front) in enumerate(zip(found.analyses, found.on_front, strict=True), 1):
        values = [str(analysis.overrides[name]).lower() for name in names]
        figures = figures_of(analysis)
        cells = [_number(figure, figures.get(figure)) for figure in (*_HEADS, *estimates)]
        table.add([str(number), analysis.scheme, *values, *cells, "*" if front else ""])
    if found.analyses:
        kinds = ", ".join(dict.fromkeys(filter(None, map(_kind, found.analyses))))
        table.notes += [
            "* No other row is as good in pk + ct, failure and security, and better in one.",
            f"The failure rate is the careful method's ({kinds or 'none is given'}).",
            "Security is that of the cheapest core-SVP attack, which leaves out hybrid attacks.",
        ]
    if any(figure.overstretched for each in found.analyses for figure in each.security):
        table.notes.append(f"Where security is missing: {OVERSTRETCHED}")
    table.notes += notes_on_omissions(found)
    return table
