"""A report's folder: every format, each file written atomically."""

from collections.abc import Sequence
from pathlib import Path

from kembench.files import write_atomically
from kembench.report import charts, frames, google_benchmark, html, latex, markdown
from kembench.report.charts import Chart
from kembench.report.document import Report
from kembench.results import Run

PAGE = "report.html"
_OURS = ("tables/*.csv", "tables/*.tex", "charts/*.svg", "charts/*.pdf", "benchmark.json")


def write(report: Report, timed: Run | None, folder: Path, more: Sequence[Chart] = ()) -> Path:
    """`timed` is the featured run with its samples. Returns the HTML page."""
    drawn = [*(charts.of_run(report.featured) if report.featured else ()), *more]
    files: dict[str, str | bytes] = {
        "report.md": markdown.render(report),
        "report.tex": latex.render(report),
        "report.json": frames.json_text(report),
    }
    if timed and timed.race:
        files["benchmark.json"] = google_benchmark.render(timed)
    for table in report.tables:
        files[f"tables/{table.name}.csv"] = frames.csv(table)
        files[f"tables/{table.name}.tex"] = latex.render_table(table)
    for chart in drawn:
        files[f"charts/{chart.name}.svg"], files[f"charts/{chart.name}.pdf"] = chart.svg, chart.pdf
    files[PAGE] = html.render(report, drawn)

    for name, content in files.items():
        write_atomically(folder / name, content)
    # What is left of an earlier report would pass for part of this one.
    for stale in {file for pattern in _OURS for file in folder.glob(pattern)}:
        if stale.relative_to(folder).as_posix() not in files:
            stale.unlink()
    return folder / PAGE
