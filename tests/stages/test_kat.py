"""`kat` on planted faults, and its generators against published values."""

import hashlib
import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kembench.runner.calls import Reply
from kembench.runner.session import Session
from kembench.stages.kat.checksums import Supercop
from kembench.stages.kat.generators import KnownRandomBytes, NistDrbg, draw_as, nist_seeds


def test_nist_seeds():
    first, second = nist_seeds(2)
    assert first.hex().startswith("061550234d158c5e")
    assert second.hex().startswith("d81c4d8d734fcbfb")


def test_nist_drbg_depends_on_the_split():
    whole, halves = (draw_as(NistDrbg(bytes(48)), sizes) for sizes in ([64], [32, 32]))
    assert whole[:32] == halves[:32]
    assert whole[32:] != halves[32:]


@given(st.lists(st.integers(0, 1000), max_size=6))
def test_known_random_bytes_do_not_depend_on_the_split(sizes):
    stream = draw_as(KnownRandomBytes(), [*sizes, 32])
    assert stream == KnownRandomBytes()(sum(sizes) + 32)
    assert stream[:16].hex() == "da41597c5157488d7724e03fb8d84a37"


def test_a_dec_that_draws_coins_moves_supercops_generator_on(workspace, build):
    """As BIKE's does. try.c calls dec seven times a loop."""
    served = []

    def call(operation, inputs, coins):
        served.append((operation, coins.more(5)))
        fields = {"keypair": ("pk", "sk"), "enc": ("ct", "ss"), "dec": ("ss",)}[operation]
        return Reply(0, dict.fromkeys(fields, bytes(4)), (5,), coins.served)

    callee = SimpleNamespace(call=call, scheme=SimpleNamespace(encrypts=False, home=None))
    supercop = Supercop(workspace.children, build([], "checksum")[1]["checksum"])
    supercop.digests(Session(callee), ["small"])
    stream = KnownRandomBytes()
    assert served == [(name, stream(5)) for name in ["keypair", "enc", *["dec"] * 7] * 8]


def test_supercop_salsa20(workspace, build):
    supercop = Supercop(workspace.children, build([], "checksum")[1]["checksum"])
    with supercop.salsa() as salsa:
        assert [salsa.myrandom(), salsa.myrandom()] == [0x634A59E1A855CD89, 0x047AB62B62A85B25]
        salsa.absorb(b"")
        assert salsa.checksum.startswith("fdf67b6f45959d953bcf5b4fb1a2c244")
    with supercop.salsa() as salsa:
        salsa.absorb(bytes(range(20)))
        assert salsa.checksum.startswith("9e9b5bff7206b78b3ca44b061f6231d2")


def test_clean_code_passes(passes, toy):
    result = passes("kat", "--from", toy("no_fault", "split_draws", "prints"))
    verdicts = result.verdicts("toy/split_draws")
    assert set(verdicts) == {
        "against toy/no_fault",
        "against toy/prints",
        "against the model",
        "kernels",
    }
    assert verdicts["against the model"]["details"] == [
        "keypair draws 16 + 16 bytes, where the model draws 32 bytes"
    ]


@pytest.mark.parametrize(
    ("fault", "check", "summary"),
    [
        ("wrong_ct_byte", "against the model", "case 0, enc: ct first differs at byte 40: "),
        ("rare_wrong_key", "against toy/no_fault", r"case \d+, \w+: \w+ first differs"),
        ("other_rejection_secret", "against the model", "damaged ciphertext, dec: ss .* byte 9"),
        ("ignores_last_byte", "against the model", "case 1, damaged ciphertext, dec: ss"),
        ("reveals_rejection", "against the model", "dec: returns -1, but 0 in the model"),
        ("crashes_on_rejection", "against the model", "dec crashed: Aborted"),
        ("kernel_overflows", "kernels", r"sum, greatest operands: output 0 is -\d+"),
        (
            "kernel_leaves_range",
            "kernels",
            r"least operands: .* outside its stated range \[0, 96\]",
        ),
        ("crashes", "kat", "keypair crashed: Aborted"),
        ("exits", "kat", "keypair ended the process"),
        ("hangs", "kat", "keypair did not finish within 2 s"),
    ],
)
def test_a_fault_is_blamed_on_its_own_plugin(kembench, toy, fault, check, summary):
    result = kembench("kat", "--from", toy(fault, "no_fault"), "--json", "--seed=1", "--deadline=2")
    verdict = result.verdicts(f"toy/{fault}")[check]
    assert (result.status, verdict["status"]) == (1, "fail")
    assert re.search(summary, verdict["summary"])
    assert [entry["status"] for entry in result.json] == ["fail", "pass"]
    if check == "kernels":
        assert next(iter(result.verdicts(f"toy/{fault}"))) == "kernels"


def test_memory_is_capped(kembench, toy):
    result = kembench("kat", "--from", toy("eats_memory"), "--json")
    assert result.verdicts()["kat"]["summary"] == "keypair used more than 2048 MiB of memory"


def test_without_a_model_both_sides_of_a_difference_fail(kembench, toy):
    result = kembench("kat", "--from", toy("no_fault", "wrong_ct_byte", model=False), "--json")
    assert [entry["status"] for entry in result.json] == ["fail", "fail"]


@pytest.mark.parametrize(("fault", "model"), [("no_fault", False), ("own_generator", True)])
def test_nothing_to_compare_is_not_a_pass(kembench, toy, fault, model):
    result = kembench("kat", "--from", toy(fault, model=model), "--json")
    assert (result.status, result.json[0]["status"]) == (2, "not checked")


def test_a_broken_model_is_named_with_its_line(kembench, toy):
    folder = toy("no_fault", model=False)
    (folder / "model.py").write_text("class Model:\n    def __init__(self, p):\n        1 / 0\n")
    manifest = folder / "scheme.toml"
    manifest.write_text('model = "model.py"\n' + manifest.read_text())
    result = kembench("kat", "--from", folder, "--json")
    assert result.status == 2
    assert "model.py:3: ZeroDivisionError" in result.verdicts()["kat"]["summary"]
    assert not list(folder.glob("__pycache__"))


@pytest.fixture
def recorded(passes, toy, tmp_path):
    """The toy's .rsp file."""
    passes("kat", "--from", toy("no_fault"), "--write-rsp", tmp_path)
    return tmp_path / "toy/no_fault/PQCkemKAT_32.rsp"


def test_a_digest_mismatch_is_located_and_explained(kembench, toy, recorded):
    folder = toy("no_fault", "split_draws", "rare_wrong_key")
    digest = hashlib.sha256(recorded.read_bytes()).hexdigest()
    (folder / "kat.toml").write_text(
        '[[answers]]\nmethod = "nist"\norigin = "model"\nsource = "this test"\n'
        f'digests.toy.rsp_file = "{digest}"\n'
    )
    result = kembench("kat", "--from", folder, "--json")
    clean, split, rare = (result.verdicts(e["id"])["NIST .rsp"] for e in result.json)
    assert [v["status"] for v in (clean, split, rare)] == ["pass", "fail", "fail"]
    assert "from a model, not from the authors" in clean["summary"]
    assert split["summary"].startswith("only the randombytes call pattern differs")
    assert re.match(
        r"record [1-9]\d*, (keypair: pk|enc: ct) first differs at byte \d+", rare["summary"]
    )


def test_vectors_tell_a_call_pattern_from_a_real_difference(kembench, toy, recorded):
    folder = toy("no_fault", "split_draws", "wrong_ct_byte")
    result = kembench("kat", "--from", folder, "--vectors", recorded, "--json")
    clean, split, wrong = (entry["verdicts"]["kat"][0] for entry in result.json)
    assert clean["summary"] == "100 passed"
    assert "keypair draws 16 + 16 bytes, and the file was made with 32 bytes" in split["details"][0]
    assert wrong["details"][0].startswith("record 0, enc: ct first differs at byte 40")


def test_the_last_record_of_a_file_counts(kembench, toy, recorded):
    text = recorded.read_text().rstrip()
    recorded.write_text(text[:-1] + ("0" if text[-1] != "0" else "1"))
    result = kembench("kat", "--from", toy("no_fault"), "--vectors", recorded, "--json")
    (verdict,) = result.verdicts().values()
    assert (result.status, verdict["summary"]) == (1, "1 failed, 99 passed")
    assert verdict["details"][0].startswith("record 99, enc: ss first differs at byte 31")
