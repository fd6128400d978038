"""Stored runs, and the reports made from them."""

import json
import os
import shutil
import xml.etree.ElementTree as ET

import pytest
from conftest import FORMAT_1, ROOT
from markdown_it import MarkdownIt

import kembench as package
from kembench.errors import InputError
from kembench.host.files import read_text
from kembench.records import load_run, save_run
from kembench.records.evidence import Property
from kembench.records.properties import PROPERTIES
from kembench.records.verdict import Status, Verdict, combine
from kembench.report import document
from kembench.report.fairness import unlike_work
from kembench.report.formats import junit, markdown
from kembench.report.tables import run_tables

RELEASED = sorted((ROOT / "tests/data").glob("*-format-*"))


@pytest.fixture
def run():
    return load_run(FORMAT_1)


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


def test_evidence_is_typed_and_comes_back_whole():
    """Of the stored runs, and of a kind that a later release may add."""
    files = [*RELEASED, *sorted((ROOT / "results/reference").glob("*.gz"))[:4]]
    stored = [{"replay": "x", "later": [1]}, {"same_as": ["a"], "later": {}}]
    for file in files:
        for entry in json.loads(read_text(file, 1 << 28))["entries"]:
            stored += [each["data"] for stage in entry["verdicts"].values() for each in stage]
    kinds = set()
    for data in stored:
        verdict = Verdict.model_validate(
            {"name": "", "status": "pass", "summary": "", "data": data}
        )
        assert verdict.model_dump(mode="json")["data"] == data
        kinds.add(type(verdict.evidence).__name__)
    assert kinds >= {"Digests", "Identity", "TaintEvidence", "DudectEvidence", "VerdictEvidence"}


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.name)
def test_a_released_run_opens_whole(file, tmp_path):
    again = json.loads(save_run(load_run(file), tmp_path).read_text())
    assert contains(again, json.loads(read_text(file, 1 << 28)))


def test_a_run_records_its_provenance(passes, toy, tmp_path):
    passes("check", "--from", toy("no_fault"))
    stored = load_run(next((tmp_path / "out/results").iterdir()))
    (entry,) = stored.entries
    assert (stored.command[0], stored.seed) == ("check", 1)
    assert stored.machine.cpu
    assert "-falign-functions=64" in entry.compiler.flags
    assert entry.compiler.version == stored.tools["gcc"]
    assert len(entry.source_sha256) == len(entry.binary_sha256) == 64


def test_a_failed_write_leaves_nothing(run, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="cannot write: No space left"):
        save_run(run, tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:5000], "not valid JSON"),
        (lambda text: "[]", "not a kembench run"),
        (lambda text: text.replace('"format":1', '"format":99'), "its format is 99"),
        (lambda text: text.replace('"pk_bytes"', '"pk"'), "a damaged run: entries.1.pk_bytes"),
        (lambda text: text.replace('"enc":{"median"', '"e":{"median"'), "a damaged run"),
    ],
)
def test_a_damaged_run_is_named_and_the_rest_still_report(kembench, tmp_path, damage, message):
    folder = tmp_path / "out/results"
    folder.mkdir(parents=True)
    shutil.copy(FORMAT_1, folder / "1.json")
    (folder / "2.json").write_text(damage(FORMAT_1.read_text()))
    named = kembench("report", folder / "2.json")
    assert named.status == 2
    assert f"2.json: {message}" in named.stderr
    latest = kembench("report", "--table", "nev-1")
    assert (latest.status, "2.json" in latest.stderr, "NEV-512" in latest.stdout) == (
        0,
        True,
        True,
    )
    with pytest.warns(UserWarning, match="2.json"):
        assert package.load_runs(folder)["run"].nunique() == 1


def test_the_data_frame(run):
    frame = package.load_runs(FORMAT_1)
    row = frame[(frame["id"] == run.entries[1].id) & (frame["operation"] == "enc")].iloc[0]
    timing = run.entries[1].bench.operations["enc"]
    assert (row["median"], row["ratio_low"]) == (timing.median, timing.ratio.low)
    assert (row["kat"], row["unit"]) == ("pass", "TSC ticks")


def test_unlike_work_and_unlike_hashing_are_footnoted(run):
    notes = " ".join(run_tables.comparison(run).notes)
    assert "It does hash the ciphertext; the baseline does not." in notes
    assert "It does not check its inputs; the baseline does." in notes
    assert "portable code; not the baseline's" in notes


def test_measured_properties_take_the_place_of_unknown_claims(run):
    def measure(entry, *values):
        entry.verdicts["check"] = [
            Verdict(name=name, status=Status.PASS, summary="", evidence=Property(measured=value))
            for name, value in zip(PROPERTIES, values, strict=True)
        ]

    baseline = run.entries[0]
    other = baseline.model_copy(deep=True)
    other.claims.input_checks = None
    assert unlike_work(other, baseline) == "It may or may not check its inputs; the baseline does."
    measure(other, "yes", "yes", "no", "explicit", "no")
    assert unlike_work(other, baseline) is None
    measure(baseline, "yes", "no", "yes", "implicit", "no")
    assert unlike_work(other, baseline) == (
        "It does check sk; the baseline does not. It does not wipe its secrets; the baseline does. "
        "Its rejection is explicit; the baseline's is implicit."
    )


def test_rows_are_grouped_by_level(run):
    run.entries[0].claims.level = 5
    assert list(run_tables.comparison(run).groups) == ["level 1", "level 5"]


@pytest.mark.parametrize(
    "verdicts", [[], [Status.NOT_APPLICABLE], [Status.PASS, Status.NOT_CHECKED]]
)
def test_not_checked_never_shows_as_passed(run, verdicts):
    run.entries[0].verdicts["ct"] = [Verdict(name="x", status=s, summary="") for s in verdicts]
    assert combine(verdicts) is run.status is Status.NOT_CHECKED
    assert run_tables.comparison(run).groups[""][0].cells[-1].text == "not checked"
    assert ET.fromstring(junit.render(run)).get("errors") == "1"


@pytest.mark.parametrize(
    "text", ["a_b&<c>", "a|b", "*x* _y_ `z`", "[l](u) <b>", "\\", "~~s~~ &amp;"]
)
def test_text_stays_text(run, text):
    run.entries[1].label = run.entries[1].symmetric = text
    run.entries[1].verdicts["kat"][0].summary = text
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(markdown.render(document.of_runs([run], "run")))
    )
    inline = [[(c.type, c.content) for c in t.children] for t in tokens if t.type == "inline"]
    assert [("text", text)] in inline
    assert not any(kind in ("html_inline", "link_open", "s_open") for i in inline for kind, _ in i)
    assert ET.fromstring(junit.render(run))[1].get("name") == text


def test_text_cannot_drive_the_terminal(kembench, run, tmp_path):
    run.entries[1].label = "[red]x[/]\x1b[2J"
    assert "[red]x[/]?[2J" in kembench("report", save_run(run, tmp_path)).stdout
