"""`--security full`, `--estimator-script` and problems in manifests, as a user meets them."""

import ast
import shutil

import pytest
from conftest import ROOT, Result

import kembench as api
from kembench.cli import main

SABER = """
problem = "LWR"
n = 768
q = 8192
secret = { binomial = 4 }
error = { rounding = 1024 }
"""
SCHEME = """
[schemes.mine]
sizes = { pk = 992, sk = 2304, ct = 1088, ss = 32 }
[implementations.ref]
sources = ["empty.c"]
"""


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("KEMBENCH_BUILD", str(tmp_path / "build"))

    def call(*arguments):
        status = main(["analyze", "--out", str(tmp_path / "out"), *map(str, arguments)])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture
def manifest(tmp_path):
    def write(problem=SABER, head=SCHEME, name="mine"):
        (tmp_path / "empty.c").touch()
        (tmp_path / "scheme.toml").write_text(f"{head}\n[[problems.{name}]]\n{problem}")
        return "--from", tmp_path / "scheme.toml"

    return write


def bits(document, name):
    return {each["target"]: each["bits"] for each in document["estimates"] if each["name"] == name}


def test_full_adds_estimates_and_changes_nothing_else(run):
    (plain,) = run("nev512", "--json").json
    (full,) = run("nev512", "--security", "full", "--json").json
    assert plain == full | {"estimates": []}
    # The paper's Table 4
    assert bits(full, "bdd") == pytest.approx({"key": 145, "ciphertext": 141}, abs=1)
    assert bits(full, "dual_hybrid")["key"] is None
    said = " ".join(run("nev512", "--security", "full").stdout.split())
    assert f"{bits(full, 'gates')['key']:.1f}" in said
    assert all(words in said for words in ("n/a", "right-hand side", "MATZOV cost model"))


def test_a_changed_parameter_does_not_get_a_remembered_estimate(run):
    found = [
        run("ctru512", "--set", f"eta={eta}", "--security", "full", "--json").json[0]
        for eta in (2, 3)
    ]
    assert [bits(each, "gates")["key"] for each in found] == pytest.approx([144.1, 150.9], abs=0.5)


def test_a_sweep_takes_limits_on_estimates(run):
    sweep = ["ctru512", "--set", "eta=2..3", "--where", "gates>=150"]
    assert "needs --security full" in run(*sweep).stderr
    (row,) = run(*sweep, "--security", "full", "--json").json
    assert row["overrides"] == {"eta": 3}
    assert "dual_hybrid" in run(*sweep, "--security", "full").stdout
    frame = api.sweep("ctru512", {"eta": [2, 3]}, security="full")
    assert list(frame.gates) == pytest.approx([144.1, 150.9], abs=0.5)


def test_an_overstretched_key_has_only_upper_bounds_and_meets_no_limit(run):
    assert "at most" in run("ntruhrss701", "--set", "log_q=16").stdout
    sweep = ["ntruhrss701", "--set", "log_q=13,16", "--security", "full", "--json"]
    for limit in "security>=1", "bdd>=1":
        assert [row["overrides"] for row in run(*sweep, "--where", limit).json] == [{"log_q": 13}]


def test_a_manifest_states_the_problems_of_its_scheme(run, manifest):
    (found,) = run(*manifest(), "--security", "full", "--json").json
    assert found["security"][0]["classical"] == 189  # Saber's specification
    assert bits(found, "bdd") == pytest.approx(
        {"key": 208.0}, abs=0.5
    )  # lattice-estimator's manual
    assert found["failures"] == []


def test_a_manifest_states_the_problems_of_an_imported_scheme(run, manifest, tmp_path):
    folder = tmp_path / "crypto_kem/theirs/ref"
    folder.mkdir(parents=True)
    sizes = {"PUBLICKEYBYTES": 992, "SECRETKEYBYTES": 2304, "CIPHERTEXTBYTES": 1088, "BYTES": 32}
    (folder / "api.h").write_text("".join(f"#define CRYPTO_{k} {v}\n" for k, v in sizes.items()))
    (folder / "kem.c").write_text('#include "crypto_kem.h"\n')
    (found,) = run(*manifest(head='from = ["crypto_kem/theirs"]', name="theirs"), "--json").json
    assert (found["scheme"], found["security"][0]["classical"]) == ("theirs", 189)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        ("rounding = 1024", "ND.Uniform(-4, 3)"),
        ("rounding = 1000", "ND.DiscreteGaussian(2.3648256)"),
        ("uniform = [0, 1]", "ND.Uniform(0, 1)"),
        ("binomial = 3", "ND.CenteredBinomial(3)"),
        ("gaussian = 3", "ND.DiscreteGaussian(3)"),
        ("weight = 286", "ND.SparseTernary(143, 143, 768)"),
        ("ones = 48", "ND.SparseTernary(48, 0, 768)"),
    ],
)
def test_the_script_names_each_law_as_the_estimator_does(run, manifest, tmp_path, error, expected):
    script = tmp_path / "check.py"
    run(*manifest(SABER.replace("rounding = 1024", error)), "--estimator-script", script)
    (call,) = (
        node
        for node in ast.walk(ast.parse(script.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "LWE.Parameters"
    )
    assert {each.arg: ast.unparse(each.value) for each in call.keywords} == {
        "n": "768",
        "q": "8192",
        "Xs": "ND.CenteredBinomial(4)",
        "Xe": expected,
        "m": "768",
        "tag": "'mine: LWR, key'",
    }


def test_no_script_is_written_without_a_problem(run, tmp_path):
    result = run("rsa2048", "--estimator-script", tmp_path / "check.py")
    assert (result.status, (tmp_path / "check.py").exists()) == (2, False)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("binomial = 4", "binomal = 4", "Did you mean 'binomial'?"),
        ("binomial = 4", "binomial = 4, weight = 9", "needs exactly one of"),
        ("binomial = 4", "weight = 769", "too many for its 768 coefficients"),
        ("binomial = 4", "uniform = [1, 1]", "then a greater one"),
        ("binomial = 4", "uniform = [0, 8192]", "more values than there are"),
        ("binomial = 4", "gaussian = nan", "secret.gaussian"),
        ("1024", "8192", "a modulus below q"),
        ("q = 8192", "", "q: this key is required"),
        ('"LWR"', '"NTRU"\nsamples = 800', "no more samples than n"),
    ],
)
def test_a_wrong_problem_is_refused_with_its_place(run, manifest, old, new, said):
    result = run(*manifest(SABER.replace(old, new)))
    assert result.status == 2
    assert "scheme.toml: problems.mine" in result.stderr
    assert said in result.stderr


def test_problems_are_stated_once_and_only_for_the_manifests_schemes(run, manifest, tmp_path):
    assert "neither declares nor imports" in run(*manifest(name="kyber768")).stderr
    assert "Did you mean 'mine'?" in run(*manifest(name="mien")).stderr
    shutil.copy(ROOT / "schemes/openssl/analysis.py", tmp_path)
    assert "analysis.py gives its lattice problems" in run(*manifest()).stderr
