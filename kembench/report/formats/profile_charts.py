"""Charts of where the time goes."""

import functools
from collections.abc import Mapping, Sequence

from matplotlib import ticker
from matplotlib.axes import Axes

from kembench.records import Entry, Run
from kembench.records.measurements import OPERATIONS
from kembench.records.profile import GROUPS
from kembench.report.formats import charts
from kembench.report.formats.charts import COLOURS, Chart
from kembench.report.ranking import is_ranked
from kembench.report.tables.profiles import group_shares, profile_of

_COLOURS = dict(zip(GROUPS, (*COLOURS[:4], "#999999", "#dddddd"), strict=True))

Bars = list[tuple[str, dict[str, float]]]  # a label, and the size of each group


def _paint(axes: Axes, bars: Bars, unit: str) -> None:
    ends = [0.0] * len(bars)
    for group in GROUPS:
        widths = [sizes.get(group, 0) for _, sizes in bars]
        if any(widths):
            axes.barh(range(len(bars)), widths, 0.7, ends, color=_COLOURS[group], label=group)
            ends = [end + width for end, width in zip(ends, widths, strict=True)]
    axes.set_xlim(0, max(ends) or 1)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 2.5, 5]))
    charts.label_below(axes, unit)
    charts.legend_above(axes, 3)
    charts.name_rows(axes, [label for label, _ in bars])


def _chart(bars: Bars, unit: str) -> Chart:
    height = charts.height_of_rows([label for label, _ in bars]) + 0.15
    paint = functools.partial(_paint, bars=bars, unit=unit)
    return charts.draw("profile", "Where the time goes", height, paint)


def _percentages(shares: Mapping[str, float]) -> dict[str, float]:
    return {group: 100 * share for group, share in shares.items()}


def of_run(run: Run, labels: Mapping[str, str]) -> list[Chart]:
    """A bar for each plug-in, or no chart for a run that has no profiles."""
    bars = [
        (charts.chart_label(entry, labels), _percentages(group_shares(entry)))
        for entry in run.entries
        if profile_of(entry) and is_ranked(entry)
    ]
    return [_chart(bars, "% of a round trip")] if bars else []


def by_operation(entries: Sequence[Entry]) -> Chart:
    bars: Bars = []
    for operation in OPERATIONS:
        for entry in entries:
            profile = profile_of(entry)
            assert profile is not None
            sampled = profile.operations[operation]
            shares = {group: sampled.share(count) for group, count in sampled.groups.items()}
            label = f"{operation}, {entry.label}" if len(entries) > 1 else operation
            bars.append((label, _percentages(shares)))
    return _chart(bars, "% of the operation")
