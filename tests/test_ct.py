"""`ct` on planted leaks, and its statistics on synthetic samples."""

import numpy as np
import pytest
from conftest import KEM_SYMBOLS, ROOT
from scipy import stats

from kembench.ct import control_plugins
from kembench.ct.dudect import LEAK, SUSPECT, Dudect, judge
from kembench.ct.taint import Taint
from kembench.ct.welch import max_t


def line_of(marker):
    lines = (ROOT / "tests/toy/faults.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if marker in line)


@pytest.fixture
def taint(kembench, toy):
    def run(fault, *options, **manifest):
        result = kembench("ct", "--no-dudect", "--json", "--from", toy(fault, **manifest), *options)
        return result.status, result.verdicts()["taint"]

    return run


@pytest.mark.parametrize(
    ("fault", "kind", "marker"),
    [
        ("branches_on_rejection", "a branch", "planted branch"),
        ("indexes_by_key", "an address", "planted index"),
    ],
)
def test_a_leak_is_named_with_function_file_and_line(taint, fault, kind, marker):
    status, verdict = taint(fault)
    assert (status, verdict["status"]) == (1, "fail")
    assert verdict["summary"] == (
        f"dec, dec_rejected: {kind} depends on a secret "
        f"in toy_dec (tests/toy/faults.c:{line_of(marker)})"
    )


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [("indexes_by_key", (0, "expected leak")), ("reads_past_end", (1, "fail"))],
)
def test_a_declared_leak_is_expected_but_a_memory_error_is_not(taint, fault, outcome):
    status, verdict = taint(fault, each=f"{KEM_SYMBOLS}\nconstant_time = false")
    assert (status, verdict["status"]) == outcome


def test_a_read_past_a_buffer_is_a_finding(taint):
    assert "enc: invalid read of size 1 in toy_enc" in taint("reads_past_end")[1]["summary"]


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("declassifies_coins", "after keypair, 0 of the 32 secret bytes of sk are tainted"),
        ("own_generator", "after keypair, 0 of the 32 secret bytes of sk are tainted"),
        ("declassifies_secret", "after enc, 0 of the 32 secret bytes of ss are tainted"),
        ("illegal_instruction", "an instruction that it cannot run"),
        ("exits", "stopped early"),
    ],
)
def test_silence_without_proof_is_not_checked(taint, fault, why):
    status, verdict = taint(fault)
    assert (status, verdict["status"]) == (2, "not checked")
    assert why in verdict["summary"]


def test_a_manifest_cannot_declare_the_whole_key_public(taint):
    status, _ = taint("indexes_by_key", scheme="public_in_sk = [{ offset = 0, bytes = 32 }]")
    assert status == 2


def test_a_crash_is_a_finding(taint):
    assert taint("crashes")[1]["summary"] == "crashed: Aborted"


def test_declassifications_are_listed(passes):
    verdict = passes("ct", "--no-dudect", "mlkem512/ref").verdicts()["taint"]
    (rho,) = verdict["data"]["declassified"]
    assert (rho["path"], rho["bytes"], rho["file"]) == ("keypair", 32, "schemes/mlwe/pke.c")
    assert "crypto_declassify" in (ROOT / rho["file"]).read_text().splitlines()[rho["line"] - 1]
    assert "declassified by the manifest: 832 bytes of sk from offset 768" in verdict["details"]


def test_no_verdict_when_a_control_misbehaves(taint):
    # The flag turns the clean control into a leaky one.
    status, verdict = taint("no_fault", "--cflags=-DPARAM_LEAK_BRANCH")
    assert status == 2
    assert verdict["summary"].startswith("no verdict: the clean control did not pass")


def test_no_verdict_when_a_planted_leak_is_missed(workspace, build):
    (clean,), programs = build([control_plugins()["clean"]], "taint", "dudect")
    blind = dict.fromkeys(control_plugins(), clean)
    assert "planted secret branch was missed" in Taint(workspace, programs["taint"]).why_unsound(
        blind
    )
    dudect = Dudect(workspace, programs["dudect"], "clock")
    assert "planted delay was missed" in dudect.why_unsound(blind, "rejection")


def test_dudect_finds_a_planted_delay(kembench, toy):
    result = kembench("ct", "--json", "--from", toy("branches_on_rejection", "no_fault"))
    leaky, clean = (result.verdicts(entry["id"])["dudect rejection"] for entry in result.json)
    assert leaky["summary"].startswith("the times differ")
    assert clean["summary"].startswith("no difference seen in 100,000 samples")


def noisy_times(delay, samples=100_000):
    rng = np.random.default_rng(1)
    classes = rng.integers(0, 2, samples, dtype=np.uint32)
    times = rng.normal(30_000, 100, samples) + delay * classes
    times += (rng.random(samples) < 0.01) * rng.exponential(200_000, samples)  # interrupts
    return classes, (times // 25 * 25).astype(np.uint32)


def test_cropping_finds_what_interrupts_hide():
    classes, times = noisy_times(delay=20)
    assert abs(stats.ttest_ind(times[classes == 0] * 1.0, times[classes == 1] * 1.0).statistic) < 3
    assert max_t(classes, times) > LEAK
    assert max_t(*noisy_times(delay=0)) < SUSPECT


def test_t_is_welchs():
    classes = np.arange(2000, dtype=np.uint32) % 2
    times = np.random.default_rng(2).integers(0, 100, 2000, dtype=np.uint32) + 1000 * classes
    first, second = times[classes == 0] * 1.0, times[classes == 1] * 1.0
    assert (
        max_t(classes, times)
        >= abs(stats.ttest_ind(first, second, equal_var=False).statistic) - 1e-6
    )
    assert max_t(classes, np.full(2000, 7, dtype=np.uint32)) == 0
    assert max_t(classes, classes + 7) > LEAK


@pytest.mark.parametrize(
    ("t_values", "status"),
    [
        ([], None),
        ([2], "pass"),
        ([6], None),
        ([6, 2], "pass"),
        ([50], None),
        ([50, 2], None),
        ([50, 2, 2], "pass"),
        ([50, 40], "fail"),
        ([50, 2, 40], "fail"),
        ([6, 7, 8], "not checked"),
        ([50, 7, 2], "not checked"),
    ],
)
def test_a_suspicion_is_repeated(t_values, status):
    assert judge(t_values) == status
