"""A run's charts, as SVG and PDF. A plug-in that gives wrong bytes is in none of the rankings."""

import io
import itertools
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from kembench.records import Entry, Run
from kembench.records.evidence import LEAK, SUSPECT, DudectEvidence
from kembench.records.measurements import OPERATIONS, Measurements
from kembench.report.ranking import is_ranked

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
_SETTINGS: Any = {
    "text.parse_math": False,
    "svg.hashsalt": "kembench",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.size": 8,
    "legend.handlelength": 1.0,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
COLUMN_INCHES = 3.3  # 84 mm, so that a chart is never scaled down in a two-column paper
_DWARFING = 10  # times the fastest plug-in: beyond it, its bar would be too short to read
_LABEL_LETTERS = 22  # on one line
_SMALL_TYPE = 7
_LABEL_DISTANCES = (4, 9, 15, 22, 30, 40)  # from a point, in points
_LABEL_DIRECTIONS = np.array([(1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1), (0, 1), (0, -1)])

Ranked = list[tuple[Entry, Measurements]]


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    svg: str
    pdf: bytes


def draw(
    name: str,
    title: str,
    height: float,
    paint: Callable[[Axes], None],
    width: float = COLUMN_INCHES,
) -> Chart:
    with rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that the font lacks, in users' names
        figure = Figure(figsize=(width, min(height, 60)), layout="constrained")
        paint(figure.subplots())
        svg, pdf = io.StringIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        figure.set_layout_engine("none")
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Chart(name, title, svg.getvalue(), pdf.getvalue())


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else "?" for character in text)


def plain_log(axes: Axes, which: str) -> None:
    """A logarithmic axis with labels as they are written."""
    axes.set(**{f"{which}scale": "log"})
    axis = axes.xaxis if which == "x" else axes.yaxis
    low, high = axis.get_view_interval()
    most = 4 if which == "x" else 8  # labels side by side need more room
    decades = np.log10(high / low)
    if high <= 3 * low:
        axis.set_major_locator(ticker.MaxNLocator(most))
    elif decades > most / 2:
        axis.set_major_locator(ticker.LogLocator(numticks=most + 2))
    else:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3) if 3 * decades > most else (1, 2, 5)))
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def wrapped(label: str, letters: int = _LABEL_LETTERS) -> str:
    return textwrap.fill(printable(label), letters)


def height_of_rows(labels: Sequence[str]) -> float:
    lines = max(wrapped(label).count("\n") + 1 for label in labels)
    return 0.85 + len(labels) * (0.07 + 0.12 * lines)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), list(map(wrapped, labels)))
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def legend_above(axes: Axes, columns: int) -> None:
    """Across the whole figure, as the axes are narrow beside their labels."""
    axes.figure.legend(ncols=columns, loc="outside upper center")


def label_below(axes: Axes, text: str) -> None:
    axes.figure.supxlabel(wrapped(text, 50), size=_SETTINGS["font.size"])


def _names(axes: Axes, ranked: Ranked) -> None:
    name_rows(axes, [entry.label for entry, _ in ranked])


def _operations(axes: Axes, ranked: Ranked, unit: str) -> None:
    """Stacked bars have no meaning on a logarithmic axis, which gets a point for each operation."""
    rows, ends = range(len(ranked)), [0.0] * len(ranked)
    trips = [sum(bench.operations[op].median for op in OPERATIONS) for _, bench in ranked]
    logarithmic = max(trips) > _DWARFING * min(trips)
    for operation, colour, marker in zip(OPERATIONS, COLOURS, "os^", strict=False):
        times = [bench.operations[operation].median / 1000 for _, bench in ranked]
        if logarithmic:
            axes.plot(times, rows, marker, color=colour, ms=4.5, mfc="none", label=operation)
        else:
            axes.barh(rows, times, 0.7, ends, color=colour, label=operation)
        ends = [end + time for end, time in zip(ends, times, strict=True)]
    if logarithmic:
        plain_log(axes, "x")
        axes.grid(axis="y")
    else:
        for row, end in enumerate(ends):
            total = f"{end:,.0f}" if end >= 100 else f"{end:.1f}"
            axes.text(end, row, f"\u00a0{total}", va="center", size=_SMALL_TYPE)
        axes.set_xlim(0, 1.25 * max(ends))
        axes.xaxis.set_major_locator(ticker.MaxNLocator(4))
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    scale = ", logarithmic" if logarithmic else ""
    label_below(axes, f"thousands of {unit} (median{scale})")
    legend_above(axes, len(OPERATIONS))
    _names(axes, ranked)


def _ratios(axes: Axes, ranked: Ranked, baseline: str) -> None:
    for row, ratio in enumerate(bench.ratio for _, bench in ranked):
        if ratio:
            axes.plot([ratio.low, ratio.high], [row, row], color=COLOURS[0], marker="|", ms=9)
            axes.plot(ratio.value, row, "o", color=COLOURS[0], ms=3)
            axes.annotate(
                f"{ratio.value:.3f}",
                (ratio.high, row),
                (6, 0),
                textcoords="offset points",
                va="center",
                size=_SMALL_TYPE,
            )
    axes.axvline(1, color="grey", lw=0.8)
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.set_xlim(low, high * (high / low) ** 0.35)  # room for the figures
    plain_log(axes, "x")
    label_below(axes, f"round trip over that of {baseline}, with its 95% interval")
    _names(axes, ranked)


def _size_and_speed(axes: Axes, ranked: Ranked, unit: str) -> None:
    levels = sorted({entry.claims.level for entry, _ in ranked}, key=lambda l: (l is None, l))  # noqa: E741
    points = [(entry.pk_bytes + entry.ct_bytes, bench.round_trip / 1000) for entry, bench in ranked]
    for level, colour, marker in zip(levels, COLOURS, "osD^vPX", strict=False):
        members = [
            p for p, (entry, _) in zip(points, ranked, strict=True) if entry.claims.level == level
        ]
        label = "level unknown" if level is None else f"level {level}"
        axes.scatter(
            [x for x, _ in members],
            [y for _, y in members],
            color=colour,
            marker=marker,
            label=label,
            s=14,
        )
    axes.margins(x=0.2, y=0.1)
    plain_log(axes, "y")
    axes.set(
        xlabel="public key and ciphertext, bytes",
        ylabel=wrapped(f"round trip, thousands of {unit}", 36),
    )
    axes.grid()
    legend_above(axes, min(len(levels), 4))
    _label_points(axes, points, [wrapped(entry.label) for entry, _ in ranked])


def _label_points(axes: Axes, points: list[tuple[int, float]], labels: list[str]) -> None:
    """Each label takes the nearest free place, with a line to its point if that is far."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # the places hold only for this layout
    frame, pixels = axes.get_window_extent(), figure.dpi / 72
    centres = [axes.transData.transform(point) for point in points]
    taken = [Bbox([centre, centre]).padded(2.5 * pixels) for centre in centres]
    unlabelled = 0
    for point, centre, label in zip(points, centres, labels, strict=True):
        text = axes.text(*point, label, size=_SMALL_TYPE, ha="center", va="center")
        size = np.array(text.get_window_extent().size)
        for distance, direction in itertools.product(_LABEL_DISTANCES, _LABEL_DIRECTIONS):
            near = centre + distance * pixels * direction / np.hypot(*direction)
            middle = near + np.sign(direction) * size / 2
            box = Bbox([middle - size / 2, middle + size / 2])
            if all(frame.contains(*xy) for xy in box.corners()) and not box.count_overlaps(taken):
                taken.append(box)
                to_data = axes.transData.inverted()
                text.set_position(tuple(to_data.transform(middle)))
                if distance > _LABEL_DISTANCES[0]:
                    ends = to_data.transform([centre, near]).T
                    axes.add_artist(Line2D(*ends, color="grey", lw=0.4, zorder=0.8))
                break
        else:
            text.remove()
            unlabelled += 1
    if unlabelled:
        said = f"no room to name {unlabelled} of {len(points)} points"
        axes.text(1, 1, said, transform=axes.transAxes, ha="right", va="bottom", size=_SMALL_TYPE)


def _curves(run: Run) -> Iterator[tuple[str, list[Any]]]:
    for entry in run.entries:
        for verdict in entry.verdicts.get("ct", []):
            if isinstance(verdict.evidence, DudectEvidence) and (curve := verdict.evidence.curve):
                yield f"{entry.label}, {verdict.name.removeprefix('dudect ')}", curve


def _dudect(axes: Axes, curves: list[tuple[str, list[Any]]]) -> None:
    for label, curve in curves:
        samples, t = zip(*curve, strict=True)
        suspect = t[-1] > SUSPECT
        axes.plot(
            samples,
            [max(value, 0.1) for value in t],
            ".-",
            color=COLOURS[5 if suspect else 0],
            lw=0.8,
            alpha=1 if suspect else 0.5,
        )
        if suspect:
            axes.annotate(
                wrapped(label, 36),
                curve[-1],
                (-4, 5),
                textcoords="offset points",
                ha="right",
                size=_SMALL_TYPE,
            )
    for level, word in ((SUSPECT, "suspect"), (LEAK, "leak")):
        axes.axhline(level, color="grey", ls="--", lw=0.8)
        axes.text(
            0.01,
            level,
            f"{word} above {level:g}",
            transform=axes.get_yaxis_transform(),
            va="bottom",
            color="#555",
        )
    axes.set_yscale("log")
    axes.margins(y=0.12)
    plain_log(axes, "x")
    plain_log(axes, "y")
    axes.set(xlabel="samples", ylabel="largest |t|, by plug-in and test")


def chart_label(entry: Entry, labels: Mapping[str, str]) -> str:
    label = labels.get(entry.id, entry.label)
    return f"{label} (has a finding)" if entry.failed else label


def of_run(run: Run, labels: Mapping[str, str]) -> list[Chart]:
    """`labels` are those of a table, by the plug-ins' ids."""
    ranked = [
        (entry.model_copy(update={"label": chart_label(entry, labels)}), entry.bench)
        for entry in run.entries
        if entry.bench and is_ranked(entry)
    ]
    ranked.sort(key=lambda pair: pair[1].round_trip)
    charts = []
    if run.race and ranked:
        unit, baseline = run.race.counter.unit, run.entries[0]
        tall = height_of_rows([entry.label for entry, _ in ranked])
        charts.append(
            draw("operations", "Time by operation", tall, lambda a: _operations(a, ranked, unit))
        )
        roomy = min(2.4 + 0.07 * len(ranked), 5)
        charts.append(
            draw(
                "size-speed",
                "Size against speed",
                roomy,
                lambda a: _size_and_speed(a, ranked, unit),
            )
        )
        if baseline.bench and is_ranked(baseline):
            name = labels.get(baseline.id, baseline.label)
            charts.append(draw("ratios", "Paired ratios", tall, lambda a: _ratios(a, ranked, name)))
    if curves := list(_curves(run)):
        charts.append(draw("dudect", "dudect's t over samples", 2.8, lambda a: _dudect(a, curves)))
    return charts
