"""Sweeps: the grid, the limits and the Pareto front."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

import kembench as api
from kembench.analyze import analyze
from kembench.analyze.sweep import pareto_front
from kembench.catalog import Catalog
from kembench.cli.settings import parse_grid
from kembench.errors import InputError


def test_each_row_is_the_analysis_of_its_set(kembench, tmp_path):
    rows = kembench("analyze", "kyber512", "--set", "eta1=2..3", "--set", "DV=3, 4", "--json").json
    assert [row["overrides"] for row in rows] == [
        {"eta1": eta1, "dv": dv} for eta1 in (2, 3) for dv in (3, 4)
    ]
    # Kyber-512 itself, with the sizes and the failure rate of its specification.
    assert (rows[3]["pk_bytes"], rows[3]["ct_bytes"]) == (800, 768)
    assert rows[3]["log2_failure"] == pytest.approx(-139, abs=1)
    alone = analyze(Catalog.load().schemes["kyber512"], {"eta1": 2, "dv": 3})
    assert rows[0]["log2_failure"] == alone.best_failure.log2
    ElementTree.parse(tmp_path / "out/reports/sweep-kyber512.svg")


def test_a_set_that_is_only_larger_is_off_the_front():
    """NTRU-HRSS never fails, so a larger q costs bytes and security, and gains nothing."""
    frame = api.sweep("ntruhrss701", {"log_q": [13, 14]})
    assert list(frame.failure) == [float("-inf")] * 2
    assert list(frame.pareto) == [True, False]


def test_limits_keep_rows_and_say_what_is_left_out(kembench):
    sweep = ["analyze", "kyber512", "--set", "eta1=2..3", "--set", "dv=3,4,99"]
    result = kembench(*sweep, "--where", "ct<768", "--where", "Failure <= 2^-128", "--json")
    assert [row["overrides"] for row in result.json] == [{"eta1": 2, "dv": 3}]
    assert "Left out by the limits (ct < 768, failure <= -128): 3." in result.stderr
    assert "Not analysed (2): kyber512: dv = 99" in result.stderr
    nothing = kembench(*sweep, "--where", "ct<100")
    assert "ct < 100 is met by 0; the best is 736." in nothing.stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--set", "eta1=1..101", "--set", "dv=1..100"], "10,100 sets, and the most is 10,000"),
        (["--set", "q=1..999999999999999"], "the most is 10,000"),
        (["--set", "eta1=4..2"], "a range goes upwards"),
        (["--set", "eta1=2,wide"], "eta1 should be an integer"),
        (["--set", "dvv=2,3"], "Did you mean 'dv'?"),
        (["--set", "dv=98,99"], "dv = 98"),
        (["--where", "failure<128"], "which is negative"),
        (["--where", "securty>128"], "Did you mean 'security'?"),
        (["--where", "security"], "Quote it"),
        (["--set", "dv=3,4", "--simulate"], "cannot go with a sweep"),
    ],
)
def test_a_bad_sweep_is_refused(kembench, words, said):
    result = kembench("analyze", "kyber512", *words)
    assert result.status == 2
    assert said in result.stderr


def test_a_plain_script_sweeps_on_every_core(tmp_path):
    """It has no guard on __main__, and must still run only once."""
    script = tmp_path / "plain.py"
    script.write_text(
        "import kembench, numpy\n"
        "print('started')\n"
        "frame = kembench.sweep('kyber512', {'dv': numpy.arange(3, 11)}, where='ct>=800')\n"
        "print(*frame.ct)\n"
    )
    done = subprocess.run(
        [sys.executable, script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert done.stdout.split() == ["started", *(str(640 + 32 * dv) for dv in range(5, 11))]


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), max_size=12))
def test_the_front_is_what_nothing_beats(points):
    def beats(one, other):
        return one != other and all(a <= b for a, b in zip(one, other, strict=True))

    assert pareto_front(points) == [not any(beats(q, p) for q in points) for p in points]


@given(st.text("eta=0123.,:- ", max_size=14))
def test_any_setting_is_read_or_refused(text):
    try:
        (values,) = parse_grid([f"eta={text}"]).values()
    except InputError:
        return
    assert 0 < len(values) == len(set(values))
