"""The readers of `kat --vectors`, on files that the model writes."""

import gzip
import json
import re

import pytest
from conftest import rsp_text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.runner import Coins, Model, flip
from kembench.runner.session import Session
from kembench.stages.kat import vectors as reader
from kembench.stages.kat.generators import nist_seeds
from kembench.stages.kat.methods import nist_records
from kembench.stages.kat.vectors import read_vectors

MODEL = Model(Catalog.load().schemes["mlkem512"])
RECORDS = list(nist_records(Session(MODEL), nist_seeds(2)))
RSP = rsp_text("ML-KEM-512", RECORDS)

COINS = bytes(range(96))
TRIP = Session(MODEL).round_trip(Coins(COINS[:64]), Coins(COINS[64:]))
HEX = {
    "d": COINS[:32].hex(),
    "z": COINS[32:64].hex(),
    "m": COINS[64:].hex(),
    **{new: TRIP[old].hex() for new, old in (("ek", "pk"), ("dk", "sk"), ("c", "ct"), ("K", "ss"))},
}
UNREDUCED = "ffff" + HEX["ek"][4:]


def document(mode=None, **group):
    groups = [{"parameterSet": "ML-KEM-512", **group}]
    return json.dumps({"mode": mode, "testGroups": groups}, indent=1)


WYCHEPROOF = document(
    type="MLKEMEncapsTest",
    tests=[
        {"tcId": 1, "result": "valid", **HEX},
        {"tcId": 2, "result": "invalid", "ek": UNREDUCED, "m": HEX["m"]},
        {"tcId": 3, "result": "invalid", "ek": "00", "m": HEX["m"]},
    ],
)
CCTV = "".join(f"{name} = {value}\n" for name, value in HEX.items())

AS_SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: ("\n" + text.replace("\n", " \n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


def cases(path):
    return [case for group in read_vectors(path).groups.values() for case in group]


@pytest.mark.parametrize("text", [RSP, WYCHEPROOF, CCTV], ids=["rsp", "wycheproof", "cctv"])
@pytest.mark.parametrize("form", [*AS_SAVED, "other case"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, text, form):
    clean, saved = tmp_path / "clean", tmp_path / "saved"
    clean.write_text(text)
    other_case = text.lower() if text is WYCHEPROOF else text.swapcase()
    saved.write_bytes(AS_SAVED[form](text) if form in AS_SAVED else other_case.encode())
    assert cases(saved) == cases(clean)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no test case"),
        ("# only a title\n", "holds no test case"),
        ("hello\n", ":1: not an .rsp"),
        (RSP.replace("pk = ", "pk = 0", 1), ":5: pk is not an even number of hexadecimal digits"),
        (RSP.replace("count = 1\n", ""), ":10: 'seed' is given twice"),
        (RSP[: RSP.rindex("ss =")], ":10: record 1 has no value for ss"),
        (RSP.rstrip()[:-2], "record 1: ss has 31 bytes, but 32 in the first record"),
        (RSP.replace("seed = ", "seed = 00"), "seed has 49 bytes, not 48"),
        (RSP.replace("ct = ", "ct ", 1), ":7: expected 'name = value'"),
        ("count = 100\nss_rej = 00\n", ":1: count should be a number below 100"),
        (CCTV.replace("K = ", "L = "), "has no value for k"),
        (WYCHEPROOF[:-5], "not valid JSON: .* line"),
        ("{}", "has no list 'testGroups'"),
        (WYCHEPROOF.replace("MLKEMEncapsTest", "Ecdsa"), "'Ecdsa' is not a known kind"),
        (WYCHEPROOF.replace('"K"', '"L"'), "tcId 1: 'k' is missing"),
        (WYCHEPROOF.replace('"valid"', '"perhaps"'), "tcId 1: 'result' does not say"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, text, message):
    path = tmp_path / "bad.rsp"
    path.write_text(text)
    with pytest.raises(InputError, match=f"bad.rsp.*{message}"):
        read_vectors(path)


def test_the_size_limit_holds_after_decompression(tmp_path):
    path = tmp_path / "big.gz"
    path.write_bytes(gzip.compress(b"0" * (reader.LIMIT + 1), compresslevel=1))
    with pytest.raises(InputError, match="larger than the limit of 64 MiB"):
        read_vectors(path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(st.sampled_from([RSP, WYCHEPROOF, CCTV]), st.data())
def test_any_damage_gives_cases_or_a_clear_error(tmp_path, text, data):
    pieces = re.split(r'([\n=":,])', text)
    at = data.draw(st.integers(0, len(pieces) - 1))
    pieces[at] = data.draw(st.sampled_from(["", "[]", "null", "7", "\n"]) | st.text(max_size=4))
    path = tmp_path / "damaged"
    path.write_text("".join(pieces), errors="replace")
    try:
        outcome = len(cases(path))
    except InputError as error:
        outcome = "damaged" in str(error)
    assert outcome


def summaries(result):
    return [verdict["summary"] for verdict in result.verdicts("mlkem512/ref").values()]


def test_wrong_lengths_are_not_credited(passes, tmp_path):
    (tmp_path / "w.json").write_text(WYCHEPROOF)
    assert summaries(passes("kat", "--vectors", tmp_path / "w.json")) == [
        "1 passed",
        "1 passed, 1 not applicable (wrong length for a C interface)",
    ]


def test_an_accepted_invalid_key_fails(kembench, tmp_path):
    path = tmp_path / "ML-KEM-512.txt"
    path.write_text(f"{UNREDUCED}\n{HEX['ek']}\n")
    result = kembench("kat", "mlkem512/ref", "kyber512/ref", "--vectors", path, "--json")
    assert result.json[0]["verdicts"]["kat"][0]["details"] == ["line 2: accepts an invalid pk"]
    assert [entry["status"] for entry in result.json] == ["fail", "not checked"]


def test_acvp_prompt_takes_its_answers_from_the_file_beside_it(passes, tmp_path):
    prompt = document("keyGen", tests=[{"tcId": 1, "d": HEX["d"], "z": HEX["z"]}])
    answers = document(tests=[{"tcId": 1, "ek": HEX["ek"], "dk": HEX["dk"]}])
    (tmp_path / "prompt.json").write_text(f'[{{"acvVersion": "1.0"}}, {prompt}]')
    (tmp_path / "expectedResults.json").write_text(answers)
    assert summaries(passes("kat", "--vectors", tmp_path / "prompt.json")) == ["1 passed"]


def test_acvp_may_give_a_decapsulation_key_as_its_seed(kembench, tmp_path):
    case = {"d": HEX["d"], "z": HEX["z"], "c": HEX["c"]}
    tests = [{"tcId": 1, **case, "k": HEX["K"]}, {"tcId": 2, **case, "k": HEX["m"]}]
    path = tmp_path / "seed.json"
    path.write_text(document(function="decapsulation", keyFormat="seed", tests=tests))
    result = kembench("kat", "mlkem512/ref", "--vectors", path, "--json")
    assert summaries(result) == ["1 failed, 1 passed"]


def test_rejection_secrets(kembench, tmp_path):
    record = RECORDS[1]
    secret = MODEL.rejection_secret(record["sk"], flip(record["ct"], 77)).hex()
    path = tmp_path / "a.rej"
    path.write_text(f"count = 1\nflip = 77\nss = {secret}\n\ncount = 1\nflip = 78\nss = {secret}\n")
    result = kembench("kat", "mlkem512/ref", "--vectors", path, "--json")
    assert summaries(result) == ["1 failed, 1 passed"]


def test_records_without_a_seed_are_decapsulated(kembench, tmp_path):
    record = f"ct = {HEX['c']}\nss = {HEX['K']}\n"
    path = tmp_path / "reject.rsp"
    path.write_text(
        f"# mlkem512: altered ciphertexts\nsk = {HEX['dk']}\n"
        f"count = 0\ncase = unaltered\n{record}ret = 0\ncount = 1\n{record}ret = 1\n"
    )
    (verdict,) = kembench("kat", "--vectors", path, "--json").verdicts().values()
    assert verdict["details"] == ["record 1, dec: returns 0, but an error in the file"]


def test_a_file_that_fits_two_schemes_needs_a_selector(kembench, tmp_path):
    path = tmp_path / "untitled.rsp"
    path.write_text(RSP.partition("\n")[2])
    result = kembench("kat", "--vectors", path)
    assert result.status == 2
    assert "its sizes fit mlkem512 and kyber512" in result.stderr
    assert (
        "no selected plug-in has the sizes" in kembench("kat", "kyber768", "--vectors", path).stderr
    )
