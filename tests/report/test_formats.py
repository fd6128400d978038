"""The full report in each format, read by the programs that users read it with."""

import csv
import json
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from urllib.parse import unquote

import pytest
from conftest import FORMAT_1, ROOT
from scipy.stats import trim_mean

from kembench.records import load_run, save_run
from kembench.report.formats import charts

pytest_plugins = ["stored_runs"]

NAMES = ["a_b&<c>", "=1+1", r"[x]\input{y}$^~%#", "</script><b>δ\u2032中"]
CHROMIUM = [
    *("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update"),
    "--disable-sync",
]
DRIVER = """<script>addEventListener("load", () => {
  const article = document.getElementById("table-comparison"), found = {};
  const names = () => [...article.querySelectorAll(".row:not([hidden]) th")]
    .map(th => th.firstChild.textContent.trim());
  found.original = names();
  for (const order of ["up", "down", "again"]) {
    article.querySelectorAll("button")[2].click();
    found[order] = names();
  }
  found.images = [...document.images].map(image => image.naturalWidth > 0);
  found.requests = performance.getEntriesByType("resource").length;
  found.overflow = document.documentElement.scrollWidth > innerWidth;
  found.bold = document.querySelectorAll("b").length;
  const filter = document.getElementById("filter");
  filter.value = "A_B"; filter.dispatchEvent(new Event("input"));
  found.filtered = names();
  document.body.textContent = encodeURIComponent(JSON.stringify(found));
});</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The full report of a run with odd names, slowest first."""
    out, run = tmp_path_factory.mktemp("formats"), load_run(FORMAT_1)
    run.entries = [run.entries[1].model_copy(deep=True) for _ in NAMES]
    for place, (entry, name) in enumerate(zip(run.entries, NAMES, strict=True)):
        entry.label = entry.symmetric = entry.verdicts["kat"][0].summary = name
        entry.bench.operations["enc"].median = 10 ** (5 - place)
        entry.verdicts["ct"][-1].evidence.curve = [(1000, 1), (2000, 20)]
    run.machine.cpu = NAMES[0]
    save_run(run, out / "results")
    command = [sys.executable, "-m", "kembench", "report", "--out", out]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return out / "reports/all"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def test_every_shipped_table_is_written(folder):
    tables = {file.stem for file in ROOT.glob("reports/*.toml")}
    assert len(tables) > 30
    for suffix in ("csv", "tex"):
        assert tables <= {file.stem for file in folder.glob(f"tables/*.{suffix}")}


@needs("pdflatex")
def test_the_latex_compiles(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-1500:]
    table = (folder / "tables/comparison.tex").read_text()
    assert re.search(r"\\caption\{.*TSC ticks.* on a\\_b\\&", table)
    assert "Build: gcc" in table
    assert not re.findall(rb"Overfull.*|Float too large.*", done.stdout)
    assert r"\toprule" in table


@needs("chromium")
@pytest.mark.parametrize("width", [1280, 500])
def test_the_page_in_a_browser(folder, tmp_path, width):
    page = tmp_path / "page.html"
    page.write_text((folder / "report.html").read_text() + DRIVER)
    options = [f"--user-data-dir={tmp_path}/profile", f"--window-size={width},800", "--dump-dom"]
    done = subprocess.run(
        [*CHROMIUM, *options, page.as_uri()], capture_output=True, text=True, check=True
    )
    found = json.loads(unquote(re.search("<body>(.*)</body>", done.stdout)[1]))
    assert found["original"] == found["down"] == found["again"] == NAMES
    assert (found["up"], found["filtered"]) == (NAMES[::-1], NAMES[:1])
    assert found["images"] == [True] * 4
    assert (found["requests"], found["overflow"], found["bold"]) == (0, False, 0)


def test_csv_keeps_numbers_and_runs_no_formula(folder):
    with (folder / "tables/comparison.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["plug-in"] for row in rows] == [NAMES[0], "'=1+1", *NAMES[2:]]
    assert [float(row["enc"]) for row in rows] == [1e5, 1e4, 1e3, 1e2]
    with (folder / "tables/nev-2.csv").open() as file:
        assert {row["source"] for row in csv.DictReader(file)} == {"kembench", "quoted"}


def test_json(folder):
    document = json.loads((folder / "report.json").read_text(), parse_constant=pytest.fail)
    assert [row["plug-in"] for row in document["tables"][0]["rows"]] == NAMES
    assert {"holds", "does not hold", "not tested"} <= {c["verdict"] for c in document["claims"]}


def test_google_benchmark_json(folder):
    results = json.loads((folder / "benchmark.json").read_text())["benchmarks"]
    repetitions = [result for result in results if result["name"] == "=1+1/dec"]
    run = load_run(FORMAT_1)
    first = run.entries[1].bench.operations["dec"].samples[0]
    nanoseconds = (
        (trim_mean(first.readings, 0.25) - first.overhead) / run.race.counter.per_second * 1e9
    )
    assert [result["time_unit"] for result in repetitions] == ["ns"] * 8
    assert repetitions[0]["real_time"] == pytest.approx(nanoseconds, rel=1e-4)


def test_charts(folder):
    for name in ("operations", "size-speed", "ratios", "dudect"):
        assert (folder / f"charts/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert NAMES[0] in "".join(ET.parse(folder / f"charts/{name}.svg").getroot().itertext())


@pytest.mark.parametrize(("slow", "logarithmic"), [(90_000, False), (9_000_000, True)])
def test_charts_take_the_labels_of_the_table_and_cut_no_bar(store, report, slow, logarithmic):
    store({"kyber512/ref": slow, "nev512/ref": 30_000})
    made = report("""
        columns = [{ title = "enc", figure = "enc" }]
        rows = [{ label = "Old", subject = "kyber512/ref" }, { label = "New", subject = "nev512/ref" }]
    """)  # noqa: E501
    drawn = {
        chart.name: ET.fromstring(chart.svg) for chart in charts.of_run(made.featured, made.labels)
    }
    for name in ("operations", "size-speed", "ratios"):
        words = "".join(drawn[name].itertext())
        assert "Old" in words
        assert "kyber512" not in words
        assert float(drawn[name].get("width").removesuffix("pt")) <= 252  # a column of IEEE's
    assert ("logarithmic" in "".join(drawn["operations"].itertext())) == logarithmic
