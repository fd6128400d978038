"""A run's charts, as SVG and PDF. A plug-in that gives wrong bytes is in none of the rankings."""

import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from matplotlib import rc_context, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
}
_SLOW = 6  # times the median plug-in: a longer bar is cut short

Ranked = list[tuple[Entry, Measurements]]


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    svg: str
    pdf: bytes


def draw(name: str, title: str, height: float, paint: Callable[[Axes], None]) -> Chart:
    with rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that the font lacks, in users' names
        figure = Figure(figsize=(7, min(height, 60)), layout="constrained")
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
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(
        ticker.LogLocator(subs=steps) if high > 2 * low else ticker.AutoLocator()
    )
    axis.set_major_formatter(lambda value, _: f"{value:,.10g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def _names(axes: Axes, ranked: Ranked) -> None:
    axes.set_yticks(range(len(ranked)), [printable(entry.label) for entry, _ in ranked])
    axes.set_ylim(len(ranked) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _operations(axes: Axes, ranked: Ranked, unit: str) -> None:
    ends = [0.0] * len(ranked)
    for operation, colour in zip(OPERATIONS, COLOURS, strict=False):
        widths = [bench.operations[operation].median / 1000 for _, bench in ranked]
        axes.barh(range(len(ranked)), widths, 0.7, ends, color=colour, label=operation)
        ends = [end + width for end, width in zip(ends, widths, strict=True)]
    limit = min(max(ends), _SLOW * sorted(ends)[len(ends) // 2])
    for row, end in enumerate(ends):
        if end > limit:
            label = f"\u00a0{end:,.0f} (cut short)"
            axes.text(limit, row, label, backgroundcolor="white", va="center")
        else:
            axes.text(end, row, f"\u00a0{end:,.0f}", va="center")
    axes.set_xlim(0, 1.22 * limit)
    axes.set_xlabel(f"thousands of {unit} (median)")
    axes.legend(ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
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
            )
    axes.axvline(1, color="grey", lw=0.8)
    axes.margins(x=0.12)
    plain_log(axes, "x")
    axes.set_xlabel(f"round trip over that of {printable(baseline)}, with its 95 % interval")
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
        )
    axes.margins(x=0.2, y=0.1)
    plain_log(axes, "y")
    axes.set(xlabel="public key and ciphertext, bytes", ylabel=f"round trip, thousands of {unit}")
    axes.grid()
    axes.legend(ncols=len(levels), loc="lower center", bbox_to_anchor=(0.5, 1))
    _label_points(axes, points, [printable(entry.label) for entry, _ in ranked])


def _label_points(axes: Axes, points: list[tuple[int, float]], labels: list[str]) -> None:
    """Each label takes the first side that is free. In a crowd, some are left out."""
    sides = [
        (6, 0, "left"),
        (-6, 0, "right"),
        (4, 9, "left"),
        (4, -9, "left"),
        (-4, 9, "right"),
        (-4, -9, "right"),
    ]
    taken: list[Any] = []
    for point, label in zip(points, labels, strict=True):
        for dx, dy, align in sides:
            text = axes.annotate(
                label, point, (dx, dy), textcoords="offset points", ha=align, va="center", size=7.5
            )
            box = text.get_window_extent()
            others = (axes.transData.transform(other) for other in points if other != point)
            if not any(map(box.overlaps, taken)) and not any(
                box.padded(3).contains(*xy) for xy in others
            ):
                taken.append(box)
                break
            text.remove()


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
                printable(label),
                curve[-1],
                (-4, 5),
                textcoords="offset points",
                ha="right",
                size=7.5,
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
    plain_log(axes, "x")
    plain_log(axes, "y")
    axes.set(xlabel="samples", ylabel="largest |t|, a line for each plug-in and test")


def _marked(entry: Entry) -> Entry:
    label = f"{entry.label} (has a finding)" if entry.failed else entry.label
    return entry.model_copy(update={"label": label})


def of_run(run: Run) -> list[Chart]:
    ranked = [(_marked(each), each.bench) for each in run.entries if each.bench and is_ranked(each)]
    ranked.sort(key=lambda pair: pair[1].round_trip)
    charts = []
    if run.race and ranked:
        unit, baseline, tall = run.race.counter.unit, run.entries[0], 1.2 + 0.25 * len(ranked)
        charts.append(
            draw("operations", "Time by operation", tall, lambda a: _operations(a, ranked, unit))
        )
        charts.append(
            draw(
                "size-speed", "Size against speed", 4.2, lambda a: _size_and_speed(a, ranked, unit)
            )
        )
        if baseline.bench and is_ranked(baseline):
            charts.append(
                draw("ratios", "Paired ratios", tall, lambda a: _ratios(a, ranked, baseline.label))
            )
    if curves := list(_curves(run)):
        charts.append(draw("dudect", "dudect's t over samples", 4.2, lambda a: _dudect(a, curves)))
    return charts
