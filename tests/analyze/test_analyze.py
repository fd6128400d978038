"""`analyze` against published figures, direct convolution and real decoders."""

import json
import math
import os
import re
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, Result

from kembench.analyze import Law, Sum, analyze
from kembench.analyze.family import Family, place_of
from kembench.analyze.simulation import interval
from kembench.catalog import Catalog
from kembench.cli import main

SCHEMES = Catalog.load().schemes

# A coin that fails once in `odds`. With STALL set, a process hangs in its 400th trial.
COIN = """
import itertools, math, os, pathlib, time
from kembench.analyze import Failure, Instance, integer

calls = itertools.count(1)

def sizes(p):
    return {"pk": 8, "sk": 8, "ct": 8, "ss": 8}

def failures(p):
    log2 = -math.log2(integer(p, "odds", 1, 99))
    yield Failure(method="careful", log2=log2, kind="exact", assumptions="A coin.")

def problems(p):
    yield Instance("LWE", "key", 768, 768, 3329, 1, 1)

def trial(p, rng):
    if next(calls) == 400 and "STALL" in os.environ:
        pathlib.Path(os.environ["STALL"]).touch()
        time.sleep(600)
    return int(rng.integers(p["odds"]) == 0)
"""


@pytest.fixture(autouse=True)
def cold(tmp_path, monkeypatch):
    monkeypatch.setenv("KEMBENCH_BUILD", str(tmp_path / "build"))


@pytest.fixture
def run(tmp_path, capsys):
    """The command, in this process, which saves importing it for every case."""

    def call(*arguments):
        status = main(["analyze", "--out", str(tmp_path / "out"), *map(str, arguments)])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture
def coin(tmp_path):
    def write(analysis=COIN, pk=8):
        (tmp_path / "coin").mkdir()
        (tmp_path / "coin/analysis.py").write_text(analysis)
        (tmp_path / "coin/scheme.toml").write_text(
            f"[schemes.coin]\nsizes = {{ pk = {pk}, sk = 8, ct = 8, ss = 8 }}\n"
            'parameters = { odds = 16 }\n[implementations.ref]\nsources = ["empty.c"]\n'
        )
        (tmp_path / "coin/empty.c").touch()
        return "--from", tmp_path / "coin", "coin"

    return write


def family_of(name, **changes):
    family = Family.of(SCHEMES[name])
    return family, family.complete(SCHEMES[name].parameters, changes)


def costs(name):
    family, parameters = family_of(name)
    return {
        (s.problem, s.attack, s.method): (s.classical, s.quantum)
        for s in family.security(parameters)
    }


@pytest.mark.parametrize(
    ("name", "paper", "careful", "kind"),
    [
        ("kyber768", -165.1, -165.1, "bound"),
        ("oskr768", -165.1, -165.1, "bound"),
        ("nev1024", -152.8, -115.6, "bound"),
        ("cntr768", -230.3, -166, "estimate"),
    ],
)
def test_failure_by_both_methods(run, name, paper, careful, kind):
    (found,) = run(name, "--json").json
    figures = {f["method"]: f for f in found["failures"] if not f["case"]}
    assert figures["paper"]["log2"] == pytest.approx(paper, abs=0.5)
    assert figures["careful"]["log2"] == pytest.approx(careful, abs=0.5)
    assert figures["careful"]["kind"] == kind
    assert figures["careful"]["extrapolated"] == (kind == "estimate")
    assert all(figure["assumptions"] for figure in found["failures"])
    assert (found["scheme"], found["log2_failure"]) == (name, figures["careful"]["log2"])


def test_integer_outcomes_give_oskrs_printed_figure():
    figure = analyze(SCHEMES["oskr768"]).failure("paper", "integer outcomes only")
    assert figure.log2 == pytest.approx(-168.8, abs=0.1)


@pytest.mark.parametrize(
    ("name", "primal", "dual"),
    [
        ("ctru512-q512-eta2", (111, 100), (110, 100)),
        ("ctru512", (118, 107), (117, 106)),
        ("ctru768", (181, 164), (180, 163)),
        ("ctru768-q3457-eta3", (192, 174), (190, 173)),
        ("ctru768-q2048-eta3", (192, 174), (190, 173)),
        ("ctru1024", (255, 231), (252, 229)),
        ("ctru1024-q1024-eta2", (255, 231), (252, 229)),
        ("ctru1024-q3457-eta3", (269, 244), (266, 241)),
    ],
)
def test_ctru_table_2(name, primal, dual):
    found = costs(name)
    assert found["NTRU", "primal", "careful"] == pytest.approx(primal, abs=2)
    assert found["LWE", "primal", "careful"] == pytest.approx(primal, abs=2)
    assert found["LWE", "dual", "careful"] == pytest.approx(dual, abs=2)


@pytest.mark.parametrize(
    ("name", "ntru", "rlwr", "with_rounding_noise"),  # the last is from a separate calculation
    [
        ("cntr512-q512-eta3", (118, 107), (117, 106), (126, 115)),
        ("cntr512", (127, 115), (127, 115), (118, 107)),
        ("cntr512-q1024-eta6", (131, 119), (131, 119), (120, 109)),
        ("cntr768", (192, 174), (191, 173), (186, 168)),
        ("cntr768-q1024-eta4", (200, 181), (199, 181), (190, 172)),
        ("cntr1024", (255, 231), (253, 230), (253, 229)),
        ("cntr1024-q1024-eta3", (269, 244), (267, 243), (260, 236)),
    ],
)
def test_ctru_table_3(name, ntru, rlwr, with_rounding_noise):
    found = costs(name)
    assert found["NTRU", "primal", "careful"] == pytest.approx(ntru, abs=2)
    assert found["LWR", "primal", "paper"] == pytest.approx(rlwr, abs=2)
    assert found["LWR", "primal", "careful"] == pytest.approx(with_rounding_noise, abs=2)


def test_derived_sizes_are_the_declared_ones():
    analysed = [name for name, scheme in SCHEMES.items() if place_of(scheme).is_file()]
    assert {SCHEMES[n].family for n in analysed} == {
        scheme.family for scheme in SCHEMES.values() if not scheme.parts
    }
    for name in analysed:
        family, parameters = family_of(name)
        assert family.sizes(parameters) == SCHEMES[name].sizes, name


def test_the_tables(run):
    result = run("cntr768", "ntruhrss701", "rsa2048")
    text = " ".join(result.stdout.split())
    assert result.status == 0
    assert "cntr768 -230.3, estimate [1] -165.6, extrapolated estimate [2]" in text
    assert "LWR, ciphertext 186/168" in text
    assert "LWR, ciphertext, paper's method 192/174" in text
    assert "ntruhrss701 never fails, exact" in text
    assert "rsa2048 not analysed not analysed" in text


def test_json_tells_never_from_unknown(run):
    found = run("ntruhrss701", "ees251ep7", "rsa2048", "--json").json
    assert [(e["log2_failure"], e["never_fails"]) for e in found] == [
        (None, True),
        (None, True),
        (None, None),
    ]


def test_set_gives_the_figures_of_the_set_that_it_describes(run):
    (before,) = run("ctru768", "--json").json
    (changed,) = run("ctru768", "--set", "eta=3", "--set", "q2=2048", "--json").json
    (declared,) = run("ctru768-q2048-eta3", "--json").json
    assert changed["overrides"] == {"eta": 3, "q2": 2048}
    for key in "ct_bytes", "failures", "security":
        assert changed[key] == declared[key] != before[key]


def test_eta_stands_for_every_width(run):
    (found,) = run("kyber768", "--set", "eta=3", "--set", "eta2=2", "--json").json
    assert [found["parameters"][name] for name in ("eta1", "eta_e", "eta2")] == [3, 3, 2]
    assert found["log2_failure"] > -150


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ctru768 --set eta", "should be NAME=VALUE"),
        ("ctru768 --set eta=2.5", "with an integer or a word"),
        ("ctru768 --set eta=3 --set eta=4", "gives eta twice"),
        ("ctru768 --set eta=0", "ctru768: eta = 0, but the analysis covers 1 to 64"),
        ("ctru768 --set eta=wide", "eta should be an integer"),
        ("ctru768 --set etaa=3", "Did you mean 'eta'?"),
        ("nev1024 --set eta=16", "too wide to enumerate"),
        ("kyber768 --set dk=10", "only with public_key = compressed"),
        ("ntruhrss701 --set n=700", "must both have order n - 1"),
        ("ees251ep6 --set n=250", "n = 250, but it must be a prime"),
        ("ees251ep6 --set q=256", "q = 256, but it must be a prime"),
        ("rsa2048 --set eta=3", "rsa2048 has no parameter 'eta'"),
        ("--set eta=3", "name a scheme"),
        ("nev512 --trials 200", "only with --simulate"),
        ("ntruhrss701 --simulate", "fails too seldom to count"),
    ],
)
def test_bad_input_is_named(run, arguments, message):
    result = run(*arguments.split())
    assert result.status == 2
    assert message in result.stderr


def test_a_far_tail_is_that_of_exact_counting():
    """200 draws of B_2 are 800 coins."""
    for least in (0, 30, 250, 399, 400):
        ways = sum(math.comb(800, 400 + value) for value in range(least, 401))
        tail = Sum((Law.binomial(2), 200)).log2_tail(least)
        assert tail == pytest.approx(math.log2(ways) - 800, abs=1e-6)
    assert Sum((Law.binomial(2), 200)).log2_tail(401) == -math.inf


def test_the_interval_covers_errors_that_come_in_clusters():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(500):
        low, high = interval(rng.geometric(1 / 4, rng.binomial(1000, 0.02)).tolist(), 1000)
        covered += low <= 0.08 <= high
        assert high < 0.5
    assert covered >= 490


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("kyber512", {"eta": 9, "dv": 2}),
        ("cntr512", {"q2": 256, "eta": 6}),
        ("ntruhrss701", {"n": 149, "log_q": 8}),
        ("ees251ep6", {"q": 127}),
    ],
)
def test_the_careful_method_predicts_the_real_decoder(name, changes):
    family, parameters = family_of(name, **changes)
    predicted = next(f.log2 for f in family.failures(parameters) if f.method == "careful")
    rng = np.random.default_rng(1)
    errors = [count for _ in range(200) if (count := family.trial(parameters, rng))]
    low, high = interval(errors, 200)
    assert 0 < low <= 2**predicted <= high < 1


def test_the_simulation_tells_nevs_two_models_apart(run):
    noise = "--set", "eta=4", "--set", "eta_e=2"
    (found,) = run("nev1024", *noise, "--simulate", "--trials", 300, "--json").json
    level = found["simulation"]["levels"][0]
    predicted = level["log2_predicted"]
    assert predicted["paper"] < level["log2_low"] < predicted["careful"] < level["log2_high"]
    plot = ElementTree.parse(found["simulation"]["plot"]).getroot()
    strokes = set(re.findall("stroke: (#[0-9a-f]{6})", ElementTree.tostring(plot, "unicode")))
    assert strokes >= {"#d55e00", "#0072b2", "#000000"}  # both predictions, and the observation


def test_an_interrupted_simulation_resumes_to_the_same_result(run, coin, tmp_path):
    arguments, stalled = [*coin(), "--simulate", "--json"], tmp_path / "stalled"
    command = [sys.executable, "-m", "kembench", "analyze", *arguments, "--out", tmp_path / "out"]
    with subprocess.Popen(
        command, cwd=ROOT, env=os.environ | {"STALL": str(stalled)}, stderr=subprocess.PIPE
    ) as process:
        # With two workers at most, one of them reaches its 400th trial.
        os.sched_setaffinity(process.pid, sorted(os.sched_getaffinity(0))[:2])
        deadline = time.monotonic() + 120
        while not stalled.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode != 0
    (saved,) = tmp_path.glob("out/results/simulations/*.json")
    done = json.loads(saved.read_text())["trials"]
    assert 0 < done < 2000

    resumed = run(*arguments)
    assert f"resuming after {done:,}" in resumed.stderr
    saved.write_text("{")
    whole = run(*arguments)
    assert "is damaged, so this level starts again" in whole.stderr
    assert resumed.json == whole.json
    (level,) = whole.json[0]["simulation"]["levels"]
    assert level["log2_low"] < -4 < level["log2_high"]


def test_declared_sizes_that_the_parameters_do_not_give_are_a_finding(run, coin):
    result = run(*coin(pk=9))
    assert result.status == 1
    assert "schemes.coin.sizes: declares" in result.stderr


def test_a_fault_in_an_analysis_names_its_line(run, coin):
    result = run(*coin("def sizes(p):\n    return 1 / 0\n"))
    assert result.status == 2
    assert "analysis.py:2: ZeroDivisionError" in result.stderr


def test_a_stored_analysis_follows_its_source(kembench, coin, tmp_path):
    arguments = "analyze", *coin(), "--json"
    assert kembench(*arguments).json[0]["log2_failure"] == -4
    assert len(list(tmp_path.glob("build/analyses/*.json"))) == 1
    (tmp_path / "coin/analysis.py").write_text(COIN.replace("log2=log2", "log2=2 * log2"))
    assert kembench(*arguments).json[0]["log2_failure"] == -8


def test_a_scheme_without_an_analysis_cannot_be_varied(kembench, toy):
    result = kembench("analyze", "--from", toy("none", model=False), "--set", "eta=3")
    assert result.status == 2
    assert "toy has no analysis" in result.stderr
