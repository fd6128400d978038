"""`check` on planted faults, in a few runs that the tests share."""

import functools
import platform
import shlex
import xml.etree.ElementTree as ET

import pytest
from conftest import KEM_SYMBOLS, ROOT, planted_at, run_kembench, write_toy
from test_check_findings import PLANTED as IN_THE_PACKED_TOY

from kembench.host import machine
from kembench.host.system import missing, packages_for
from kembench.records.properties import PROPERTIES

FLIPS = "every bit flipped"
X86 = platform.machine() == "x86_64"
NEEDS_X86 = {"aligned_load", "assembly_reads_past_block"}
CLOBBERED = "r15" if X86 else "x28"

# A fault, the test that must catch it, and words of the finding.
WITHOUT_A_MODEL = [
    ("secrets_differ", "round trips", "the two shared secrets differ in round trip 0"),
    ("constant_coins", "round trips", "every byte of sk is 7"),
    ("zero_public_key", "round trips", "every byte of pk is 0"),
    ("constant_secret_byte", "round trips", "1 bytes of ss never change, from byte 31"),
    ("exits", "round trips", "keypair ended the process"),
    ("leaves_byte_unwritten", "outputs written", "byte 31 of sk is not written"),
    ("leaves_rejection_unwritten", "outputs written", "dec reports success, but byte 0 of ss"),
    ("short_seed", "coins used", "pk depends on only 64 of the 256 bits that keypair draws"),
    ("writes_past_end", "canaries", "keypair wrote past the end, at byte 32 of pk"),
    ("writes_before_start", "canaries", "enc wrote 3 bytes before the start of ct"),
    ("changes_input", "unchanged inputs", "dec changed byte 2 of ct"),
    ("needs_alignment", "misaligned buffers", "ct changes when the buffers are at offset 17"),
    ("aligned_load", "misaligned buffers", "with the buffers at offset 1, enc crashed"),
    ("clears_output_first", "overlapping buffers", "when ss is at the address of ct"),
    ("reads_past_end", "guard pages", f"past the end of pk, in stray ({planted_at('read')})"),
    ("reads_before_start", "guard pages", "enc reads or writes before the start of pk"),
    ("restores_input", "guard pages", "enc writes to its input pk"),
    ("outgrows_thread_stack", "small stack", "keypair needs more than a thread's 128 KiB"),
    ("remembers_keys", "writable globals", f"variable, in keep_state ({planted_at('global')})"),
    ("caches_key_by_address", "earlier calls", "a round trip fails after one with another key"),
    ("copies_stale_stack", "stale stack", "the rejection secret depends on what the stack held"),
    ("shares_scratch", "concurrent calls", "among four threads"),
    ("ignores_last_byte", FLIPS, "bit 0 of ciphertext byte 63 flipped, dec gives the true"),
    ("compares_with_itself", FLIPS, "dec gives the true secret"),
    ("swaps_move_arguments", FLIPS, "true secret"),
    ("mask_is_difference", FLIPS, "true secret"),
    ("rejects_one_bit_a_byte", FLIPS, "gives part of the true secret"),
    ("reveals_rejection", FLIPS, "reveals the rejection"),
    ("constant_rejection", FLIPS, "repeats a rejection secret"),
    ("half_constant_rejection", FLIPS, "repeats part of a rejection secret"),
    ("marks_rejection", FLIPS, "bit 7 of byte 4 is set in 512 of 512 rejection secrets"),
    ("moves_all_but_one_byte", FLIPS, "of byte 31 is set in"),
    ("crashes_on_rejection", FLIPS, "byte 0 flipped, dec crashed: Aborted, in toy_dec"),
    ("differences_cancel", "changed bytes", "dec gives the true secret"),
    ("compares_as_strings", "changed bytes", "dec gives the true secret"),
    ("misreads_rejection_key", "keyed rejection", "two keys give the same rejection secret"),
    ("crashes_on_ones", "hostile inputs", "with ones in ct, dec crashed"),
    ("crashes_on_zero_key", "hostile inputs", "with zeros in pk, enc crashed"),
    ("crashes_on_half_modulus", "hostile inputs", "12-bit coefficients 2048, 2048, ... in ct"),
    ("rare_wrong_key", "differential run", "against toy/no_fault, in case"),
]
# In the other tests, the harness may use that register to count, and spin until the deadline.
ALONE = [("clobbers_register", "saved registers", f"keypair does not preserve {CLOBBERED}")]
SANITIZED = [
    ("hashes_past_buffer", "sanitizers", "AddressSanitizer: stack-buffer-overflow, in "),
    (
        "reads_past_table",
        "sanitizers",
        f"global-buffer-overflow, in stray ({planted_at('overrun')}",
    ),
    ("misaligned_word", "sanitizers", f"at {planted_at('cast')}: load of misaligned address"),
    ("overflows_on_extremes", "sanitizers", "with ones in ct, dec has undefined behaviour"),
    (
        "kernel_overflows_int",
        "sanitizers",
        f"sum, with greatest operands, it has undefined behaviour at {planted_at('product')}",
    ),
    ("assembly_reads_past_block", "memcheck", "enc: invalid read of size 16 in stray"),
    ("xors_uninitialised", "memcheck", "uninitialised data, which comes from stale_byte"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("check")


@pytest.fixture(scope="module")
def check(folder):
    """The clean toy comes first, as the reference. Equal requests share one run."""

    @functools.cache
    def run(faults, *options, **manifest):
        toy = write_toy(folder, "no_fault", *faults, **{"model": False} | manifest)
        return run_kembench(folder, "check", "--from", toy, "--json", "--seed=1", *options)

    return run


def faults_of(rows):
    return tuple(row[0] for row in rows)


def finding(result, fault, test):
    if fault in NEEDS_X86 and not X86:
        pytest.skip("the fault is written in x86-64 assembly")
    verdict = result.verdicts(f"toy/{fault}")[test]
    assert (result.status, verdict["status"]) == (1, "fail")
    assert result.json[0]["status"] == "pass", "the unchanged code must raise nothing"
    return verdict["summary"]


@pytest.mark.parametrize(("fault", "test", "words"), WITHOUT_A_MODEL)
def test_a_fault_is_caught_without_a_model(check, fault, test, words):
    assert words in finding(check(faults_of(WITHOUT_A_MODEL), "--deadline=20"), fault, test)


@pytest.mark.parametrize(("fault", "test", "words"), ALONE)
def test_a_fault_is_caught_by_its_test_alone(check, fault, test, words):
    assert words in finding(check((fault,), "--only", test), fault, test)


@pytest.mark.parametrize(("fault", "test", "words"), SANITIZED)
def test_a_fault_is_caught_when_sanitized(check, fault, test, words):
    result = check(faults_of(SANITIZED), "--sanitize", "--deadline=20")
    assert words in finding(result, fault, test)


def test_every_test_has_a_planted_fault(check):
    result = check(faults_of(SANITIZED), "--sanitize", "--deadline=20")
    assert result.verdicts().keys() == {
        *PROPERTIES,
        *(row[1] for row in WITHOUT_A_MODEL + ALONE + SANITIZED + IN_THE_PACKED_TOY),
    }
    manual = (ROOT / "docs/checks.md").read_text()
    assert [name for name in result.verdicts() if f"| {name} |" not in manual] == []


@pytest.mark.parametrize(
    ("fault", "byte"), [("other_rejection_secret", 9), ("hashes_unreplaced_key", 0)]
)
def test_the_model_pins_the_rejection_secret(check, fault, byte):
    result = check(("other_rejection_secret", "hashes_unreplaced_key"), model=True)
    assert f"the model's rejection secret at byte {byte}" in finding(result, fault, FLIPS)


@pytest.mark.parametrize(
    ("fault", "test", "words"),
    [("hangs", "round trips", "keypair"), ("hangs_on_zeros", "hostile inputs", "zeros in ct, dec")],
)
def test_a_hang_names_its_input(check, fault, test, words):
    result = check(("hangs", "hangs_on_zeros"), "--deadline=3")
    assert f"{words} did not finish within 3 s" in finding(result, fault, test)


def test_slow_calls_do_not_add_up_to_a_hang(check):
    result = check(("slow_keys",), "--only=round-trips", "--deadline=2")
    assert result.status == 0
    assert (
        "in the time allowed, 3 of 200"
        in result.verdicts("toy/slow_keys")["round trips"]["summary"]
    )


def test_a_long_differential_run_and_its_replay(check, folder):
    test, only = "differential run", "--only=differential-run"
    result = check(("rare_wrong_secret",), only, "--differential=60")
    verdict = result.verdicts("toy/rare_wrong_secret")[test]
    assert "dec differs at byte 3 of ss" in verdict["summary"]
    program, *arguments = shlex.split(verdict["data"]["replay"])
    assert (program, verdict["details"]) == ("./run.py", [f"replay: {verdict['data']['replay']}"])
    assert run_kembench(folder, *arguments, "--json").verdicts() == {test: verdict}


@pytest.mark.skipif(
    bool(missing(packages_for("check", arguments=["--fuzz"]))), reason="there is no libFuzzer"
)
def test_fuzzing_finds_a_rare_input_and_keeps_it(kembench, toy):
    def fuzz(fault, seconds):
        options = ("--from", toy(fault), "--only=fuzzing", "--json", "--seed=1")
        return kembench("check", *options, "--fuzz", seconds).verdicts()["fuzzing"]

    found = fuzz("trusts_tagged_length", 300)
    assert f"in stumble ({planted_at('length')})" in found["summary"]
    assert (ROOT / found["summary"].partition("the input is ")[2]).is_file()
    assert fuzz("trusts_tagged_length", 1)["summary"] == found["summary"]
    assert fuzz("no_fault", 1)["status"] == "pass"


def test_explicit_rejection_must_return_an_error(check):
    result = check(("reveals_rejection",), "--only", FLIPS, scheme='rejection = "explicit"')
    assert [entry["status"] for entry in result.json] == ["fail", "pass"]


def test_an_incomplete_kernel_table_is_refused(kembench, toy):
    result = kembench("kat", "--from", toy("kernel_incomplete"))
    assert result.status == 2
    assert "entry 0 of the kernel table is incomplete" in result.stdout


def test_an_unknown_test_is_bad_usage(check):
    result = check((), "--only=guard-page")
    assert (result.status, "Did you mean 'guard pages'?" in result.stderr) == (2, True)


def test_the_environment_cannot_skip_tests(kembench, toy):
    skipping = {"GTEST_REPEAT": "0", "GTEST_TOTAL_SHARDS": "9", "GTEST_SHARD_INDEX": "8"}
    assert kembench("check", "--from", toy("changes_input"), env=skipping).status == 1


def test_junit(kembench, toy, tmp_path):
    path = tmp_path / "junit.xml"
    kembench("check", "--from", toy("own_generator", "changes_input"), "--junit", path)
    clean, faulty = ET.parse(path).getroot()
    assert faulty.find("testcase[@name='unchanged inputs']/failure") is not None
    assert (clean.get("tests"), clean.get("failures"), clean.get("skipped")) == ("28", "0", "6")


@pytest.mark.skipif("sha" not in machine.features(), reason="this CPU lacks SHA-NI")
def test_code_beyond_valgrind_is_sanitized_in_part(kembench, tmp_path):
    toy = write_toy(tmp_path, "no_fault", model=False, each=f'{KEM_SYMBOLS}\nfeatures = ["sha"]')
    result = kembench("check", "--from", toy, "--sanitize", "--json")
    verdicts = result.verdicts()
    assert (result.status, verdicts["sanitizers"]["status"]) == (0, "pass")
    assert verdicts["memcheck"]["status"] == "not applicable"
    assert "all but memcheck" in result.json[0]["partial"]["check"]
