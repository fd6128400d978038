"""`bench --best`, `--per-scheme` and SUPERCOP's data lines."""

import json
import re
from types import SimpleNamespace

import pytest
from conftest import run_kembench
from layouts import FIPS202, FIPS202_H, KEM, MODEL, glue, write

from kembench.catalog import Catalog
from kembench.records.choice import Choice
from kembench.records.request import Request
from kembench.workflows import best, pipeline

# Each -D plants a property. WORK adds so much time that no busy machine can change the order.
SOURCE = KEM.replace(
    "    encrypt(ct, ss, m, pk);\n",
    """
    for (volatile int i = 0; i < WORK * SCALE; i++) {}
    m[0] ^= WRONG;
    if (LEAKS && m[1] & 1) __asm__ volatile("nop");
    encrypt(ct, ss, m, pk);
    """,
)
BUILDS = {
    "slow": "-O1 -DWORK=300000 -DWRONG=0 -DLEAKS=0",
    "wrong": "-O1 -DWORK=0 -DWRONG=1 -DLEAKS=0",
    "broken": "-O1",
    "fast": "-O1 -DWORK=15000 -DWRONG=0 -DLEAKS=SCALE==8",
}
MANIFEST = """
model = "model.py"
[schemes.m]
sizes = { pk = 32, sk = 64, ct = 64, ss = 32 }
public_in_sk = [{ offset = 32, bytes = 32 }]
[implementations.leaky]
sources = ["*.c"]
cflags = ["-DSCALE=8"]
constant_time = true
[implementations.lean]
sources = ["*.c"]
cflags = ["-DSCALE=1"]
constant_time = true
"""


def flags(*names):
    return [f"--cflags={BUILDS[name]}" for name in names]


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("best")
    files = {"kem.c": SOURCE, "fips202.c": FIPS202, "fips202.h": FIPS202_H, "model.py": MODEL}
    files["glue.h"] = glue("fips202.h") + "int randombytes(unsigned char *, size_t);\n"
    source = write(folder / "code", files | {"scheme.toml": MANIFEST})
    words = ["bench", "--best", "--from", source, "--cc=gcc", "--no-dudect", "--processes=8"]
    result = run_kembench(folder, *words, *flags(*BUILDS), "--json")
    (file,) = (folder / "out/results").glob("*.json")

    def again(*arguments):
        return run_kembench(folder, *arguments)

    return SimpleNamespace(result=result, file=file, source=source, words=words, again=again)


def test_the_fastest_build_that_passes_kat_wins(raced):
    entries = json.loads(raced.file.read_text())["entries"]
    assert [e["label"] for e in entries] == [
        f"m/{name} (gcc {BUILDS['fast']})" for name in ("leaky", "lean")
    ]
    for entry in entries:
        slow, wrong, broken, fast = entry["tried"]
        assert (slow["problem"], fast["problem"]) == (None, None)
        assert wrong["problem"].startswith("kat: fail: against the model")
        assert broken == {"label": "gcc -O1", "round_trip": None, "problem": "it does not build"}
        assert len(entry["bench"]["operations"]["enc"]["samples"]) == 8


def test_ct_judges_the_build_that_won(raced):
    leak = raced.result.verdicts("m/leaky")["taint"]
    assert (raced.result.status, leak["status"]) == (1, "fail")
    assert BUILDS["fast"] in leak["data"]["replay"]
    assert raced.result.verdicts("m/lean")["taint"]["status"] == "pass"


def test_per_scheme_keeps_the_fastest_as_its_own_baseline(raced):
    shown = raced.again("report", raced.file, "--per-scheme", "--format=csv")
    (row,) = shown.stdout.splitlines()[1:]
    assert ",m/lean (gcc" in row
    assert ",1.0,1.0,1.0,baseline," in row


def test_data_lines_hold_every_sample(raced):
    text = raced.again("report", raced.file, "--format=supercop").stdout
    lines = [line.split(" ") for line in text.splitlines()]
    assert [line[4:] for line in lines if line[6] == "implementation"] == [
        ["crypto_kem", "m/timingleaks", "implementation", "crypto_kem/m/leaky", "-"],
        ["crypto_kem", "m/constbranchindex", "implementation", "crypto_kem/m/lean", "-"],
    ]
    first = json.loads(raced.file.read_text())["entries"][0]["bench"]["operations"]["dec"]
    written = [line[8:] for line in lines if line[5:8] == ["m/timingleaks", "dec_cycles", "-"]]
    for (middle, deviations), samples in zip(written, first["samples"], strict=True):
        times = [int(middle) + int(each) for each in re.findall(r"[+-]\d+", deviations)]
        assert times == [round(each - samples["overhead"]) for each in samples["readings"]]
        assert sorted(times)[len(times) // 4] <= int(middle) <= sorted(times)[-len(times) // 4]


def test_reproduce_builds_the_winners(raced):
    again = raced.again("reproduce", raced.file, "--from", raced.source, *flags("slow", "fast"))
    assert again.status in (0, 1), again.stderr
    runs = [json.loads(file.read_text()) for file in sorted(raced.file.parent.glob("*.json"))]
    before, after = ([e["binary_sha256"] for e in run["entries"]] for run in (runs[0], runs[-1]))
    assert runs[0]["id"] != runs[-1]["id"]
    assert before == after


def test_with_no_correct_build_the_finding_is_shown(raced, kembench):
    result = kembench(*raced.words, "m/lean", *flags("broken", "wrong"))
    assert result.status == 1
    assert "not ranked" in result.stdout
    assert "kept, as none passes" in result.stdout


def test_the_default_builds_are_like_supercops(workspace):
    order = SimpleNamespace(compilers=["gcc"], flag_sets=[])
    labels = [chain.label for chain in best.candidates(order, workspace.children)]
    assert labels == ["gcc", *(f"gcc -march=native -O{level}" for level in "3s21")]


def test_each_winner_has_its_own_compiler_flags(raced, workspace):
    catalog = Catalog.load([raced.source])
    order = SimpleNamespace(selection=SimpleNamespace(catalog=catalog), request=Request())
    choices = [
        Choice(plugin="m/leaky", compiler="gcc", flags=BUILDS["slow"], tried=[]),
        Choice(plugin="m/lean", compiler="gcc", flags=BUILDS["fast"], tried=[]),
    ]
    with workspace.exclusive():
        built = pipeline.build(
            workspace, best.final_job(order, catalog.outside, choices, workspace)
        )
    assert [entry.compiler.label for entry in built.entries] == [f"gcc {c.flags}" for c in choices]


@pytest.mark.parametrize(
    "words",
    [
        "bench --best --table nev-2",
        "bench --best --target cortex-m4",
        "bench --no-dudect",
        "report --per-scheme --history",
    ],
)
def test_what_cannot_go_together_is_refused(kembench, words):
    result = kembench(*words.split())
    assert result.status == 2
    assert words.split()[1] in result.stderr
