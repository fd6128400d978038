"""`check` on planted faults."""

import xml.etree.ElementTree as ET

import pytest

FLIPS = "every bit flipped"


@pytest.mark.parametrize(
    ("fault", "test", "summary"),
    [
        ("secrets_differ", "round trips", "the two shared secrets differ in round trip 0"),
        ("constant_coins", "round trips", "pk repeats under new coins"),
        ("writes_past_end", "canaries", "keypair wrote past the end, at byte 32 of pk"),
        ("writes_before_start", "canaries", "enc wrote 3 bytes before the start of ct"),
        ("changes_input", "unchanged inputs", "dec changed byte 2 of ct"),
        ("leaves_byte_unwritten", "outputs written", "byte 31 of sk is not written"),
        ("needs_alignment", "misaligned buffers", "ct changes when the buffers are at offset 17"),
        ("clears_output_first", "overlapping buffers", "when ss is at the address of ct"),
        ("ignores_last_byte", FLIPS, "bit 0 of ciphertext byte 63 flipped, dec gives the true"),
        ("reveals_rejection", FLIPS, "reveals the rejection"),
        ("constant_rejection", FLIPS, "repeats a rejection secret"),
        ("rejects_one_bit_a_byte", FLIPS, "gives part of the true secret"),
        ("crashes_on_rejection", FLIPS, "crashed: Aborted"),
        ("exits", "round trips", "ended the process"),
        ("hangs", "round trips", "did not finish within 2 s"),
    ],
)
def test_a_fault_is_caught_without_a_model(kembench, toy, fault, test, summary):
    folder = toy(fault, "no_fault", model=False)
    result = kembench("check", "--from", folder, "--json", "--seed=1", "--deadline=2")
    verdict = result.verdicts(f"toy/{fault}")[test]
    assert (result.status, verdict["status"]) == (1, "fail")
    assert summary in verdict["summary"]
    assert result.json[1]["status"] == "pass"


def test_the_model_pins_the_rejection_secret(kembench, toy):
    result = kembench("check", "--from", toy("other_rejection_secret"), "--json")
    assert (
        "differs from the model's rejection secret at byte 9" in result.verdicts()[FLIPS]["summary"]
    )


def test_explicit_rejection_must_return_an_error(kembench, toy):
    folder = toy("reveals_rejection", "no_fault", scheme='rejection = "explicit"')
    result = kembench("check", "--from", folder, "--json")
    assert [entry["status"] for entry in result.json] == ["pass", "fail"]


def test_the_environment_cannot_skip_tests(kembench, toy):
    skipping = {"GTEST_REPEAT": "0", "GTEST_TOTAL_SHARDS": "9", "GTEST_SHARD_INDEX": "8"}
    assert kembench("check", "--from", toy("changes_input"), env=skipping).status == 1


def test_junit(kembench, toy, tmp_path):
    path = tmp_path / "junit.xml"
    kembench("check", "--from", toy("changes_input", "own_generator"), "--junit", path)
    faulty, own = ET.parse(path).getroot()
    assert faulty.find("testcase[@name='unchanged inputs']/failure") is not None
    assert (own.get("tests"), own.get("failures"), own.get("skipped")) == ("7", "0", "1")
