"""A report's folder: every format, each file written atomically."""

import json
from collections.abc import Sequence
from pathlib import Path

from kembench.host.files import write_atomically
from kembench.host.outputs import LEDGER, OutputFolder
from kembench.records import Run
from kembench.report.document import Report
from kembench.report.formats import (
    charts,
    frames,
    google_benchmark,
    html,
    latex,
    latex_macros,
    markdown,
    profile_charts,
    supercop,
)
from kembench.report.formats.charts import Chart

PAGE = "report.html"


def _files_of_report_in(folder: Path) -> list[Path]:
    """Of a report that came without its list of files. The page is always written last."""
    try:
        described = json.loads((folder / "report.json").read_bytes())
        names = [
            f"tables/{t['name']}.{form}" for t in described["tables"] for form in ("csv", "tex")
        ]
        if not {"format", "runs", "claims"} <= described.keys():
            return []
        finished = (folder / PAGE).stat().st_mtime_ns
    except (OSError, ValueError, LookupError, TypeError):
        return []
    names += ["report.md", "report.tex", "report.json", "benchmark.json", PAGE]
    drawn = [file for svg in folder.glob("charts/*.svg") for file in (svg, svg.with_suffix(".pdf"))]
    files = [*(folder / name for name in names), *drawn]
    return [file for file in files if file.is_file() and file.stat().st_mtime_ns <= finished]


def write(report: Report, timed: Run | None, folder: Path, more: Sequence[Chart] = ()) -> Path:
    """`timed` is the featured run with its samples. Returns the HTML page."""
    drawn = []
    if report.featured:
        drawn += charts.of_run(report.featured, report.labels)
        drawn += profile_charts.of_run(report.featured, report.labels)
    drawn += more
    files: dict[str, str | bytes] = {
        "report.md": markdown.render(report),
        "report.tex": latex.render(report),
        "report.json": frames.json_text(report),
    }
    if timed and timed.race:
        files["benchmark.json"] = google_benchmark.render(timed)
        files["supercop.data"] = supercop.render(timed)
    for table in report.tables:
        files[f"tables/{table.name}.csv"] = frames.csv(table)
        files[f"tables/{table.name}.tex"] = latex.render_table(table)
        files[f"tabular/{table.name}.tex"] = latex.render_tabular(table)
        files[f"macros/{table.name}.tex"] = latex_macros.render(table)
    for chart in drawn:
        files[f"charts/{chart.name}.svg"], files[f"charts/{chart.name}.pdf"] = chart.svg, chart.pdf
    files[PAGE] = html.render(report, drawn)

    if not (folder / LEDGER).exists():
        earlier = _files_of_report_in(folder)
        for file in earlier:  # a time stamp cannot prove that nobody has edited it
            write_atomically(folder / "earlier" / file.relative_to(folder), file.read_bytes())
        OutputFolder(folder).adopt(earlier)
    # What is left of an earlier report would pass for part of this one.
    OutputFolder(folder).replace_all(files)
    return folder / PAGE
