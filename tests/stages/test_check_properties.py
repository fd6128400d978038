"""The properties that `check` measures, its waivers, and standard schemes that reject wrongly."""

import json
import platform
import random

import pytest
from conftest import ROOT, run_kembench, write_toy
from hypothesis import given, settings
from hypothesis import strategies as st

from kembench.catalog import Catalog
from kembench.stages.check.properties.coefficients import learn

TOY = ROOT / "tests" / "toy" / "keyed"
CLAIMS = "input_checks = true\nwipes_secrets = true"
SETS_UP = "sets up on first use"

# An implementation's name, its fault, and what it claims.
KEYED = {
    "sound": ("no_fault", CLAIMS),
    "modest": ("no_fault", "input_checks = false"),
    "unchecked": ("no_input_checks", ""),
    "unchecked_claimed": ("no_input_checks", CLAIMS),
    "skips_last": ("skips_last_coefficient", ""),
    "accepts_q": ("accepts_q", ""),
    "half_hash": ("compares_half_of_hash", ""),
    "unwiped": ("no_wiping", ""),
    "unwiped_claimed": ("no_wiping", CLAIMS),
    "leaves_key": ("leaves_key_in_dec", CLAIMS),
    "accepts_any": ("accepts_any_ciphertext", ""),
}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    """Runs one test of `check` on all forms of the keyed toy."""
    folder = tmp_path_factory.mktemp("keyed")
    text = '[schemes.keyed]\nrejection = "implicit"\n'
    text += "sizes = { pk = 192, sk = 256, ct = 64, ss = 32 }\n"
    for name, (fault, claims) in KEYED.items():
        text += f"""
            [implementations.{name}]
            sources = [{json.dumps(str(TOY / "keyed.c"))}]
            common = ["keccak.c", "keccak_f1600.c"]
            cflags = ["-DFAULT={fault.upper()}"]
            {claims}
        """
    (folder / "scheme.toml").write_text(text)

    def run(test):
        result = run_kembench(
            folder, "check", "--from", folder, "--only", test, "--json", "--seed=1"
        )
        return {name: result.verdicts(f"keyed/{name}")[test] for name in KEYED}

    return run


def outcomes(verdicts, usual):
    """The status and the value of each that is not a pass with the usual value."""
    found = {name: (v["status"], v["data"]["measured"]) for name, v in verdicts.items()}
    return {name: pair for name, pair in found.items() if pair != ("pass", usual)}


def test_the_check_of_pk(keyed):
    verdicts = keyed("checks pk")
    assert outcomes(verdicts, "yes") == {
        "modest": ("fail", "yes"),
        "unchecked": ("pass", "no"),
        "unchecked_claimed": ("fail", "no"),
        "skips_last": ("fail", "partly"),
        "accepts_q": ("fail", "partly"),
    }
    assert "q = 769 and all ones in each of 128 coefficients" in verdicts["sound"]["summary"]
    assert "such as 769 in coefficient 127" in verdicts["skips_last"]["summary"]


def test_the_check_of_sk(keyed):
    verdicts = keyed("checks sk")
    assert outcomes(verdicts, "yes") == {
        "unchecked": ("pass", "no"),
        "unchecked_claimed": ("fail", "no"),
        "half_hash": ("fail", "partly"),
    }
    assert "16 bytes of the stored hash of pk (bytes 224 to 255" in verdicts["half_hash"]["summary"]


def test_wiping(keyed):
    verdicts = keyed("wipes secrets")
    assert outcomes(verdicts, "yes") == {
        "unwiped": ("pass", "no"),
        "unwiped_claimed": ("fail", "no"),
        "leaves_key": ("fail", "no"),
    }
    assert "enc leaves 32 bytes of its coins and 32 bytes of ss" in verdicts["unwiped"]["summary"]
    assert "dec leaves 32 bytes of sk on the stack" in verdicts["leaves_key"]["summary"]


def test_the_kind_of_rejection(keyed, kembench, toy):
    assert outcomes(keyed("kind of rejection"), "implicit") == {"accepts_any": ("fail", "none")}
    unclaimed = toy("reveals_rejection", model=False, scheme="level = 1")
    shown = kembench("check", "--from", unclaimed, "--only=kind-of-rejection")
    table = shown.stdout.partition("Properties, as measured")[2].splitlines()
    assert (shown.status, table[3].split()[4]) == (0, "explicit")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="writes are followed on x86-64 only")
def test_set_up_on_first_use(kembench, toy):
    faults = ("no_fault", "sets_up_lazily", "sets_up_once", "sets_flag_first", "set_up_counts")
    options = ("check", "--from", toy(*faults, model=False), "--json", "--seed=1", "--only")
    result = kembench(*options, SETS_UP)
    verdicts = {fault: result.verdicts(f"toy/{fault}")[SETS_UP] for fault in faults}
    assert outcomes(verdicts, "yes") == {
        "no_fault": ("pass", "no"),
        "sets_flag_first": ("fail", "unsafely"),
        "set_up_counts": ("fail", "unsafely"),
    }
    assert kembench(*options, "writable globals").status == 0


@settings(max_examples=8)
@given(
    st.sampled_from([(8, 197), (9, 269), (12, 3329), (13, 7681), (14, 12289), (16, 4591)]),
    st.sampled_from(["little", "big"]),
    st.sampled_from([0, 32]),
)
def test_coefficients_are_found_in_any_packing(packing, order, seed_first):
    (width, q), rng, count = packing, random.Random(1), 256

    def key():
        packed = sum(rng.randrange(q) << width * i for i in range(count))
        body = packed.to_bytes(width * count // 8, order)
        return rng.randbytes(seed_first) + body + rng.randbytes(32 - seed_first)

    found = learn([key() for _ in range(400)])
    assert (found.width, found.bound) == (width, q if found.bound_is_q else 2**width - 1)
    assert found.positions == [8 * seed_first + width * i for i in range(count)]


def test_random_keys_have_no_coefficients():
    rng = random.Random(1)
    assert learn([rng.randbytes(300) for _ in range(400)]) is None


def waiver(folder, *lines):
    with (folder / "scheme.toml").open("a") as manifest:
        manifest.write("\n".join(["", "[[waivers]]", 'reason = "one thread only"', *lines]))
    return folder


def test_a_waiver_covers_one_test_of_the_plugins_that_it_names(kembench, tmp_path):
    toy = write_toy(tmp_path, "shares_scratch", "remembers_keys", model=False)
    waiver(toy, 'test = "Writable-Globals"', 'plugins = "toy/shares*"')
    result = kembench("check", "--from", toy, "--json", "--only=writable-globals")
    assert [entry["status"] for entry in result.json] == ["waived", "fail"]
    assert result.verdicts()["writable globals"]["details"] == ["waived: one thread only"]
    other = kembench("check", "--from", toy, "toy/shares_scratch", "--only=concurrent-calls")
    assert other.status == 1


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (['test = "smal stack"'], "waivers.1.test: `check` has no test 'smal stack'. Did you mean"),
        (['test = "small stack"', 'function = "f"'], "needs either 'function'"),
        ([], "needs either 'function'"),
    ],
)
def test_a_bad_waiver_is_refused(kembench, toy, lines, words):
    result = kembench("check", "--from", waiver(toy("no_fault"), *lines))
    assert (result.status, words in result.stderr) == (2, True)


def test_a_standard_scheme_must_reject_as_the_standard_does(kembench, tmp_path):
    standard = Catalog.load().schemes["mlkem512"]
    text = 'rejects_otherwise = ["theirs/declared"]\n'
    text += "[schemes.theirs]\nsizes = { pk = 800, sk = 1632, ct = 768, ss = 32 }\n"
    text += "[schemes.theirs.parameters]\n"
    text += "".join(f"{key} = {json.dumps(value)}\n" for key, value in standard.parameters.items())
    names = {"disclosed": "disclosed_rejection", "public": "public_rejection"}
    for name, symbol in (names | {"declared": "public_rejection"}).items():
        text += f"""
            [implementations.{name}]
            like = "mlkem512/ref"
            schemes = ["theirs"]
            sources = [{json.dumps(str(TOY / "standard.c"))}]
            symbols = {{ dec = "{symbol}" }}
        """
    (tmp_path / "scheme.toml").write_text(text)
    options = ("--from", tmp_path, "--json", "--cflags=-O1")

    checked = kembench("check", *options, "--only=every-bit-flipped")
    assert [entry["status"] for entry in checked.json] == ["fail", "fail", "pass"]
    disclosed, public = checked.problems()
    assert "dec reveals the rejection" in disclosed
    assert "differs from the model's rejection secret" in public

    known = kembench("kat", *options)
    for name in names:
        identity = known.verdicts(f"theirs/{name}")["identity"]
        assert identity["status"] == "fail"
        assert "it is mlkem512 on valid ciphertexts, but rejects otherwise" in identity["summary"]
    assert known.verdicts("theirs/declared")["identity"]["status"] == "pass"
