"""Hybrids: the two that are shipped, and those that users declare."""

import hashlib
import io
import random
import subprocess

import pytest
from conftest import ROOT, write_toy

import kembench as package
from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.runner import Coins, Model, Runner, flip
from schemes.openssl.x25519 import P, x25519

ORDER_8 = (
    325606250916557431795983626356110631294008115727848805560023387167927233504,
    39382357235489614581723060781553021112529911719440698176882885853963445705823,
)
LOW_ORDER = [
    (u + top).to_bytes(32, "little")
    for u in (0, 1, P - 1, P, P + 1, *ORDER_8)
    for top in (0, 2**255)
]


def declare(tmp_path, text):
    (tmp_path / "scheme.toml").write_text(text)
    return tmp_path


def test_they_give_the_answers_of_the_draft_and_of_openssl(passes):
    result = passes("kat", "xwing/ref", "x25519mlkem768/ref")
    for name, origin in (("xwing/ref", "authors"), ("x25519mlkem768/ref", "independent")):
        verdicts = result.verdicts(name)
        assert verdicts["SHAKE128 stream"]["data"]["origin"] == origin
        assert verdicts["against the model"]["status"] == "pass"


def test_no_secret_branch_or_address_in_the_parts_or_between_them(passes):
    result = passes("ct", "--no-dudect", "xwing/ref")
    assert result.verdicts()["taint"]["status"] == "pass"


def test_xwing_rejects_as_its_model_does(passes):
    verdicts = passes("check", "xwing/ref", "--deadline", 6).verdicts()
    assert "giving the model's secret" in verdicts["every bit flipped"]["summary"]
    assert verdicts["concurrent calls"]["status"] == "pass"


def test_the_top_bit_of_the_point_counts_only_where_it_is_hashed():
    for name, is_ignored in (("x25519mlkem768/ref", True), ("xwing/ref", False)):
        with package.open_plugin(name) as kem:
            pk, sk = kem.keypair()
            ct, ss = kem.enc(pk)
            assert (kem.dec(sk, flip(ct, 8 * len(ct) - 1)) == ss) is is_ignored


def test_a_point_of_low_order_is_refused_by_tls_and_not_by_xwing(workspace, build):
    catalog = Catalog.load()
    plugins = [catalog.plugins[name] for name in ("x25519mlkem768/ref", "xwing/ref")]
    binaries, programs = build(plugins, "runner")
    for binary, is_refused in zip(binaries, (True, False), strict=True):
        model = Model(binary.plugin.scheme)
        with Runner(workspace, programs["runner"], binary) as runner:
            keys = runner.call("keypair", {}, Coins()).outputs
            for point in LOW_ORDER:
                inputs = {**keys, "pk": keys["pk"][:-32] + point, "ct": bytes(1088) + point}
                for operation in ("enc", "dec"):
                    ours, due = (each.call(operation, inputs, Coins()) for each in (runner, model))
                    assert (ours.status != 0, due.status != 0) == (is_refused, is_refused)
                    assert is_refused or ours.outputs == due.outputs


@pytest.mark.parametrize("cflags", ["", "-U__SIZEOF_INT128__"])
def test_x25519_agrees_with_its_model_at_the_ends_of_the_field(tmp_path, cflags):
    source = tmp_path / "main.c"
    source.write_text(
        '#include <stdio.h>\n#include "hybrid/x25519.c"\n'
        "int randombytes(uint8_t *out, size_t n) { return fread(out, 1, n, stdin) == 0; }\n"
        "void crypto_declassify(const void *value, unsigned long long length) {}\n"
        "int main(void) { uint8_t in[64];\n"
        "  while (randombytes(in, 64) == 0) { x25519(in, in, in + 32); fwrite(in, 1, 32, stdout); }"
        "}\n"
    )
    checks = ["-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", *cflags.split()]
    program = tmp_path / "x25519"
    subprocess.run(["gcc", *checks, f"-I{ROOT}/schemes", source, "-o", program], check=True)
    rng = random.Random(1)
    ends = [u.to_bytes(32, "little") for u in (2, P - 2, P + 2, 2**255 - 1, 2**256 - 1)]
    points = [*LOW_ORDER, *ends, *(rng.randbytes(32) for _ in range(20))]
    cases = [(rng.choice([rng.randbytes(32), b"\xff" * 32, bytes(32)]), u) for u in points]
    given = b"".join(k + u for k, u in cases)
    done = subprocess.run([program], input=given, capture_output=True, check=True)
    assert done.stdout == b"".join(x25519(k, u) for k, u in cases)


def test_concatenation_is_not_cca_secure(kembench, tmp_path):
    write_toy(tmp_path, "no_fault")
    text = 'from = ["toy"]\n'
    for name, claim in (("honest", ""), ("boastful", 'security = "cca"')):
        text += f"""
            [hybrids.{name}]
            combiner = "concatenate"
            implementations.c = ["toy/no_fault", "toy/no_fault"]
            {claim}
        """
    folder = declare(tmp_path, text)
    options = ["--only", "changed-bytes", "--json"]
    result = kembench("check", "--from", folder, "honest", "boastful", *options)
    honest = result.verdicts("honest/c")["changed bytes"]
    assert (honest["status"], "in its part toy/no_fault" in honest["summary"]) == ("pass", True)
    assert "part of the true secret" in result.verdicts("boastful/c")["changed bytes"]["summary"]


def test_parts_may_share_their_symbols_and_a_fault_of_one_is_found(kembench, tmp_path):
    write_toy(tmp_path, "no_fault", "shares_scratch")
    folder = declare(
        tmp_path,
        """
        from = ["toy"]
        [hybrids.both]
        combiner = "sha3"
        implementations.good = ["toy/no_fault", "toy/no_fault"]
        implementations.bad = ["toy/no_fault", "toy/shares_scratch"]
        """,
    )
    result = kembench("check", "--from", folder, "both", "--only", "writable-globals", "--json")
    statuses = [result.verdicts(f"both/{n}")["writable globals"]["status"] for n in ("good", "bad")]
    assert statuses == ["pass", "fail"]

    catalog = Catalog.load([folder])
    coins = random.Random(1).randbytes(256)
    toy, both = (Model(catalog.schemes[name]) for name in ("toy", "both"))
    draw = io.BytesIO(coins).read
    first, second = (toy.call("enc", {"pk": bytes(32)}, Coins(more=draw)).outputs for _ in "12")
    ct = first["ct"] + second["ct"]
    ss = hashlib.sha3_256(first["ss"] + second["ss"] + ct).digest()
    assert both.call("enc", {"pk": bytes(64)}, Coins(coins)).outputs == {"ct": ct, "ss": ss}


def test_a_prebuilt_part_without_a_model_is_compared_with_its_parts(passes, build, tmp_path):
    toy = Catalog([ROOT / "tests/toy/scheme.toml"]).plugins["toy/clean"]
    (binary,), _ = build([toy])
    names = dict(zip(("keypair", "enc", "dec"), toy.symbols, strict=True))
    symbols = "".join(f'symbols.{key} = "{name}"\n' for key, name in names.items())
    implementations = "".join(
        f'[implementations.{name}]\nlibrary = "{binary.library}"\n{symbols}' for name in "ab"
    )
    folder = declare(
        tmp_path,
        f"""
        [schemes.theirs]
        sizes = {{ pk = 32, sk = 32, ct = 64, ss = 32 }}
        {implementations}
        [hybrids.mixed]
        combiner = "sha3"
        implementations.c = ["theirs/a", "x25519/ref"]
        """,
    )
    passes("kat", "--from", folder, "theirs/a", "--record")
    verdicts = passes("kat", "--from", folder, "mixed").verdicts()
    assert verdicts["against its parts"]["status"] == "pass"
    assert verdicts["x25519/ref: against the model"]["status"] == "pass"


@pytest.mark.parametrize(
    ("name", "combiner", "parts", "message"),
    [
        ("h", "sha3", '"mlkem768/ref"', "at least 2 items"),
        ("h", "xor", '"mlkem768/ref", "x25519/ref"', "'concatenate', 'sha3' or 'xwing'"),
        ("h", "sha3", '"mlkem768/rev", "x25519/ref"', "Did you mean 'mlkem768/ref'"),
        ("h", "sha3", '"mlkem768/ref", "rsa1024/openssl"', "rsa1024/openssl is no KEM"),
        ("h", "sha3", '"xwing/ref", "x25519/ref"', "is a hybrid itself"),
        ("h", "xwing", '"x25519/ref", "mlkem768/ref"', "in that order"),
        ("xwing", "sha3", '"mlkem768/ref", "x25519/ref"', "give yours its own name"),
        ("x25519mlkem768", "concatenate", '"mlkem512/ref", "x25519/ref"', "other sizes"),
        ("mlkem768", "sha3", '"mlkem768/ref", "x25519/ref"', "not as a hybrid"),
    ],
)
def test_a_bad_declaration_is_explained(tmp_path, name, combiner, parts, message):
    text = f'[hybrids.{name}]\ncombiner = "{combiner}"\nimplementations.mine = [{parts}]\n'
    with pytest.raises(InputError, match=f"scheme.toml: hybrids.{name}.*{message}"):
        Catalog.load([declare(tmp_path, text)])
