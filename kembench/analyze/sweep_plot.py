"""A sweep's plot: security against size and against failure, with the Pareto front marked."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kembench.analyze.figures import Analysis
from kembench.analyze.limits import figures_of
from kembench.analyze.sweep import Sweep

_MOST_LABELS = 30  # more would cover each other
_AXES = {"size": "pk + ct, in bytes", "failure": "log2 of the failure rate"}


def _point(analysis: Analysis, figure: str, never: float) -> tuple[float, float] | None:
    figures = figures_of(analysis)
    x, y = figures[figure], figures["security"]
    if x is None or y is None:
        return None
    return (never if x == -math.inf else x), y


def _never(axes: Axes, analyses: Sequence[Analysis]) -> float:
    """Where sets that never fail are drawn: on a line to the left of all others."""
    rates = [rate for analysis in analyses if (rate := figures_of(analysis)["failure"]) is not None]
    place = 1.15 * min([-10.0, *filter(math.isfinite, rates)])
    if -math.inf in rates:
        axes.axvline(place, color="grey", linestyle=":", linewidth=1)
        axes.set_title("sets on the dotted line never fail", fontsize=8, color="grey")
    return place


def _panel(axes: Axes, found: Sweep, figure: str) -> None:
    never = _never(axes, found.analyses + found.outside) if figure == "failure" else 0
    rows = list(zip(found.analyses, found.on_front, strict=True))
    kinds = [
        ("outside the limits", found.outside, "#bbbbbb", "x"),
        ("beaten by another set", [each for each, front in rows if not front], "#555555", "."),
        ("Pareto front", [each for each, front in rows if front], "#0072b2", "o"),
    ]
    for label, analyses, colour, marker in kinds:
        if points := [point for each in analyses if (point := _point(each, figure, never))]:
            xs, ys = zip(*points, strict=True)
            axes.plot(xs, ys, linestyle="none", color=colour, marker=marker, label=label)
    if sum(found.on_front) <= _MOST_LABELS:
        numbers = defaultdict(list)
        for number, (analysis, front) in enumerate(rows, 1):
            if front and (point := _point(analysis, figure, never)):
                numbers[point].append(str(number))
        for point, here in numbers.items():
            axes.annotate(",".join(here), point, (4, 3), textcoords="offset points", fontsize=8)
    axes.set_xlabel(_AXES[figure])
    axes.margins(0.1)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def svg(title: str, found: Sweep) -> str:
    with rc_context({"text.parse_math": False, "svg.hashsalt": "kembench", "font.size": 9}):
        figure = Figure(figsize=(7.2, 3.8), layout="constrained")
        by_size, by_failure = figure.subplots(1, 2, sharey=True)
        _panel(by_size, found, "size")
        _panel(by_failure, found, "failure")
        by_size.set_ylabel("classical core-SVP security, in bits")
        figure.suptitle(f"{title}: the numbers are rows of the table", wrap=True)
        handles, labels = by_size.get_legend_handles_labels()
        figure.legend(handles, labels, loc="outside lower center", ncols=3, frameon=False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
