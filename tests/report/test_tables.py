"""Table files, filled from runs whose times are known."""

import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stored_runs import CATALOG, PAIR, fail

from kembench.errors import InputError
from kembench.papers.definition import Quantity
from kembench.records import statistics
from kembench.records.measurements import Samples
from kembench.report.figures import number_text
from kembench.workflows import reporting

pytest_plugins = ["stored_runs"]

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


def lines(table):
    return {(line.cells[0].text, line.quoted): line.cells[1:] for _, line in table.lines()}


def texts(cells):
    return [cell.text for cell in cells]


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


@pytest.mark.parametrize(("stage", "name"), [("check", "small stack"), ("ct", "taint")])
def test_the_right_bytes_keep_their_ratio_with_a_mark(store, report, stage, name):
    store(PAIR, change=fail(stage, name))
    table = report(TABLE).tables[-1]
    ratio = lines(table)["NEV", False][1]
    assert ratio.value is not None
    assert f"{ratio.marks} nev512/ref is ranked, but it fails {name} ({stage})." in table.notes


def test_a_finding_is_not_outvoted_and_takes_the_rank(store, report):
    store(PAIR, change=fail("check"))
    store(PAIR)
    made = report(TABLE)
    cells = lines(made.tables[-1])["NEV", False]
    assert texts([cells[1], *cells[-3:]]) == ["not ranked", "pass", "FAIL", "pass"]


def test_a_comparison_follows_from_the_times_beside_it(store, report):
    def one_slow_process(entries):
        for operation, timing in entries[1].bench.operations.items():
            timing.samples[0].readings = [4 * each for each in timing.samples[0].readings]
            entries[1].bench.operations[operation] = statistics.timing(timing.samples, None)

    store(PAIR, change=one_slow_process)
    text = TABLE.replace('"round_trip"', '"enc"').replace('"an abacus"', '"x", statistic = "mean"')
    found = lines(report(text).tables[0])
    time, speedup = found["NEV", False][:2]
    assert speedup.value == pytest.approx(found["Kyber", False][0].value / time.value)
    assert speedup.interval[0] <= speedup.value < 1.5 < 2 < speedup.interval[1]


def test_a_reversed_column_compares_the_baseline_with_the_row(store, report):
    store(PAIR)
    text = TABLE.replace('"speedup" }', '"speedup", reverse = true }')
    text = text.replace('figure = "pk" }', 'figure = "pk", compare = "excess", reverse = true }')
    _, speedup, excess = lines(report(text).tables[0])["NEV", False][:3]
    assert speedup.value == pytest.approx(0.5, rel=0.02)
    assert excess.value == pytest.approx(100 * (800 / 615 - 1))


def test_each_plugin_of_a_row_has_its_own_note_on_symmetric_code(store, report):
    def name_the_code(entries):
        for entry in entries:
            entry.symmetric = f"Keccak, code for {entry.implementation}"

    store(PAIR | {"nev512/avx2": 9_000}, change=name_the_code)
    text = TABLE.replace('title = "gates"', 'title = "v", figure = "enc", implementation = "avx2"')
    (table,) = report(text).tables
    notes = {note.partition(" ")[0]: note for note in table.notes}
    cells = lines(table)["NEV", False]
    assert "code for ref" in notes[cells[0].marks]
    assert "code for avx2" in notes[cells[3].marks]


def test_tables_at_several_flags_say_which(store, report):
    store(PAIR)
    store(PAIR, flags="-O0")
    titles = [table.title for table in report('cflags = ["-O0", "-O3"]' + TABLE).tables]
    assert titles == ["Mine; built with -O0", "Mine; built with -O3"]


def test_a_race_of_named_code_makes_no_table_from_a_few_cells(store, report):
    store(PAIR)
    store({"nev512/ref": 9, "kyber512/theirs": 9}, cpu="CPU B", codes={"kyber512/theirs": "x"})
    assert [table.title for table in report(TABLE).tables] == ["Mine"]


@given(st.floats(1e-9, 1e9), st.sampled_from([None, "ratio"]))
def test_a_number_has_no_exponent(value, compare):
    text = number_text(value, Quantity(figure="enc", compare=compare))
    assert float(text.replace(",", "")) == pytest.approx(value, rel=0.05)
    assert "e" not in text.lower()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('figure = "enc"', 'figure = "encaps"', "columns.1.figure: should be"),
        ("compare =", "compair =", "Did you mean 'compare'?"),
        ("[7000,", "[7,000,", "not valid TOML"),
        ("[7000,", "[", "3 published figures for 4 columns"),
        ('baseline = "Kyber"', 'baseline = "X"', "its baseline 'X' is the label of no row"),
        ('"NEV", s', '"Kyber", s', "rows.2 ('Kyber'): another row has this label"),
        ('"NEV", s', "'NEV', latex = '\\emph{NEV', s", "rows.2.latex: its braces or dollar signs"),
        ('"NEV", s', "'NEV', latex = '5%', s", "rows.2.latex: a % would hide"),
        ('"NEV", s', "'NEV', machine = 'x', s", "describe 'published' figures"),
        ('figure = "pk"', 'figure = "cost"', "columns.3: 'cycles_per_byte' goes with"),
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


def test_columns_of_memory_instructions_hashing_and_cost(store, report):
    def measured(entries):
        for factor, entry in enumerate(entries, 1):
            footprint = entry.bench.footprint
            footprint.stack_bytes = {"keypair": 100, "enc": 300 * factor, "dec": 200}
            footprint.instructions = {"keypair": 1, "enc": 20, "dec": 300}
            footprint.code_bytes, footprint.hash_share = 5000, 0.25
            entry.pk_bytes, entry.ct_bytes = 600, 400
            for timing in entry.bench.operations.values():
                timing.median = 30_000

    store(PAIR, change=measured)
    (table,) = report("""
        plugins = ["kyber512/ref", "nev512/ref"]
        columns = [
            { title = "a", figure = "stack" },
            { title = "b", figure = "stack", operation = "dec" },
            { title = "c", figure = "stack", compare = "ratio" },
            { title = "d", figure = "code" },
            { title = "e", figure = "instructions" },
            { title = "f", figure = "hashing" },
            { title = "g", figure = "cost", cycles_per_byte = 1000, unit = "kilocycles" },
        ]
    """).tables
    cells = lines(table)["nev512/ref", False]
    assert texts(cells) == ["600", "200", "2.00", "5,000", "321", "25%", "1,090.0", *["pass"] * 3]
    assert "1,000 cycles for each byte" in " ".join(table.notes)


def test_the_best_is_bold_only_where_the_race_shows_it(store, report):
    times = {"kyber512/ref": 30_000, "mlkem512/ref": 30_010, "nev512/ref": 40_000}
    store(times | {"ctru512/ref": 1_000}, change=fail("kat"))
    (table,) = report("""
        implementation = "ref"
        columns = [
            { title = "enc", figure = "enc", best = "lowest" },
            { title = "pk", figure = "pk", best = "lowest" },
        ]
        rows = [
            { label = "Kyber", subject = "kyber512" },
            { label = "as fast", subject = "mlkem512" },
            { label = "slower", subject = "nev512" },
            { label = "wrong", subject = "ctru512" },
            { label = "BAT", published = [5, 521], source = "its paper" },
        ]
    """).tables
    bold = [[label for (label, _), cells in lines(table).items() if cells[i].best] for i in (0, 1)]
    assert bold == [["Kyber", "as fast"], ["BAT"]]


def test_a_named_run_keeps_the_verdicts_of_other_runs(store, kembench, tmp_path):
    def unchecked(entries):
        for entry in entries:
            entry.verdicts = {}

    store(PAIR, change=fail("ct"))
    named = store(PAIR, change=unchecked)
    store({"kyber512/ref": 1, "nev512/ref": 1}, cpu="CPU B", change=unchecked)
    (tmp_path / "mine.toml").write_text(TABLE)
    (table,) = kembench("report", named, "--table", tmp_path / "mine.toml", "--json").json["tables"]
    assert [row["ct"] for row in table["rows"] if row["source"] == "kembench"] == ["pass", "FAIL"]


def test_the_reference_run_yields_to_the_users_own(store, tmp_path, monkeypatch):
    def titles(*tables):
        made, _ = reporting.from_results(results, CATALOG, [*tables, str(tmp_path / "mine.toml")])
        return [(table.name, table.facts["machine"]) for table in made.report.tables], made

    results = tmp_path / "out/results"
    monkeypatch.setattr(reporting, "data_root", lambda: results.parent)
    (tmp_path / "mine.toml").write_text(TABLE)
    shutil.move(store(PAIR, cpu="theirs"), results / "reference.json")
    found, made = titles()
    assert found == [("mine", "theirs")]
    assert "reference run" in made.report.tables[0].caption[-1]
    store(PAIR, cpu="ours")
    assert titles()[0] == [("mine", "ours")]
    assert titles("nev-2")[0] == [("nev-2", "ours"), ("nev-2.2", "theirs"), ("mine", "ours")]


@pytest.mark.parametrize(("pk", "fills"), [(992, True), (672, False)])
def test_a_row_is_filled_under_another_name_and_implementation(store, report, pk, fills):
    times = PAIR | {"saber2/ref": 900_000, "saber2/asm": 120_000}

    def resize(entries):
        entries[-1].pk_bytes = entries[-2].pk_bytes = pk

    store(times, change=resize)
    keys = 'subject = "saber", also_named = ["saber2"], implementations = { ref = "asm" }'
    (table,) = report(TABLE.replace('subject = "saber"', keys)).tables
    row = lines(table).get(("Saber", False))
    assert (row and row[0].value) == (pytest.approx(120_000, rel=0.02) if fills else None)


def test_a_row_is_timed_only_in_the_implementations_that_it_lists(store, report):
    store(PAIR)
    keys = 'subject = "nev512", implementations = { avx2 = "avx2" }'
    (table,) = report(TABLE.replace('subject = "nev512"', keys)).tables
    assert lines(table)["NEV", False][0].value is None
