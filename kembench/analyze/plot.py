"""A simulation's plot: observed against predicted."""

import io
import math

from matplotlib import rc_context
from matplotlib.figure import Figure

from kembench.analyze.figures import METHOD_NAMES
from kembench.analyze.simulation import Simulation

_STYLES = {"paper": ("#d55e00", "s", "--"), "careful": ("#0072b2", "o", "-")}


def svg(title: str, simulation: Simulation) -> str:
    levels = simulation.levels
    places = range(len(levels))
    with rc_context({"text.parse_math": False, "svg.hashsalt": "kembench", "font.size": 9}):
        figure = Figure(figsize=(6.4, 4.2), layout="constrained")
        axes = figure.subplots()
        for method in simulation.methods:
            colour, marker, line = _STYLES[method]
            figures = (level.log2_predicted[method] for level in levels)
            axes.plot(
                places,
                [math.nan if log2 is None else log2 for log2 in figures],
                marker=marker,
                markersize=8,
                fillstyle="none",
                linestyle=line,
                color=colour,
                label=METHOD_NAMES[method],
            )
        label = f"observed, with its {simulation.confidence:.0%} interval"
        for place, level in enumerate(levels):
            high, seen, low = level.log2_high, level.log2_observed, level.log2_low
            if seen is None or low is None:  # an arrow down from the upper limit
                axes.errorbar(place, high, 1, uplims=True, color="black", marker="_")
                continue
            spread = [[seen - low], [high - seen]]
            axes.errorbar(place, seen, spread, fmt="k.", capsize=4, label=label, zorder=3)
            label = ""
        axes.set_xticks(places, [level.label.replace(", ", "\n") for level in levels])
        axes.set_xlim(-0.5, len(levels) - 0.5)
        axes.set_ylabel("log2 of the errors in a message")
        axes.set_title(f"{title}: decryption errors at inflated noise", wrap=True)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()
