"""`--from` on stand-ins for liboqs and libcrypto, and ML-KEM with seeds as its secret keys."""

import json
import shutil
import subprocess

import pytest
from conftest import ROOT
from user_code import compile_library

from kembench.build import recipes
from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.host import system
from kembench.runner import Coins, Model, flip
from kembench.runner.session import Session
from kembench.stages.kat.vectors import read_vectors

MOCKS = ROOT / "tests/mocks"
CATALOG = Catalog.load()
COINS = bytes(range(96))
MODEL = Model(CATALOG.schemes["mlkem768"])
TRIP = Session(MODEL).round_trip(Coins(COINS[:64]), Coins(COINS[64:]))
PK, SK, CT, SS = (TRIP[name].hex() for name in ("pk", "sk", "ct", "ss"))

# BoringSSL's forms. The last key has an unreduced coefficient, which FIPS 203 lets pass.
VECTORS = f"""# seed: "00"
seed: {COINS[:64].hex()}
public_key: {PK}
private_key: {SK}

entropy: {COINS[64:].hex()}
public_key = {PK}
result: pass
ciphertext: {CT}
shared_secret: {SS}

entropy: {COINS[64:].hex()}
public_key = ffff{PK[4:]}
result: fail
ciphertext:
shared_secret:

[dk: {SK}]

c: {flip(TRIP["ct"], 0).hex()}
k: {MODEL.rejection_secret(TRIP["sk"], flip(TRIP["ct"], 0)).hex()}

dk: ffff{SK[4:]}
c: {CT}
result: fail
"""

SEED_FORM = """
[implementations.{name}]
schemes = ["mlkem768-seed"]
library = "liboqs.so"

[implementations.{name}.calls]
keypair = ["void copy_bytes(sk, coins[64], 64)", "mlkem_keypair(pk, sk_object, sk)"]
enc = "mlkem_enc(ct, ss, pk, coins[32])"
parse_sk = "expand_seed(sk_object, sk)"
dec = "mlkem_dec(ss, ct, sk_object)"
sk_object_bytes = 2400
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each stand-in, around one build of our ML-KEM-768."""
    made = tmp_path_factory.mktemp("libraries")
    plugin = CATALOG.plugins["mlkem768/ref"]
    flags = ["-Drandombytes=given_coins", "-Dcrypto_declassify=no_declassify"]
    flags += [*recipes.definitions(plugin), f"-I{ROOT}/schemes", f"-I{plugin.manifest.parent}"]
    sources = [*plugin.sources, *plugin.common, MOCKS / "mlkem.c"]
    command = ["gcc", "-O1", "-fPIC", "-r", *flags, *sources, "-o", made / "mlkem.o"]
    subprocess.run(command, check=True)
    compile_library(made / "liboqs.so", MOCKS / "liboqs.c", made / "mlkem.o")
    compile_library(made / "aws/libcrypto.so", MOCKS / "awslc.c", made / "mlkem.o")
    module = made / "open ssl/ossl-modules/standin.so"
    compile_library(module, MOCKS / "provider.c", made / "mlkem.o", "-lcrypto")
    shutil.copy(system.library_of("gcc", "libcrypto.so"), made / "open ssl/libcrypto.so")
    (made / "mlkem768_tests.txt").write_text(VECTORS)
    (made / "scheme.toml").write_text(SEED_FORM.format(name="seed"))
    return made


def test_liboqs_gives_each_enabled_kem_with_its_sizes_and_level(folder, passes):
    standard, other = Catalog.load([folder / "liboqs.so"]).outside
    assert standard.id == "mlkem768/liboqs-9.8.7"
    assert standard.scheme.built_in
    assert (other.id, other.claims.level) == ("otherkem5/liboqs-9.8.7", 5)
    assert other.scheme.sizes == standard.scheme.sizes
    verdicts = passes("kat", "--from", folder / "liboqs.so", other.id).verdicts()
    assert verdicts["identity"]["summary"].startswith("this is mlkem768")


@pytest.mark.parametrize(
    ("library", "name"),
    [
        ("liboqs.so", "liboqs-9.8.7"),
        ("aws/libcrypto.so", "aws-lc-1.2.3"),
        ("open ssl/libcrypto.so", "openssl-*-standin"),
    ],
)
def test_each_interface_runs_on_our_coins(folder, passes, library, name):
    vectors = ("--vectors", folder / "mlkem768_tests.txt")
    result = passes("kat", "--from", folder / library, f"mlkem768/{name}", *vectors)
    computing, key_checks = (verdict["summary"] for verdict in result.verdicts().values())
    assert computing == "3 passed"
    assert key_checks == "1 passed, 1 not applicable (the standard allows the key)"


def test_the_libraries_share_a_race(folder, passes):
    libraries = ("liboqs.so", "aws/libcrypto.so", "open ssl/libcrypto.so", ".")
    sources = [word for name in libraries for word in ("--from", folder / name)]
    names = ("mlkem768/liboqs*", "mlkem768/aws*", "mlkem768/*standin", "mlkem768-seed")
    entries = passes("bench", *sources, *names, "--processes", 8, "--no-kernels").json
    assert [len(entry["bench"]["prepared"]) for entry in entries] == [0, 4, 4, 2]
    assert [entry["sk_is_seed"] for entry in entries] == [False, False, False, True]
    assert entries[0]["bench"]["footprint"]["code_bytes"] is None


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("int nothing;", "it is not liboqs"),
        ("void OQS_KEM_alg_identifier(void) {}", "undefined symbol: OQS_init"),
        ("void OQS_KEM_alg_identifier() {} void OQS_init() { __builtin_trap(); }", "crashed"),
    ],
)
def test_a_library_that_cannot_tell_its_kems_is_refused(tmp_path, code, message):
    (tmp_path / "lib.c").write_text(code)
    compile_library(tmp_path / "liboqs.so", "lib.c")
    with pytest.raises(InputError, match=f"(?s)liboqs.so: .*{message}"):
        Catalog.load([tmp_path / "liboqs.so"])


def test_seed_keys_get_known_answers_the_model_and_other_code(folder, passes):
    verdicts = passes("kat", "--from", folder).verdicts()
    names = ("SUPERCOP checksums", "NIST .rsp", "against mlkem768/ref", "against the model")
    assert [verdicts[name]["status"] for name in names] == ["pass"] * 4
    flips = passes("check", "--from", folder, "--only", "every-bit-flipped", "--deadline", 10)
    assert "the model's secret" in flips.verdicts()["every bit flipped"]["summary"]


def test_a_seed_needs_no_check(folder, kembench):
    result = kembench("check", "--from", folder, "--only", "checks-sk", "--json")
    assert result.verdicts()["checks sk"]["status"] == "not applicable"


def test_a_seed_in_another_order_fails(folder, kembench, tmp_path):
    """It is consistent in itself, and only the bytes of sk are wrong."""
    text = SEED_FORM.format(name="swapped").replace("liboqs.so", str(folder / "liboqs.so"))
    text = text.replace('sk_object, sk)"]', 'sk_object, sk)", "void swap_halves(sk)"]')
    (tmp_path / "scheme.toml").write_text(text.replace("expand_seed", "expand_swapped_seed"))
    vectors = ("--vectors", folder / "mlkem768_tests.txt")
    (problem,) = kembench("kat", "--from", tmp_path, *vectors, "--json").problems()
    assert "keypair: sk first differs at byte 0" in problem
    assert "1 not applicable (the secret key is not given as a seed)" in problem


@pytest.mark.parametrize("given", ["prompt.json", "expectedResults.json"])
@pytest.mark.parametrize(
    "key",
    [
        {"d": COINS[:32].hex(), "z": COINS[32:64].hex()},
        {"seed": COINS[:64].hex()},
        {"dk": COINS[:64].hex()},
    ],
    ids="".join,
)
def test_acvp_keys_may_be_seeds_and_either_file_names_the_other(tmp_path, given, key):
    group = {"function": "decapsulation", "keyFormat": "seed", "parameterSet": "ML-KEM-768"}
    prompt = {"testGroups": [{**group, "tests": [{"tcId": 1, "c": CT, **key}]}]}
    results = {"testGroups": [{"tests": [{"tcId": 1, "k": SS}]}]}
    texts = {"prompt.json": json.dumps(prompt), "expectedResults.json": json.dumps(results)}
    (tmp_path / given).write_text(texts.pop(given))
    ((other, text),) = texts.items()
    with pytest.raises(InputError, match=f"are in {other}, which is not beside it"):
        read_vectors(tmp_path / given)
    (tmp_path / other).write_text(text)
    (case,) = read_vectors(tmp_path / given).groups["ML-KEM-768"]
    assert case.fields == {"keypair_coins": COINS[:64], "ct": TRIP["ct"], "ss": TRIP["ss"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("result: pass", "result: maybe", ":8: result should be"),
        (f"shared_secret: {SS}", "", ":6: this case has no value for ss"),
        (f"ciphertext: {CT}", f"ciphertext: {CT[:-2]}", "ct has 1088 bytes, but 1087"),
        ("\n\nentropy", "\nentropy", "'public_key' is given twice"),
        ("result: pass", "pass", ":8: expected 'name: value'"),
    ],
    ids=["result", "missing", "short", "joined", "line"],
)
def test_a_bad_file_of_boringssl_is_refused(tmp_path, old, new, message):
    (tmp_path / "bad.txt").write_text(VECTORS.replace(old, new, 1))
    with pytest.raises(InputError, match=f"bad.txt.*{message}"):
        read_vectors(tmp_path / "bad.txt")


def test_a_file_of_boringssl_reads_alike_however_it_was_saved(tmp_path):
    (tmp_path / "a").write_text(VECTORS)
    (tmp_path / "b").write_text(VECTORS.upper().rstrip(), "utf-8-sig", newline="\r\n")
    assert read_vectors(tmp_path / "a").groups == read_vectors(tmp_path / "b").groups
