"""Encryption schemes in every stage, on the toy."""

import pytest

import kembench as package


@pytest.fixture
def cipher(toy):
    sizes = "pk = 32, sk = 32, ct = 95, m = 15"
    return lambda *faults: toy(
        *faults, model=False, scheme='kind = "encrypt"', sizes=sizes, each=""
    )


def test_the_main_job(passes, cipher):
    result = passes("--from", cipher("no_fault", "split_draws"), "--no-dudect", "--processes", 8)
    entry = result.json[0]
    assert (entry["status"], entry["kind"], entry["ss_bytes"], entry["m_bytes"]) == (
        "pass",
        "encrypt",
        None,
        15,
    )
    assert {"against toy/split_draws", "message lengths", "taint"} <= result.verdicts().keys()
    assert entry["bench"]["round_trip"] > 0


@pytest.mark.parametrize(
    ("fault", "test", "summary"),
    [
        ("takes_long_message", "wrong lengths", "enc accepts a message of 16 bytes"),
        ("ignores_trailing_bytes", "wrong lengths", "dec accepts a ciphertext of 96 bytes"),
        ("loses_empty_message", "message lengths", "dec does not recover a message of 0 bytes"),
        ("releases_plaintext", "every bit flipped", "gives the true secret"),
    ],
)
def test_a_fault_is_caught(kembench, cipher, fault, test, summary):
    result = kembench("check", "--from", cipher(fault), "--json")
    assert result.status == 1
    assert summary in result.verdicts()[test]["summary"]


def test_rsp_files(kembench, passes, cipher, tmp_path):
    passes("kat", "--from", cipher("no_fault", "prints"), "--write-rsp", tmp_path)
    path = tmp_path / "toy/no_fault/PQCencryptKAT_32.rsp"
    folder = cipher("no_fault", "loses_empty_message")
    result = kembench("kat", "--from", folder, "--vectors", path, "--json")
    summaries = [entry["verdicts"]["kat"][0]["summary"] for entry in result.json]
    assert summaries == ["100 passed", "7 failed, 93 passed"]


def test_the_api(cipher):
    with package.open_plugin("toy", sources=[cipher("no_fault")]) as scheme:
        pk, sk = scheme.keypair()
        ct = scheme.encrypt(pk, b"hello")
        assert scheme.decrypt(sk, ct) == b"hello"
        with pytest.raises(package.Refused):
            scheme.decrypt(sk, ct[:-1])
        with pytest.raises(TypeError, match="has encrypt and decrypt"):
            scheme.enc(pk)
