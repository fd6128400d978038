"""Table files and claims, filled from runs whose times are known."""

import itertools
import json
import math
from datetime import timedelta

import numpy as np
import pytest
from conftest import FORMAT_1
from hypothesis import given
from hypothesis import strategies as st

from kembench.analyze import Failure
from kembench.bench import statistics
from kembench.catalog import Catalog
from kembench.cli.reporting import compose
from kembench.errors import InputError
from kembench.measurements import Samples
from kembench.report.archive import Archive
from kembench.report.claims import Outcome, decide
from kembench.report.figures import Found
from kembench.results import load_run, run_files, save_run
from kembench.verdict import Status, Verdict

CATALOG = Catalog.load()
TABLE = """
title = "Mine"
baseline = "Kyber"
implementation = "ref"
paper = { name = "A paper", machine = "an abacus" }
columns = [
    { title = "enc", figure = "enc" },
    { title = "speed-up", figure = "round_trip", compare = "speedup" },
    { title = "pk", figure = "pk" },
    { title = "gates" },
]
rows = [
    { label = "Kyber", subject = "kyber512", published = [7000, "", 800, 1.50] },
    { label = "NEV", subject = "nev512" },
    { label = "Saber", subject = "saber", sizes = { pk = 992 }, published = [9000, 0.8, 992, ""] },
]
"""
CLAIM = """
[[claims]]
text = "Twice as fast."
subject = "nev512/ref"
baseline = "kyber512/ref"
figure = "round_trip"
compare = "speedup"
tolerance = 0
"""


@pytest.fixture
def store(tmp_path):
    """Stores a run in which each operation of each plug-in takes the time given, within 1 %."""
    numbers = itertools.count()

    def write(times, cpu="CPU A", flags="", change=lambda entries: None):
        run, number = load_run(FORMAT_1), next(numbers)
        template, rng = run.entries[1], np.random.default_rng(number)
        run.id, run.created = f"run{number}", run.created + timedelta(days=number)
        run.machine.cpu, run.entries = cpu, []
        for name, time in times.items():
            entry = template.model_copy(deep=True)
            entry.id = entry.label = entry.binary_sha256 = name
            entry.scheme, entry.implementation = name.split("/")
            entry.features, entry.compiler.label = [], f"gcc {flags}".strip()
            for operation in entry.bench.operations:
                noisy = (time * rng.uniform(0.99, 1.01, (8, 1)) * np.ones(10)).astype(int)
                samples = [Samples(batch=1, overhead=0, readings=list(row)) for row in noisy]
                entry.bench.operations[operation] = statistics.timing(samples, None)
            run.entries.append(entry)
        change(run.entries)
        return save_run(run, tmp_path / "out/results")

    return write


@pytest.fixture
def report(tmp_path):
    def make(text):
        (tmp_path / "mine.toml").write_text(text)
        archive = Archive.load(run_files(tmp_path.glob("out/results")))
        return compose(archive, CATALOG, [str(tmp_path / "mine.toml")]).report

    return make


def lines(table):
    return {(line.cells[0].text, line.quoted): line.cells[1:] for _, line in table.lines()}


def texts(cells):
    return [cell.text for cell in cells]


def fail(stage):
    def change(entries):
        entries[-1].verdicts[stage] = [Verdict(name="x", status=Status.FAIL, summary="")]

    return change


PAIR = {"kyber512/ref": 60_000, "nev512/ref": 30_000}


@pytest.mark.parametrize("baseline", ["Kyber", "KYBER"])
def test_measured_stands_beside_published(store, report, baseline):
    store(PAIR)
    (table,) = report(TABLE.replace('baseline = "Kyber"', f'baseline = "{baseline}"')).tables
    found = lines(table)
    assert list(found) == [("Kyber", False), ("Kyber", True), ("NEV", False), ("Saber", True)]
    assert texts(found["Kyber", True][:4]) == ["7,000", "", "800", "1.50"]
    enc, speedup, pk, gates, *statuses = found["NEV", False]
    assert (enc.value, speedup.value) == pytest.approx((30_000, 2), rel=0.02)
    assert (pk.value, gates.text, texts(statuses)) == (615, "", ["pass"] * 3)
    assert all(word in " ".join(table.caption) for word in ("CPU A", "gcc", "TSC ticks", "abacus"))


@pytest.mark.parametrize(("pk", "fills"), [(992, True), (672, False)])
def test_a_quoted_row_fills_in_for_the_same_variant_alone(store, report, pk, fills):
    store(PAIR | {"saber/clean": 120_000}, change=lambda e: setattr(e[-1], "pk_bytes", pk))
    (table,) = report(TABLE).tables
    assert (("Saber", False) in lines(table)) == fills
    assert any("another variant" in note for note in table.notes) != fills


def test_times_of_two_races_or_machines_are_never_divided(store, report):
    store({"kyber512/ref": 60_000})
    store({"nev512/ref": 30_000})
    store({"nev512/ref": 10_000, "kyber512/ref": 60_000}, cpu="CPU B")
    b, a = report(TABLE).tables
    assert (b.title, a.title) == ("Mine; CPU B", "Mine; CPU A")
    assert lines(b)["NEV", False][1].value == pytest.approx(6, rel=0.02)
    assert lines(a)["NEV", False][1].text == "not timed"


def test_a_status_is_that_of_the_very_binary(store, report):
    def unchecked(entries):
        for entry in entries:
            entry.verdicts = {}
        entries[1].binary_sha256 = "rebuilt"

    store(PAIR)
    store(PAIR, change=unchecked)
    found = lines(report(TABLE).tables[0])
    assert texts(found["Kyber", False][-3:]) == ["pass"] * 3
    assert texts(found["NEV", False][-3:]) == ["not checked"] * 3


def test_a_finding_is_not_outvoted_and_takes_the_rank(store, report):
    store(PAIR, change=fail("check"))
    store(PAIR)
    made = report(TABLE + CLAIM + "at_least = 1.5")
    cells = lines(made.tables[-1])["NEV", False]
    assert texts([cells[1], *cells[-3:]]) == ["not ranked", "pass", "FAIL", "pass"]
    assert made.claims[0].outcome is Outcome.NOT_TESTED


@pytest.mark.parametrize(
    ("rest", "outcome", "remark"),
    [
        ("at_least = 1.9", "holds", ""),
        ("at_least = 2.1", "does not hold", ""),
        ("at_least = 2", "inconclusive", ""),
        ('at_least = 1.9\nconditions.statistic = "mean"', "holds", ""),
        ('at_least = 1.9\nconditions.hashes = "keccak"', "holds", ""),
        ('at_least = 9\nconditions.cflags = "-O0"', "under other conditions", "paper with -O0"),
        ('at_least = 9\nconditions.hashes = "AES"', "under other conditions", "the paper AES"),
        (
            'at_least = 1\nconditions.transform.rejection = "explicit"',
            "under other conditions",
            "rejection: implicit",
        ),
        ('at_least = 1\nconditions.unmet = ["on a JVM"]', "under other conditions", "on a JVM"),
        ('at_least = 1\ncases = [{ baseline = "kyber768/ref" }]', "not tested", "not raced"),
        ('at_least = 1\ncases = [{ baseline = "bat/ref" }]', "not tested", "no code for bat/ref"),
        (
            'at_least = 1\ncases = [{ baseline = "bat/ref", stand_in = "kyber512/ref" }]',
            "under other conditions",
            "stands in",
        ),
        ('at_least = 1\ncases = [{}, { baseline = "bat/ref" }]', "inconclusive", "no code"),
    ],
)
def test_a_speed_claim(store, report, rest, outcome, remark):
    store(PAIR)
    (judged,) = report(CLAIM + rest).claims
    assert judged.outcome == outcome
    assert remark in " ".join(judged.tests[-1].remarks)


def test_a_claim_is_judged_on_the_papers_flags(store, report):
    store({"kyber512/ref": 900_000, "nev512/ref": 100_000}, flags="-O0")
    store(PAIR)
    assert report(CLAIM + 'at_least = 8\nconditions.cflags = "-O0"').claims[0].outcome == "holds"
    assert report(CLAIM + "at_least = 8").claims[0].outcome == "does not hold"


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda e: None, "holds"),
        (fail("ct"), "does not hold"),
        (lambda e: e[1].verdicts.clear(), "not tested"),
    ],
)
def test_a_claim_of_constant_time(store, report, change, outcome):
    store(PAIR, change=change)
    text = '[[claims]]\ntext = "CT."\nsubject = "nev512/ref"\nfigure = "constant_time"'
    assert report(text).claims[0].outcome == outcome

    def unchecked(entries):
        entries[1].binary_sha256 = "another build"
        entries[1].verdicts["ct"] = [Verdict(name="x", status=Status.NOT_CHECKED, summary="")]

    store(PAIR, flags="-mavx512f", change=unchecked)
    assert report(text).claims[0].outcome == outcome


@pytest.mark.parametrize(
    ("rest", "outcome"),
    [
        ('subject = "nev1024"\nat_most = -152', "does not hold"),
        ('subject = "nev1024"\nat_most = -152\nmethod = "paper"', "holds"),
        ('subject = "cntr768"\nat_most = -230', "inconclusive"),
        ('subject = "ntrukem701"\nat_most = -inf', "holds"),
        ('subject = "saber"\nat_most = -1', "not tested"),
    ],
)
def test_a_failure_claim_needs_no_run(report, rest, outcome):
    text = f'[[claims]]\ntext = "Rare."\nfigure = "failure"\ntolerance = 0\n{rest}'
    assert report(text).claims[0].outcome == outcome


@given(st.floats(-500, 0), st.floats(-500, 0))
def test_an_extrapolation_never_refutes(found, claimed):
    failure = Failure(
        method="careful", log2=found, kind="estimate", assumptions="", extrapolated=True
    )
    assert decide(Found(found, found, found, failure), (-math.inf, claimed)) != "does not hold"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('figure = "enc"', 'figure = "encaps"', "columns.0.figure: should be"),
        ("compare =", "compair =", "Did you mean 'compare'?"),
        ("[7000,", "[7,000,", "not valid TOML"),
        ("[7000,", "[", "3 published figures for 4 columns"),
        ('baseline = "Kyber"', 'baseline = "X"', "its baseline 'X' is the label of no row"),
        ('figure = "pk"', 'figure = "quantum", estimator = "theirs"', "never mixes estimators"),
    ],
)
def test_a_bad_table_file(report, old, new, message):
    with pytest.raises(InputError, match=r"mine\.toml") as error:
        report(TABLE.replace(old, new))
    assert message in str(error.value)


def test_plugins_named_on_the_command_line(store, kembench):
    store(PAIR | {"mlkem512/ref": 15_000})
    (table,) = kembench("report", "NEV512/ref", "mlkem512/ref", "--json").json["tables"]
    assert [row["ratio"] for row in table["rows"]] == pytest.approx([1, 0.5], rel=0.02)


def test_history(store, kembench, tmp_path):
    for commit, count in (("a" * 40, 1000), ("b" * 40, 1100)):
        path = store(PAIR)
        run = json.loads(path.read_text())
        run["commit"] = {"revision": commit, "modified": False}
        run["entries"][1]["bench"]["footprint"]["instructions"] = {"enc": count}
        path.write_text(json.dumps(run))
    (table,) = kembench("report", "--history", "nev512/ref", "--json").json["tables"]
    changes = [(row["commit"], row["change"]) for row in table["rows"]]
    assert changes == [("aaaaaaaa", None), ("bbbbbbbb", pytest.approx(10))]
    assert "bbbbbbbb" in (tmp_path / "out/reports/history/charts/instructions-1.svg").read_text()


def test_an_interrupted_call_does_not_move_the_mean():
    samples = [Samples(batch=1, overhead=0, readings=[100, 100, 100, 300, 3_000_000])]
    assert statistics.timing(samples, None).mean == 150
