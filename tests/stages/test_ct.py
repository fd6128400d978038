"""`ct` on planted leaks, and its statistics on synthetic samples."""

import functools
import os
import shlex
import shutil

import numpy as np
import pytest
from conftest import KEM_SYMBOLS, ROOT, planted_at, run_kembench, write_toy
from scipy import stats

from kembench.records.evidence import DIVISION, SQUARE_ROOT
from kembench.runner.counter import Counter
from kembench.runner.disassembly import PROBES_DIVISIONS
from kembench.stages.ct.checks import control_plugins
from kembench.stages.ct.dudect import (
    LEAK,
    MARGIN_CYCLES,
    SUSPECT,
    Dudect,
    judge,
    margin_of,
    measure,
)
from kembench.stages.ct.matrix import LEVELS, installed_compilers
from kembench.stages.ct.sign import sign_z, smallest_delay
from kembench.stages.ct.taint import Taint
from kembench.stages.ct.welch import max_t

needs_probes = pytest.mark.skipif(not PROBES_DIVISIONS, reason="they are for x86-64 and Arm")

UNPROVEN = [
    ("declassifies_coins", "after keypair, 0 of the 32 secret bytes of sk are tainted"),
    ("own_generator", "after keypair, 0 of the 32 secret bytes of sk are tainted"),
    ("declassifies_secret", "after enc, 0 of the 32 secret bytes of ss are tainted"),
    ("illegal_instruction", "an instruction that it cannot run: ud2 in "),
    ("exits", "stopped early"),
]
TAINTED = (
    *("no_fault", "branches_on_rejection", "indexes_by_key", "reads_past_end", "crashes"),
    *("secret_dividends", "secret_divisors", "secret_floats", "public_divisions"),
    *(fault for fault, _ in UNPROVEN),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ct")


@pytest.fixture(scope="module")
def taints(folder):
    """The taint verdict of each fault. Equal requests share one run."""

    @functools.cache
    def run(faults=TAINTED, *options, **manifest):
        toy = write_toy(folder, *faults, **manifest)
        result = run_kembench(folder, "ct", "--no-dudect", "--json", "--from", toy, *options)
        return {fault: result.verdicts(f"toy/{fault}")["taint"] for fault in faults}

    return run


@pytest.fixture
def taint(kembench, toy):
    def run(fault, *options, **manifest):
        result = kembench("ct", "--no-dudect", "--json", "--from", toy(fault, **manifest), *options)
        return result.status, result.verdicts()["taint"]

    return run


@pytest.mark.parametrize(
    ("fault", "kind", "marker"),
    [("branches_on_rejection", "a branch", "branch"), ("indexes_by_key", "an address", "index")],
)
def test_a_leak_is_named_with_function_file_and_line(taints, fault, kind, marker):
    assert (taints()[fault]["status"], taints()["no_fault"]["status"]) == ("fail", "pass")
    assert taints()[fault]["summary"] == (
        f"dec, dec_rejected: {kind} depends on a secret in toy_dec ({planted_at(marker)})"
    )


def test_a_declared_leak_is_expected_but_a_memory_error_is_not(taints):
    found = taints(
        ("indexes_by_key", "reads_past_end"), each=f"{KEM_SYMBOLS}\nconstant_time = false"
    )
    assert [verdict["status"] for verdict in found.values()] == ["expected leak", "fail"]


def test_a_read_past_a_buffer_is_a_finding(taints):
    assert "enc: invalid read of size 1 in stray" in taints()["reads_past_end"]["summary"]


@pytest.mark.parametrize(("fault", "why"), UNPROVEN)
def test_silence_without_proof_is_not_checked(taints, fault, why):
    assert taints()[fault]["status"] == "not checked"
    assert why in taints()[fault]["summary"]


@needs_probes
@pytest.mark.parametrize(("fault", "count"), [("secret_dividends", 5), ("secret_divisors", 4)])
def test_one_secret_bit_is_found_in_a_division_of_every_form(taints, fault, count):
    findings = taints()[fault]["data"]["findings"]
    assert {(f["kind"], f["file"]) for f in findings} == {
        ("a division has a secret operand", "tests/toy/leaks.h")
    }
    assert len({f["line"] for f in findings}) == count


@needs_probes
def test_one_secret_bit_is_found_in_floating_point_divisions_and_roots(taints):
    findings = taints()["secret_floats"]["data"]["findings"]
    assert sorted(f["kind"] for f in findings) == [DIVISION] * 5 + [SQUARE_ROOT] * 3
    assert len({f["line"] for f in findings}) == 8


@needs_probes
def test_a_public_division_passes_with_secrets_in_the_same_registers(taints):
    verdict = taints()["public_divisions"]
    assert verdict["status"] == "pass"
    assert verdict["data"]["divisions"] >= taints()["no_fault"]["data"]["divisions"] + 13


@needs_probes
@pytest.mark.skipif(not shutil.which("clang-19"), reason="clang-19 is not installed")
def test_the_matrix_finds_what_a_compiler_makes_of_clean_source(folder):
    toy = write_toy(folder, "leaks_when_compiled")
    result = run_kembench(folder, "ct", "--matrix", "--cc=clang-19", "--from", toy)
    *_, compilers, levels, row, _, _ = (line.split() for line in result.stdout.splitlines())
    assert (result.status, compilers, tuple(levels)) == (1, ["clang-19"], LEVELS)
    assert row == ["toy/leaks_when_compiled", "D", "B", "B", "B", "B", "BD"]
    assert f"a secret operand in leak ({planted_at('division')})" in result.stdout

    _, *replay = shlex.split(result.stdout.rpartition("replay: ")[2].partition("\n")[0])
    findings = run_kembench(folder, *replay, "--json").verdicts()["taint"]["data"]["findings"]
    assert {f["function"] for f in findings} == {"leak", "spread_bits", "scan_table"}


def test_each_compiler_is_in_the_matrix_once(tmp_path, monkeypatch):
    for name in ("gcc-12", "gcc-13", "gcc-ar-12", "clang-19", "clang-tidy-19"):
        (tmp_path / name).touch(0o755)
    (tmp_path / "gcc").symlink_to("gcc-12")
    monkeypatch.setenv("PATH", f"{tmp_path}:{tmp_path / 'missing'}")
    assert installed_compilers() == ["gcc", "gcc-13", "clang-19"]


def test_a_manifest_cannot_declare_the_whole_key_public(taint):
    status, _ = taint("indexes_by_key", scheme="public_in_sk = [{ offset = 0, bytes = 32 }]")
    assert status == 2


def test_a_crash_is_a_finding(taints):
    assert taints()["crashes"]["summary"] == "crashed: Aborted"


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


def test_controls_that_behaved_run_again_only_under_another_valgrind(taint, tmp_path, monkeypatch):
    wrapper, calls = tmp_path / "valgrind", tmp_path / "calls"
    command = f'#!/bin/sh\necho "$*" >> {calls}\nexec {shutil.which("valgrind")} OPTION "$@"\n'
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def status_and_runs(option):
        wrapper.write_text(command.replace("OPTION", option))
        wrapper.chmod(0o755)
        calls.write_text("")
        status, _ = taint("no_fault")
        return status, calls.read_text().count("--xml=yes")

    assert status_and_runs("") == (0, 4)
    assert status_and_runs("") == (0, 1)
    for _ in range(2):  # a valgrind that is blind is never taken on trust
        assert status_and_runs("--undef-value-errors=no") == (2, 1)


def test_no_verdict_when_a_planted_leak_is_missed(workspace, build):
    (clean,), programs = build([control_plugins()["clean"]], "taint", "dudect")
    blind = dict.fromkeys(control_plugins(), clean)
    assert "planted secret branch was missed" in Taint(workspace, programs["taint"]).why_unsound(
        blind
    )
    dudect = Dudect(workspace, programs["dudect"], Counter(name="clock", unit="ns", per_second=1e9))
    assert "planted delay was missed" in dudect.why_unsound(blind, "rejection")


def test_dudect_finds_a_planted_delay(kembench, toy):
    faults = ("branches_on_rejection", "branches_on_message", "no_fault")
    result = kembench("ct", "--json", "--from", toy(*faults))
    on_rejection, on_message, clean = (result.verdicts(f"toy/{fault}") for fault in faults)
    assert on_rejection["dudect rejection"]["summary"].startswith("the times differ")
    assert on_rejection["dudect rejection"]["data"]["sign_z"][-1] > LEAK
    assert on_message["dudect message"]["summary"].startswith("the times differ")
    assert clean["dudect rejection"]["summary"].startswith("no difference seen in ")
    assert clean["dudect rejection"]["data"]["smallest_delay"] > 0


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


def test_the_sign_test_finds_what_drift_hides():
    classes, times = noisy_times(delay=20)
    times += np.linspace(0, 1e6, len(times)).astype(np.uint32)
    assert max_t(classes, times) < SUSPECT
    assert sign_z(classes, times) > LEAK
    assert sign_z(*noisy_times(delay=0)) < SUSPECT


def test_z_is_the_sign_tests():
    # Class 1 is slower in 8 pairs and faster in 1; a tie and a pair of one class do not count.
    classes = np.array([0, 1] * 4 + [1, 0] * 4 + [0, 1] + [0, 1] + [1, 1], dtype=np.uint32)
    times = np.array([5, 6] * 4 + [9, 2] * 4 + [7, 3] + [4, 4] + [1, 8], dtype=np.uint32)
    assert sign_z(classes, times) == pytest.approx((8 - 1) / 3)


def test_the_smallest_delay_would_have_shown():
    delay = smallest_delay(*noisy_times(delay=0), LEAK)
    assert sign_z(*noisy_times(1.1 * delay)) > LEAK > sign_z(*noisy_times(delay / 2))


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


@pytest.mark.parametrize(("shift", "shows"), [(3, False), (20, True)])
def test_a_difference_within_the_margin_is_none(shift, shows):
    rng = np.random.default_rng(1)
    classes = rng.integers(0, 2, 100_000).astype(np.uint32)
    times = (rng.normal(1200, 15, len(classes)) + shift * classes) // 26 * 26  # a coarse counter
    times = times.astype(np.uint32)
    assert max_t(classes, times) > LEAK
    assert (max_t(classes, times, MARGIN_CYCLES) > SUSPECT) == shows


@pytest.mark.parametrize(
    ("hertz", "steps_per_second"),
    [(24e6, 24e6), (19.2e6, 19.2e6), (1e9, 24e6), (2.45e9, 100e6), (1e9, 1e9)],
)
@pytest.mark.parametrize("noise_ns", [2, 20])
@pytest.mark.parametrize(("delay_ns", "shows"), [(0, False), (3, False), (12, True), (30, True)])
def test_a_timer_of_any_rate_gives_the_same_verdict(
    hertz, steps_per_second, noise_ns, delay_ns, shows
):
    rng = np.random.default_rng(1)
    classes = rng.integers(0, 2, 100_000, dtype=np.uint32)
    start = rng.random(len(classes))
    end = start + (rng.normal(1000, noise_ns, len(classes)) + delay_ns * classes) / 1e9
    first, last = (
        np.floor(np.floor(moment * steps_per_second) * hertz / steps_per_second)
        for moment in (start, end)
    )
    margin = margin_of(Counter(name="cntvct", unit="ticks", per_second=hertz))
    measured = measure(classes, (last - first).astype(np.uint32), margin)
    for statistic in (measured.max_t, measured.sign_z):
        assert statistic > LEAK if shows else statistic <= SUSPECT
    assert 3 < measured.smallest_delay / hertz * 1e9 < 12
