"""The table `calls`: reading it, and its adapters in every stage."""

import json
import re

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from user_code import COMMON, compile_library

import kembench as api
from kembench.catalog import Catalog
from kembench.catalog.calls import Call, parse_call
from kembench.errors import InputError
from kembench.stages import basis

TOY = ROOT / "tests/toy/seeded"
SCHEME, _, IMPLEMENTATION = (TOY / "scheme.toml").read_text().partition("[implementations.clean]")
CALLS = IMPLEMENTATION.partition("[implementations.clean.calls]")[2]
PLAIN = {"keypair": "k(pk, sk)", "enc": "e(ct, ss, pk)", "dec": "d(ss, ct, sk)"}


def write(folder, *faults, calls=CALLS):
    """The toy as a prebuilt library, once for each fault."""
    text = SCHEME
    for fault in faults:
        flags = [f"-I{ROOT}/schemes", f"-DFAULT={fault.upper()}"]
        compile_library(folder / f"{fault}.so", TOY / "kem.c", *COMMON, *flags)
        text += f'[implementations.{fault}]\nlibrary = "{fault}.so"\n'
        text += f"[implementations.{fault}.calls]\n{calls}\n"
    (folder / "scheme.toml").write_text(text)
    return folder


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    faults = ("no_fault", "leaks_noise", "repairs_key", "short_ct", "keeps_scratch")
    return write(tmp_path_factory.mktemp("calls"), *faults)


def load(tmp_path, **changes):
    (tmp_path / "lib.so").touch()
    keys = "".join(f"{key} = {json.dumps(value)}\n" for key, value in (PLAIN | changes).items())
    head = '[implementations.x]\nschemes = ["mlkem768"]\nlibrary = "lib.so"\n'
    (tmp_path / "scheme.toml").write_text(f"{head}[implementations.x.calls]\n{keys}")
    return Catalog.load([tmp_path]).plugins["mlkem768/x"]


@pytest.mark.parametrize(
    ("text", "call"),
    [
        ("f()", Call("f")),
        (" int f ( void ) ; ", Call("f")),
        ("void f(pk,coins [ 32 ])", Call("f", ("pk", "coins[32]"), "void")),
        ('f(& ss_len, "a, (b)", -0x10)==1', Call("f", ("&ss_len", '"a, (b)"', "-0x10"), success=1)),
        ("sk_object=f(sk)", Call("f", ("sk",), "pointer", target="sk_object")),
    ],
)
def test_a_call_is_read(text, call):
    assert parse_call(text) == call


@given(st.lists(st.sampled_from(["f", "(", ")", ",", '"', "pk", "&", " ", "==", "1", "=", "\\"])))
def test_any_text_is_a_call_or_a_clear_error(pieces):
    try:
        outcome = parse_call("f(" + "".join(pieces) + ")").function
    except ValueError as error:
        outcome = type(error)
    assert outcome in ("f", ValueError)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"enc": "e"}, "enc: 'e' should be a call"),
        ({"enc": "e(ct, ss, pkk)"}, "enc: unknown argument 'pkk'. Did you mean"),
        ({"enc": "e(ct, ss, pk, coins)"}, "should say how many bytes"),
        ({"enc": "e(ct, ss, pk,)"}, "unknown argument ''"),
        ({"enc": "e(ct, ss, pk, coins[99999])"}, "65536 bytes of coins at most"),
        ({"enc": "e(ct, ss, pk, coins_len)"}, "coins_len must follow"),
        ({"enc": "e(ct, ss, pk, sk)"}, "enc has no sk"),
        ({"enc": "e(ct, pk)"}, "no call is given ss"),
        ({"enc": "void e(ct, ss, pk) == 1"}, "'==' is for a function that returns an int"),
        ({"enc": "e(ct, ss, pk, context)"}, "context is not set"),
        ({"enc": "e(ct, ss, pk_object)"}, "pk_object needs parse_pk"),
        ({"enc": "e{kk}(ct, ss, pk)"}, "enc: mlkem768 has no parameter 'kk'"),
        ({"enc": []}, "calls.enc"),
        ({"parse_pk": "pk_object = p(pk)"}, "it takes pk_object in place of pk"),
        ({"parse_pk": "p(pk_object, pk)"}, "or else give pk_object_bytes"),
        ({"parse_pk": "pk_object = p(pk)", "enc": "e(ct, ss, pk_object)"}, "free_pk: this key is"),
        ({"sk_object_bytes": 8}, "no call makes sk_object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_table_is_refused_with_its_key(tmp_path, changes, message):
    with pytest.raises(InputError, match=rf"scheme.toml: implementations.x.*{re.escape(message)}"):
        load(tmp_path, **changes)


def test_verdicts_lapse_when_the_calls_change(tmp_path):
    before = basis.of_plugin(load(tmp_path))
    after = basis.of_plugin(load(tmp_path, enc="e(ss, ct, pk)"))
    assert all(before[stage] != after[stage] for stage in before)


def test_sources_and_library_compute_alike_and_pass_check(tmp_path, passes):
    write(tmp_path, "no_fault")
    folder = tmp_path / "both"
    folder.mkdir()
    sources = IMPLEMENTATION.replace('"kem.c"', json.dumps(str(TOY / "kem.c")))
    library = '[implementations.lib]\nlibrary = "../no_fault.so"\n[implementations.lib.calls]'
    (folder / "scheme.toml").write_text(f"{SCHEME}[implementations.clean]{sources}{library}{CALLS}")
    assert passes("kat", "--from", folder).verdicts()["against seeded/lib"]["status"] == "pass"
    verdicts = passes("check", "--from", folder, "seeded/lib", "--deadline", 20).verdicts()
    assert verdicts["failed allocations"]["status"] == "pass"
    assert verdicts["differential run"]["status"] == "pass"


def test_the_library_and_not_its_adapter_is_checked(kembench, libraries):
    only = ("--only", "writable-globals", "--json")
    result = kembench("check", "--from", libraries, "seeded/keeps_scratch", *only)
    assert "keeps writing to a global variable, in toy_enc" in result.problems()[0]


def test_a_function_that_is_missing_or_fails_is_named(kembench, libraries, tmp_path):
    text = (
        (libraries / "scheme.toml").read_text().replace('library = "', f'library = "{libraries}/')
    )
    for old, new, message in [
        ("toy_free", "toy_release", "does not export toy_release"),
        ("1.0", "2.0", "a call of init returned an error"),
    ]:
        (tmp_path / "scheme.toml").write_text(text.replace(old, new))
        only = ("--only", "round-trips", "--json")
        result = kembench("check", "--from", tmp_path, "seeded/no_fault", *only)
        assert result.status == 2
        assert message in result.problems()[0]


def test_taint_follows_a_seed_key_and_allows_a_check_of_it(kembench, libraries):
    names = [f"seeded/{fault}" for fault in ("no_fault", "leaks_noise", "repairs_key")]
    result = kembench("ct", "--no-dudect", "--from", libraries, *names, "--json", "--seed", 1)
    clean, leaky, repairing = (result.verdicts(name)["taint"] for name in names)
    assert clean["status"] == "pass", clean
    releases = "\n".join(clean["data"]["releases"])
    assert re.search("a check of sk: the branch in is_well_formed", releases)
    assert "declassified in dec as published: 32 bytes of pk from offset 0" in releases
    for verdict, function in ((leaky, "sample"), (repairing, "repair")):
        assert verdict["status"] == "fail"
        assert {each["function"].split(".")[0] for each in verdict["data"]["findings"]} == {
            function
        }


def test_a_race_times_both_forms_of_a_key(kembench, libraries):
    names = ("seeded/no_fault", "seeded/short_ct")
    result = kembench("bench", "--from", libraries, *names, "--processes", 8, "--json")
    timed, broken = result.json
    assert list(timed["bench"]["operations"]) == ["keypair", "enc", "dec"]
    prepared = timed["bench"]["prepared"]
    assert set(prepared) == {"parse_pk", "enc", "parse_sk", "dec"}
    assert [name for name in sorted(prepared) if prepared[name]["ratio"]] == ["dec", "enc"]
    assert broken["bench"] is None
    assert "enc returned an error" in result.problems()[0]

    shown = kembench("report", timed["run"]).stdout
    assert re.search(r"seeded/no_fault +bytes +- +[\d,]+ +1\.000 +- +[\d,]+ +1\.000", shown)
    assert re.search(r"seeded/no_fault +prepared( +[\d,.]+){6}", shown)


def test_the_python_api_calls_through_an_adapter(libraries):
    with api.open_plugin("seeded/no_fault", sources=[libraries]) as kem:
        pk, sk = kem.keypair()
        ct, ss = kem.enc(pk)
        assert kem.dec(sk, ct) == ss
