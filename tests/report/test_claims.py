"""Each verdict on a claim, and each reason for it, from runs whose times are known."""

import math
import shutil

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from stored_runs import PAIR, fail

from kembench.analyze import Failure
from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.papers.codes import CodeIdentity
from kembench.papers.racing import races
from kembench.records.verdict import Status, Verdict
from kembench.report.claims.judgement import decide
from kembench.report.figures import FigureValue

pytest_plugins = ["stored_runs"]

HOLDS, REFUTED, OTHER = "holds", "does not hold", "under other conditions"
INCONCLUSIVE, UNTESTED = "inconclusive", "not tested"

CLAIM = """
[conditions]
code = "their NEV"
baseline = "their Kyber"
cpu = "CPU A"
compiler = "gcc"

[[claims]]
text = "Faster."
subject = "nev512/ref"
baseline = "kyber512/ref"
figure = "round_trip"
compare = "speedup"
tolerance = 0
"""
CODES = {"nev512/theirs": "Their NEV, version 2", "kyber512/theirs": "their Kyber, round 3"}
# The authors' code is 3 times as fast as the baseline; ours 4 times; ours against ours, twice.
OURS_AND_BASELINE = PAIR | {"kyber512/theirs": 120_000}
EVERYBODY = OURS_AND_BASELINE | {"nev512/theirs": 40_000}


def only_case(made):
    (judged,) = made.claims
    (case,) = judged.cases
    return case


def assert_verdict(made, verdict, remark=""):
    (judged,) = made.claims
    assert judged.verdict == verdict
    assert remark in " ".join(judged.cases[-1].remarks)


@pytest.mark.parametrize(
    ("times", "count", "claimed", "verdict", "basis", "remark"),
    [
        (EVERYBODY, 1, 2.9, HOLDS, "Their NEV against their Kyber", ""),
        (OURS_AND_BASELINE, 1, 3.9, HOLDS, "kembench against their Kyber", ""),
        (EVERYBODY, 2, 5, REFUTED, "Their NEV against their Kyber", ""),
        (EVERYBODY, 2, 3.5, REFUTED, "Their NEV against their Kyber", ""),
        (EVERYBODY, 1, 5, INCONCLUSIVE, "Their NEV against their Kyber", "needs a second"),
        (OURS_AND_BASELINE, 2, 5, INCONCLUSIVE, "kembench against their Kyber", "authors' own"),
        (OURS_AND_BASELINE, 2, 4, INCONCLUSIVE, "kembench against their Kyber", "both sides"),
        (EVERYBODY, 1, 3.5, HOLDS, "kembench against their Kyber", "own code did not confirm"),
        (PAIR, 2, 1.5, OTHER, "both sides tuned alike", "a built-in plug-in"),
        (PAIR, 2, 5, OTHER, "both sides tuned alike", "baseline is their Kyber"),
    ],
)
def test_whose_code_can_confirm_and_refute(
    store, report, times, count, claimed, verdict, basis, remark
):
    for _ in range(count):
        store(times, codes=CODES)
    made = report(f"{CLAIM}at_least = {claimed}")
    assert_verdict(made, verdict, remark)
    assert only_case(made).evidence.basis == basis


@pytest.mark.parametrize(
    ("rest", "remark"),
    [
        ('conditions.baseline = "their Kyber, round 2"', "baseline is their Kyber, round 2"),
        ('conditions.baseline = "their Ky"', "baseline is their Ky;"),
        ('conditions.cflags = "-O0"', "the paper's with -O0"),
        ('conditions.hashes = "AES"', "the paper uses AES"),
        ('conditions.transform.rejection = "explicit"', "rejection of nev512/ref is implicit"),
        ("conditions.transform.hashes_public_key = false", "nev512/ref hashes the public key"),
        ("conditions.transform.hashes_ciphertext = true", "does not hash the ciphertext"),
        ('conditions.unmet = ["on a JVM"]', "On a JVM."),
        ('cases = [{ baseline = "bat/ref", stand_in = "kyber512/ref" }]', "stands in for bat/ref"),
    ],
)
@pytest.mark.parametrize("claimed", [1, 9])
def test_an_unmet_condition_neither_confirms_nor_refutes(store, report, rest, remark, claimed):
    def state_the_transform(entries):
        for entry in entries:
            entry.claims.hashes_public_key, entry.claims.hashes_ciphertext = True, False

    for _ in range(2):
        store(OURS_AND_BASELINE, codes=CODES, change=state_the_transform)
    assert_verdict(report(f"{CLAIM}at_least = {claimed}\n{rest}"), OTHER, remark)


@pytest.mark.parametrize(
    ("rest", "remark"),
    [
        ('conditions.cpu = "Intel"', "the paper's CPU is Intel"),
        ('conditions.compiler = "clang"', "the paper's is clang"),
        ('conditions.cflags = "-O0"', "the paper's with -O0"),
        ('conditions.unmet = ["on a JVM"]', "On a JVM."),
    ],
)
def test_nor_does_the_authors_code_refute_under_other_conditions(store, report, rest, remark):
    for _ in range(2):
        store(EVERYBODY, codes=CODES)
    assert_verdict(report(f"{CLAIM}at_least = 9\n{rest}"), OTHER, remark)


def test_any_cpu_can_confirm(store, report):
    store(EVERYBODY, codes=CODES, cpu="CPU B")
    assert_verdict(report(CLAIM + "at_least = 2"), HOLDS)


def test_a_baseline_that_does_not_say_which_code_it_is(store, report):
    store({"nev512/ref": 1_000, "bat/ref": 9_000})
    made = report(CLAIM + 'at_least = 2\ncases = [{ baseline = "bat/ref" }]')
    assert_verdict(made, OTHER, "bat/ref does not say which code it is")


@pytest.mark.parametrize(
    ("rest", "verdict", "remark"),
    [
        ('cases = [{ baseline = "kyber768/ref" }]', UNTESTED, "not raced together"),
        ('cases = [{ baseline = "bat/ref" }]', UNTESTED, "no code for bat/ref"),
        ('cases = [{}, { baseline = "bat/ref" }]', INCONCLUSIVE, "no code for bat/ref"),
        ('conditions.statistic = "mean"', HOLDS, ""),
        ('conditions.hashes = "keccak"', HOLDS, ""),
    ],
)
def test_other_cases_of_a_speed_claim(store, report, rest, verdict, remark):
    store(OURS_AND_BASELINE, codes=CODES)
    assert_verdict(report(f"{CLAIM}at_least = 2\n{rest}"), verdict, remark)


@pytest.mark.parametrize(
    ("second", "remark"), [(20_000, "both sides"), (30_000, "less than the races differ")]
)
def test_races_that_disagree_refute_nothing(store, report, second, remark):
    for time in (second, 40_000):
        store({"nev512/theirs": time, "kyber512/theirs": 120_000}, codes=CODES)
    assert_verdict(report(CLAIM + "at_least = 4.5"), INCONCLUSIVE, remark)


def test_the_second_race_must_be_of_the_same_binaries_and_machine(store, report):
    store(EVERYBODY, codes=CODES, change=lambda entries: setattr(entries[-1], "binary_sha256", "x"))
    store(EVERYBODY, codes=CODES)
    store(EVERYBODY, codes=CODES, cpu="CPU A, another")
    assert [judged.verdict for judged in report(CLAIM + "at_least = 9").claims] == [
        INCONCLUSIVE
    ] * 2


def test_where_no_code_is_named_only_outside_code_refutes(store, report):
    claim = CLAIM[CLAIM.index("[[claims]]") :] + "at_least = 9\n"
    for _ in range(2):
        store(PAIR | {"mine/ref": 30_000})
    assert_verdict(report(claim), INCONCLUSIVE, "authors' own")
    assert_verdict(report(claim + 'conditions.code = "kembench"'), REFUTED)
    assert_verdict(report(claim + 'cases = [{ subject = "mine/ref" }]'), REFUTED)


def test_the_report_names_the_code_and_keeps_our_finding_beside_the_verdict(store, report):
    store(EVERYBODY, codes=CODES)
    store(EVERYBODY, codes=CODES)
    made = report(CLAIM + "at_least = 2.5")
    beside = {each.basis: each.found.value for each in only_case(made).beside}
    expected = {"kembench against their Kyber": 4, "both sides tuned alike": 2}
    assert beside == pytest.approx(expected, rel=0.02)
    said = " ".join(made.tables[1].notes + made.tables[1].caption)
    for words in ("compares their NEV with their Kyber", "Their NEV, version 2", "run0 and run1"):
        assert words in said


def test_each_machine_has_a_verdict_and_the_summary_counts_the_claim_once(store, report):
    store(EVERYBODY, codes=CODES)
    store(PAIR, cpu="CPU B")
    made = report(CLAIM + "at_least = 2.5")
    assert [(each.machine, each.verdict) for each in made.claims] == [
        ("CPU B", OTHER),
        ("CPU A", HOLDS),
    ]
    ((_, line),) = made.tables[0].lines()
    assert [cell.value for cell in line.cells[1:]] == [1, 0, 0, 0, 0]


def test_each_compiler_is_judged_apart_and_none_is_left_out(store, report):
    def built_by_clang(entries):
        for entry in entries:
            entry.compiler.label = entry.compiler.version = "clang"

    store(EVERYBODY, codes=CODES)
    store({"nev512/theirs": 9_000, "kyber512/theirs": 9_000}, codes=CODES, change=built_by_clang)
    case = only_case(report(CLAIM + "at_least = 2.5"))
    assert (case.verdict, case.evidence.basis) == (HOLDS, "Their NEV against their Kyber, with gcc")
    assert case.beside[0].basis == "Their NEV against their Kyber, with clang"


def test_sides_from_two_races_are_never_divided(store, report):
    store({"nev512/theirs": 40_000}, codes=CODES)
    store({"kyber512/theirs": 120_000}, codes=CODES)
    assert_verdict(report(CLAIM + "at_least = 2"), UNTESTED, "not raced together")


def test_a_claim_is_judged_at_the_papers_flags(store, report):
    store({"kyber512/theirs": 900_000, "nev512/theirs": 100_000}, codes=CODES, flags="-O0")
    store(EVERYBODY, codes=CODES)
    made = report(CLAIM + 'at_least = 8\nconditions.cflags = "-O0"')
    assert_verdict(made, HOLDS)
    assert only_case(made).beside[0].basis == "Their NEV against their Kyber, at -O3"
    assert_verdict(report(CLAIM + "at_least = 8"), INCONCLUSIVE)


@pytest.mark.parametrize(
    ("subject", "stage", "verdict", "remark"),
    [
        ("nev512/ref", "check", UNTESTED, "failed a check"),
        ("nev512/theirs", "kat", UNTESTED, "failed a check"),
        ("nev512/theirs", "ct", HOLDS, "timed as published"),
    ],
)
def test_code_that_failed_a_check(store, report, subject, stage, verdict, remark):
    store({"kyber512/theirs": 120_000, subject: 30_000}, codes=CODES, change=fail(stage))
    assert_verdict(report(CLAIM + "at_least = 2"), verdict, remark)


CONSTANT_TIME = '[[claims]]\ntext = "CT."\nsubject = "nev512/ref"\nfigure = "constant_time"\n'


def with_ct(status):
    def change(entries):
        entries[-1].verdicts["ct"] = [
            Verdict(name=name, status=status, summary="") for name in ("taint", "dudect")
        ]

    return change


@pytest.mark.parametrize("status", list(Status))
def test_only_a_full_pass_confirms_constant_time(store, report, status):
    expected = {
        Status.PASS: HOLDS,
        Status.FAIL: REFUTED,
        Status.EXPECTED: REFUTED,
        Status.NOT_CHECKED: UNTESTED,
        Status.NOT_APPLICABLE: UNTESTED,
    }.get(status, INCONCLUSIVE)
    store({"nev512/theirs": 9}, codes=CODES, change=with_ct(status))
    text = CONSTANT_TIME + 'conditions.code = "their NEV"'
    assert_verdict(report(text), expected)

    def another_build_that_valgrind_cannot_run(entries):
        with_ct(Status.NOT_CHECKED)(entries)
        entries[-1].binary_sha256 = "another build"

    store({"nev512/theirs": 9}, codes=CODES, change=another_build_that_valgrind_cannot_run)
    assert_verdict(report(text), expected)


@pytest.mark.parametrize("status", [Status.PASS, Status.FAIL])
def test_our_code_says_nothing_about_the_constant_time_of_theirs(store, report, status):
    store(PAIR, change=with_ct(status))
    assert_verdict(report(CONSTANT_TIME + 'conditions.code = "their NEV"'), OTHER, "their NEV")


FAILURE = 'figure = "failure"\n'


@pytest.mark.parametrize(
    ("rest", "verdict", "remark"),
    [
        (FAILURE + 'subject = "nev1024"\nat_most = -152', REFUTED, "only the lower end"),
        (FAILURE + 'subject = "nev1024"\nat_most = -120', INCONCLUSIVE, "upper bound"),
        (FAILURE + 'subject = "nev1024"\nat_most = -115', HOLDS, "upper bound"),
        (FAILURE + 'subject = "nev1024"\nat_most = -152\nmethod = "paper"', HOLDS, "estimate"),
        (FAILURE + 'subject = "oskr512"\nat_most = -142\nmethod = "paper"', REFUTED, "both upper"),
        (FAILURE + 'subject = "cntr768"\nat_most = -230', INCONCLUSIVE, "extrapolated"),
        (FAILURE + 'subject = "cntr768"\nat_most = -100', INCONCLUSIVE, "extrapolated"),
        (FAILURE + 'subject = "ntrukem701"\nat_most = -inf', HOLDS, ""),
        (FAILURE + 'subject = "saber"\nat_most = -1', UNTESTED, ""),
        ('figure = "pk"\nsubject = "nev512"\nequals = 614', REFUTED, ""),
        ('figure = "pk"\nsubject = "nev512"\nequals = 615\nconditions.unmet = ["x"]', OTHER, "X."),
    ],
)
def test_a_computed_claim_needs_no_run(report, rest, verdict, remark):
    assert_verdict(report(f'[[claims]]\ntext = "So."\ntolerance = 0\n{rest}'), verdict, remark)


def test_security_is_judged_in_the_papers_model_with_the_other_beside_it(report):
    text = 'text = "Safe."\nsubject = "cntr768"\nfigure = "classical"\nattack = "primal"'
    case = only_case(report(f"[[claims]]\n{text}\nat_least = 191\ntolerance = 0"))
    assert (case.verdict, case.evidence.found.value) == (HOLDS, 192)
    assert [(each.basis, each.found.value) for each in case.beside] == [("careful method", 186)]


@given(st.floats(-500, 0), st.floats(-500, 0))
def test_an_extrapolation_decides_nothing(found, claimed):
    failure = Failure(
        method="careful", log2=found, kind="estimate", assumptions="", extrapolated=True
    )
    assert decide(FigureValue(found, found, found, failure), (-math.inf, claimed)) == INCONCLUSIVE


@pytest.mark.parametrize(
    ("id", "stands_for", "backend", "expected"),
    [
        ("kyber768/theirs", None, "avx2", True),
        ("kyber768/theirs", None, "ref", False),
        ("kyber768/theirs", None, "avx512", False),
        ("kyber512/theirs", None, "avx2", False),
        ("kyber768-90s/avx2", None, "avx2", False),
        ("kyber768-supercop/fast", "kyber768", "avx2", True),
        ("other/fast", "kyber768/avx2", "ref", True),
        ("kyber768/theirs", "kyber768/ref", "avx2", False),
    ],
)
def test_which_plugin_of_the_named_code_plays_a_side(id, stands_for, backend, expected):
    assert (
        CodeIdentity(id, "a/b, v1", stands_for, backend).is_code("a/b", "kyber768/avx2") == expected
    )


def test_a_project_file_labels_imported_code_and_the_claims_race_it(tmp_path):
    folder = tmp_path / "toykem"
    folder.mkdir()
    sizes = {"PUBLICKEYBYTES": 800, "SECRETKEYBYTES": 1632, "CIPHERTEXTBYTES": 768, "BYTES": 32}
    (folder / "api.h").write_text("".join(f"#define CRYPTO_{k} {v}\n" for k, v in sizes.items()))
    shutil.copy(ROOT / "tests/foreign/kem.c", folder)
    (id,) = (plugin.id for plugin in Catalog.load([folder]).outside)
    project, claim = tmp_path / "kembench.toml", tmp_path / "mine.toml"
    claim.write_text(CLAIM + "at_least = 2")
    label = 'code = "their Kyber, v1"\nstands_for = "kyber512"'

    project.write_text(f'from = ["toykem"]\n[imported."{id}"]\n{label}')
    (race,) = races(Catalog.load([project]), [str(claim)])
    assert set(race.plugins) == {id, "kyber512/ref", "nev512/ref"}

    project.write_text(f'from = ["toykem"]\n[imported."kyber512/ref"]\n{label}')
    with pytest.raises(InputError, match=r"kembench\.toml: imported\.kyber512/ref: 'from' imports"):
        Catalog.load([project])


def test_changed_code_does_not_inherit_the_name_of_its_original(tmp_path):
    shutil.copy(ROOT / "tests/foreign/kem.c", tmp_path)
    (tmp_path / "scheme.toml").write_text(
        '[implementations.theirs]\nschemes = ["kyber512"]\nsources = ["kem.c"]\ncode = "a/b"\n'
        '[implementations.tuned]\nlike = "kyber512/theirs"\nschemes = ["kyber768"]'
    )
    codes = [plugin.code_label.code for plugin in Catalog.load([tmp_path]).outside]
    assert codes == ["a/b", None]
