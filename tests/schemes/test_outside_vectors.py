"""ML-KEM and Kyber against vectors and digests from elsewhere."""

import json

import pytest
from conftest import available

from kembench.catalog import Catalog
from kembench.runner import Coins, Runner
from kembench.stages.kat.answers import answers_for
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.known import KnownAnswer

LEVELS = (512, 768, 1024)
CATALOG = Catalog.load()


def run_files(passes, files):
    assert files
    result = passes("kat", *(word for file in files for word in ("--vectors", file)))
    return {
        entry["id"]: tuple(
            sum(verdict["data"][key] for verdict in entry["verdicts"]["kat"])
            for key in ("passed", "not_applicable")
        )
        for entry in result.json
    }


def test_acvp(passes, vectors):
    counts = run_files(passes, list(vectors.glob("acvp/*.json")))
    assert counts == dict.fromkeys(available(*(f"mlkem{level}" for level in LEVELS)), (75, 5))


def test_wycheproof(passes, vectors):
    counts = run_files(passes, list(vectors.glob("wycheproof/*.json")))
    assert counts == dict.fromkeys(available("mlkem768"), (503, 64))


def test_cctv(passes, vectors):
    folders = ("modulus", "strcmp", "unluckysample-fips203")
    counts = run_files(passes, [file for f in folders for file in vectors.glob(f"cctv/{f}/*")])
    for level, invalid_keys in zip(LEVELS, (775, 780, 1040), strict=True):
        assert {counts[name] for name in available(f"mlkem{level}")} == {(invalid_keys + 3, 0)}


def test_cctv_draft_fails_in_key_generation_alone(kembench, vectors):
    result = kembench("kat", "--json", "--vectors", vectors / "cctv/unluckysample/ML-KEM-512.txt")
    (verdict,) = result.verdicts("mlkem512/ref").values()
    assert (result.status, verdict["summary"]) == (1, "1 failed, 1 passed")
    assert verdict["details"][0].startswith("key generation, keypair: pk first differs at byte")


def test_kyber_rsp_files_are_read_and_written(passes, vectors, tmp_path):
    files = list(vectors.glob("kyber-round3/*.rsp"))
    counts = run_files(passes, files)
    assert counts == dict.fromkeys(available(*(f"kyber{level}" for level in LEVELS)), (100, 0))
    passes("kat", "kyber512/ref", "--write-rsp", tmp_path)
    written = tmp_path / "kyber512/ref/PQCkemKAT_1632.rsp"
    assert written.read_bytes() == (vectors / "kyber-round3" / written.name).read_bytes()


@pytest.mark.parametrize("level", LEVELS)
def test_stored_digests_are_the_collected_ones(vectors, level):
    collected = json.loads((vectors / "digests.json").read_text())
    mlkem, kyber = f"ML-KEM-{level}", f"Kyber{level}"

    def stored(scheme, *, explains):
        answers = (a for a in answers_for(CATALOG.schemes[scheme]) if bool(a.explains) == explains)
        return {digest for a in answers for digest in a.digests[scheme].values()}

    def digests(*places):
        tables = (collected[key][name] for key, name in places)
        return {digest for table in tables for key, digest in table.items() if key != "1000000"}

    assert stored(f"kyber{level}", explains=False) == digests(
        ("supercop_checksums", f"kyber{level}"), ("nist_kat_kyber_round3", kyber)
    )
    assert stored(f"mlkem{level}", explains=False) == digests(
        ("supercop_checksums", f"mlkem{level}"),
        ("nist_kat_mlkem_keygen_draws_64", mlkem),
        ("accumulated_fips203", mlkem),
    )
    assert stored(f"mlkem{level}", explains=True) == digests(
        ("nist_kat_mlkem_keygen_draws_32_32", mlkem), ("accumulated_fips203_draft", mlkem)
    )


class OtherKeypair:
    """ML-KEM with its key generation replaced."""

    name = "a lookalike"

    def __init__(self, mlkem, keypair):
        self.mlkem, self.keypair, self.scheme = mlkem, keypair, mlkem.scheme

    def call(self, operation, inputs, coins):
        if operation == "keypair":
            return self.keypair(coins)
        return self.mlkem.call(operation, inputs, coins)


@pytest.fixture
def diagnose(workspace, build):
    names = ("mlkem512/ref", "kyber512/ref")
    binaries, programs = build([CATALOG.plugins[name] for name in names], "runner", "checksum")
    mlkem, kyber = (Runner(workspace, programs["runner"], binary) for binary in binaries)
    answers = answers_for(CATALOG.schemes["mlkem512"])

    def run(method, keypair):
        expected = next(a for a in answers if a.method == method and not a.explains)
        supercop = Supercop(workspace.children, programs["checksum"])
        known = KnownAnswer(CATALOG.schemes["mlkem512"], expected, answers, supercop)
        return known.verdict(OtherKeypair(mlkem, lambda c: keypair(c, mlkem, kyber)), [mlkem])

    return run


def test_two_draws_of_32_are_named_as_a_call_pattern(diagnose):
    def keypair(coins, mlkem, _):
        reply = mlkem.call("keypair", {}, Coins(coins.more(32) + coins.more(32)))
        return type(reply)(reply.status, reply.outputs, (32, 32), reply.coins)

    verdict = diagnose("nist", keypair)
    assert verdict.status == "fail"
    assert verdict.summary == (
        "only the randombytes call pattern differs: "
        "keypair draws 32 + 32 bytes, where mlkem512/ref draws 64 bytes"
    )
    assert "d and z in two calls" in verdict.details[0]
    assert diagnose("supercop", keypair).status == "pass"


def test_the_draft_is_named(diagnose):
    verdict = diagnose("accumulated", lambda coins, _, kyber: kyber.call("keypair", {}, coins))
    assert verdict.status == "fail"
    assert verdict.summary.startswith("case 0, keypair: pk first differs at byte")
    assert "draft of FIPS 203" in verdict.details[0]
