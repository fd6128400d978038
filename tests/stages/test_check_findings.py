"""Other encodings, public rejection secrets, short seeds and dropped failures, planted in a toy."""

import functools
import json
import re

import pytest
from conftest import ROOT, run_kembench
from user_code import write_kem

ENCODINGS, REJECTION, ALLOCATIONS = "other encodings", "secret rejection", "failed allocations"
COINS, DISTINCT = "coins used", "distinct secrets"
TIGHT_PART = "packed_in_ct = [{ first_bit = 2304, count = 32, width = 16, modulus = 65521 }]"

# A fault, the test that must catch it, and words of the finding.
PLANTED = [
    ("reduces_unaligned_part", ENCODINGS, "with 3329 added to the 12-bit field that starts in"),
    ("reduces_big_endian_part", ENCODINGS, "with 769 added to the 10-bit big-endian field"),
    ("reduces_signed_part", ENCODINGS, "with 4591 added to the 16-bit field"),
    ("reduces_digits", ENCODINGS, f"with {769**3} added to the 29-bit field"),
    ("reduces_interleaved_part", ENCODINGS, "dec gives the true secret"),
    ("accepts_modulus", ENCODINGS, "with 3329 added"),
    ("ignores_padding", ENCODINGS, "bit 7 of ciphertext byte 128 flipped, dec gives the true"),
    ("rejects_by_key_hash", REJECTION, "anyone can compute it"),
    ("rejects_by_unknown_hash", REJECTION, "anyone can compute it"),
    ("rejects_by_matrix_seed", REJECTION, "anyone can compute it"),
    ("rejects_by_message", REJECTION, "with zeros in all but the last byte of ct"),
    ("short_key_seed", COINS, "pk depends on only 96 of the 512 bits that keypair draws; 128"),
    ("short_secret_seed", COINS, "the secret in sk depends on only 96 of the 512 bits"),
    ("masked_message", COINS, "ct depends on only 96 of the 256 bits that enc draws"),
    ("folded_message", COINS, "ct depends on only 80 of the 256 bits"),
    ("short_noise_seed", DISTINCT, "have the same bytes 0 to 12"),
    ("constant_noise", DISTINCT, "open a ciphertext that was made for another"),
    ("one_nonce", DISTINCT, "bytes 0 to 63 of sk equal bytes 64 to 127"),
    ("keypair_drops_failure", ALLOCATIONS, "allocation 1 of 1 fails, keypair reports success"),
    ("enc_drops_failure", ALLOCATIONS, "enc reports success with wrong bytes"),
    ("dec_drops_failure", ALLOCATIONS, "dec reports success with wrong bytes"),
    ("rejection_drops_failure", ALLOCATIONS, "dec of an invalid ciphertext reports success"),
]
HARMLESS = [
    ("no_fault", ENCODINGS),
    ("no_fault", REJECTION),
    ("rejects_by_noise", REJECTION),
    ("no_fault", COINS),
    ("short_message", COINS),
    ("no_fault", DISTINCT),
    ("sparse_noise", DISTINCT),
    ("returns_failure", ALLOCATIONS),
    ("rejects_on_failure", ALLOCATIONS),
    ("stops_on_failure", ALLOCATIONS),
    ("retries_on_failure", ALLOCATIONS),
]


def write_manifest(folder, faults, claims):
    text = f"""
        [schemes.packed]
        rejection = "implicit"
        sizes = {{ pk = 64, sk = 256, ct = 512, ss = 32 }}
        {claims}
    """
    for fault in faults:
        text += f"""
            [implementations.{fault}]
            sources = [{json.dumps(str(ROOT / "tests/toy/packed/kem.c"))}]
            common = ["keccak.c", "keccak_f1600.c"]
            cflags = ["-O1", "-DFAULT={fault.upper()}"]
        """
    (folder / "scheme.toml").write_text(text)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    """Runs one test on some faults. Equal requests share one run."""
    folder = tmp_path_factory.mktemp("findings")

    @functools.cache
    def run(test, *faults, claims=""):
        write_manifest(folder, faults, claims)
        return run_kembench(folder, "check", "--from", folder, "--only", test, "--json", "--seed=1")

    return run


def verdict_of(check, fault, test):
    faults = [row[0] for row in HARMLESS + PLANTED if row[1] == test]
    return check(test, *faults).verdicts(f"packed/{fault}")[test]


@pytest.mark.parametrize(("fault", "test", "words"), PLANTED)
def test_a_fault_is_caught(check, fault, test, words):
    verdict = verdict_of(check, fault, test)
    assert (verdict["status"], words in verdict["summary"]) == ("fail", True), verdict["summary"]


@pytest.mark.parametrize(("variant", "test"), HARMLESS)
def test_sound_code_passes(check, variant, test):
    verdict = verdict_of(check, variant, test)
    assert verdict["status"] == "pass", verdict["summary"]


def test_the_manifest_can_give_fields_that_cannot_be_learnt(check):
    result = check(ENCODINGS, "no_fault", "reduces_tight_part", claims=TIGHT_PART)
    assert [entry["status"] for entry in result.json] == ["pass", "fail"]
    assert "with 65521 added" in result.verdicts("packed/reduces_tight_part")[ENCODINGS]["summary"]


@pytest.mark.parametrize(
    ("claims", "status"),
    [("level = 3", 1), ("strength = 161", 1), ("level = 3\nstrength = 160", 0)],
)
def test_the_claim_says_how_many_bits_are_needed(check, claims, status):
    assert check(COINS, "short_message", claims=claims).status == status


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("first_bit = 3585, count = 32, width = 16, modulus = 65521", "reaches past the 512 bytes"),
        ("count = 32, width = 12, modulus = 4097", "4097 values do not fit in 12 bits"),
    ],
)
def test_impossible_fields_are_refused(check, keys, cause):
    result = check(ENCODINGS, "no_fault", claims=f"packed_in_ct = [{{ {keys} }}]")
    assert (result.status, cause in result.stderr) == (2, True), result.stderr


def test_a_stage_that_could_not_measure_the_coins_is_no_pass(kembench, tmp_path):
    slow = """
        #define _DEFAULT_SOURCE
        #include <unistd.h>
        #include "common/loader.h"
        static int among_many(uint8_t *out, size_t length) {
            uint8_t unused[4000];
            usleep(5000);
            return randombytes(unused, sizeof unused) | randombytes(out, length);
        }
        #define randombytes among_many
    """
    write_kem(tmp_path / "slow", slow)
    result = kembench("check", "--from", tmp_path / "slow", "--deadline", 2, "--seed", 1)
    assert "too slow for 'coins used' within --deadline" in result.stdout
    assert re.search(r"^mine/c +partial", result.stdout, re.MULTILINE)
