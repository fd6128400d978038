"""new, kat --record, export and identification; and the commands of docs/variants.md."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from conftest import ROOT, available

from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.stages.kat.answers import answers_for

QUICK = ["--no-dudect", "--no-kernels", "--processes", "8"]


def follow(heading, folder):
    """Runs a section's commands, with less timing than a user's, and returns what they print."""
    guide = (ROOT / "docs" / "variants.md").read_text()
    section = guide.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    printed = []
    for line in re.findall(r"^    kembench (.*)", section, re.MULTILINE):
        words = shlex.split(line, comments=True)
        words += {"--from": QUICK, "bench": QUICK[1:]}.get(words[0], [])
        done = subprocess.run(
            [sys.executable, "-m", "kembench", *words, "--out", "."],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"
        printed.append(done.stdout)
    return printed


@pytest.mark.skipif(not available("kyber512/avx2"), reason="the guide races AVX2 code")
def test_the_guide_to_new_parameters(tmp_path):
    swept, _, recorded, table = follow("New parameters", tmp_path)
    assert re.search(r"^\d +cntr768 +2689 +2 ", swept, re.MULTILINE)
    assert "against the model" in recorded
    assert re.search(
        r"^level unknown\n +small/avx2 .*unchanged +pass +partial", table, re.MULTILINE
    )
    assert re.search(r"^level 3\n +cntr768/avx2 .*pass +pass +partial", table, re.MULTILINE)


def test_the_guide_to_one_kernel_and_the_copy_is_what_runs(tmp_path, kembench):
    assert "against kyber512/ref" in follow("One kernel", tmp_path)[1]
    (tmp_path / "myntt" / "ntt.c").write_text("#error the copy\n")
    assert "#error the copy" in kembench("build", "--from", tmp_path / "myntt").stderr


# The plug-in, the word after --kernel, the copy that holds the arithmetic, and a fault for it.
KERNELS = [
    ("ctru768/avx2", "ntt", "passes.h", "(8 * part + i)", "(i)"),
    ("ctru768/ref", "ntt_direct", "butterflies.h", "*b = lanes_sub(x, t)", "*b = lanes_add(x, t)"),
    ("ctru768/ref", "residues", "residues.h", "room[k + i] = a[i]", "room[k + i] = a[0]"),
    ("kyber512/ref", "ntt", "butterflies.h", "(x - t)", "(x + t)"),
    ("kyber768-prefix/ref", "prefix", "prefix_transform.h", "ID_BYTES = 33", "ID_BYTES = 32"),
    (
        "nev512/ref",
        "ring",
        "residues.h",
        "p[2 * half - 1] = splat(0)",
        "p[2 * half - 1] = splat(1)",
    ),
    ("ntruhps2048509/ref", "hankel", "hankel.c", "h[i + j]", "h[i]"),
    ("ees251ep6/lee", "lee", "rotations.h", "sums[j] += load", "sums[j] -= load"),
]


@pytest.mark.parametrize(("like", "word", "copy", "right", "wrong"), KERNELS)
def test_the_real_kernel_is_copied_and_runs(like, word, copy, right, wrong, tmp_path, kembench):
    if like not in available(like):
        pytest.skip(f"this CPU cannot run {like}")
    folder = tmp_path / "mine"
    assert kembench("new", folder, "--like", like, "--kernel", word).status == 0
    text = (folder / copy).read_text()
    assert right in text
    (folder / copy).write_text(text.replace(right, wrong))
    result = kembench("kat", "--from", folder, "--json")
    assert result.verdicts()["against the model"]["status"] == "fail"


def test_a_replaced_header_is_exported_and_is_named_in_errors(tmp_path, kembench):
    folder, tree = tmp_path / "mine", tmp_path / "tree"
    assert kembench("new", folder, "--like", "ctru512/ref", "--kernel", "ref/ntt.h").status == 0
    header = folder / "ntt.h"
    header.write_text(f'#include "helper.h"\n{header.read_text()}')
    (folder / "helper.h").write_text("/* beside the copy */\n")
    assert kembench("export", "--from", folder, "ctru512/mine", tree).status == 0
    exported = tree / "crypto_kem/ctru512/mine"
    assert '#include "helper.h"' in (exported / "ref_ntt.h").read_text()
    assert (exported / "helper.h").is_file()

    header.write_text("\n#error the copy\n")
    assert "mine/ntt.h:2:2: error: #error the copy" in kembench("build", "--from", folder).stderr


def test_the_guide_to_a_new_family(tmp_path):
    latex = follow("A new family", tmp_path)[-1]
    (row,) = (line for line in latex.splitlines() if line.startswith("mine"))
    cells = [cell.strip() for cell in row.split("&")]
    assert cells[1:3] == ["640", "640"]  # 512 coefficients of 10 bits
    assert all(re.search(r"\d", cell) for cell in cells[3:9])


def test_the_starter_is_right_at_the_ends_of_its_parameters(tmp_path, kembench, passes):
    changes = ("--set", "n=1024", "--set", "q=8191", "--set", "eta=4")
    assert kembench("new", tmp_path / "large", "--family", *changes).status == 0
    passes("kat", "--from", tmp_path / "large")


def test_an_export_has_the_known_checksums_and_is_identified(tmp_path, kembench, passes):
    tree = tmp_path / "tree"
    assert kembench("export", "kyber512/ref", tree).status == 0
    (known,) = (
        a for a in answers_for(Catalog.load().schemes["kyber512"]) if a.method == "supercop"
    )
    primitive = (tree / "crypto_kem/kyber512").rename(tree / "crypto_kem/mlkem512")
    assert (primitive / "checksumbig").read_text().strip() == known.digests["kyber512"]["big"]
    assert not any(file.is_dir() for file in (primitive / "ref").iterdir())
    assert "sk + 768, 832);" in (primitive / "ref/kembench_dec.c").read_text()  # pk and H(pk)

    verdicts = passes("kat", "--from", tree, "--cflags=-O1").verdicts("mlkem512-supercop/ref")
    assert verdicts["SUPERCOP checksums"]["status"] == "pass"
    assert re.match(r"this is kyber512 .*not mlkem512", verdicts["identity"]["summary"])
    assert "exists already" in kembench("export", "mlkem512/ref", tree).stderr


def test_the_same_sizes_identify_nothing(tmp_path, kembench):
    original = Catalog.load().plugins["kyber512/ref"]
    parameters = {**original.scheme.parameters, "eta1": 2}
    stated = "\n".join(f"{k} = {repr(v).lower()}" for k, v in parameters.items())
    (tmp_path / "scheme.toml").write_text(
        "[schemes.near]\nsizes = { pk = 800, sk = 1632, ct = 768, ss = 32 }\n"
        f"[schemes.near.parameters]\n{stated}\n"
        '[implementations.ref]\nlike = "kyber512/ref"\nschemes = ["near"]\n'
    )
    result = kembench("kat", "--from", tmp_path, "--json")
    assert result.verdicts()["identity"]["status"] == "not applicable"
    assert "computes another function" in result.verdicts()["identity"]["summary"]


def test_recorded_answers_are_marked_and_never_overwritten(toy, kembench):
    folder = toy("no_fault", model=False)
    assert kembench("kat", "--record", "--from", folder).status == 0
    first = (folder / "kat.toml").read_text()
    again = kembench("kat", "--record", "--from", folder, "--json")
    assert again.verdicts()["NIST .rsp"]["status"] == "unchanged"
    assert "were kept" in again.verdicts()["record"]["summary"]
    assert (folder / "kat.toml").read_text() == first

    changed = re.sub(r'(?<=small = ")\w{8}', "00000000", first)
    (folder / "kat.toml").write_text(changed)
    result = kembench("kat", "--record", "--from", folder)
    assert result.status == 1
    assert "nothing recorded" in result.stdout
    assert (folder / "kat.toml").read_text() == changed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new x", "either --like SCHEME or --family"),
        ("new x --like kyber769", "Did you mean 'kyber768'"),
        ("new x --like kyber768 --set dw=5", "has no parameter 'dw'"),
        ("new x --like kyber768/ref", "--kernel should name"),
        ("new x --family --set q=1000", "a prime"),
        ("new kyber512 --like kyber768", "there is a scheme kyber512 already"),
        ("kat --record kyber512/ref", "kyber512 is built in"),
        ("export ees251ep6/lee x", "is no KEM"),
        ("list kyber512 --symmetric ours", "no selected plug-in is outside code"),
    ],
)
def test_refusals_leave_nothing_behind(arguments, message, kembench, tmp_path):
    result = kembench(*arguments.split())
    assert (result.status, message in result.stderr) == (2, True), result.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('like = "kyber512/reff"', "like: there is no plug-in .* Did you mean 'kyber512/ref'"),
        (
            'like = "kyber512/ref"\nreplace = { "ntt.c" = "a.c" }',
            "no such source or header. It has pke.c",
        ),
        ('like = "kyber512/ref"\nreplace = { "pke.c" = "a.c" }', "a.c does not exist"),
        ('like = "kyber512/ref"\nreplace = { "common/ct.h" = "a.h" }', "no such source or header"),
        ('schemes = ["kyber512"]\nsources = ["*.c"]', "sources: '\\*.c' matches no file"),
    ],
)
def test_manifest_errors_name_the_key(keys, message, tmp_path):
    (tmp_path / "scheme.toml").write_text(f"[implementations.mine]\n{keys}")
    with pytest.raises(InputError, match=message):
        Catalog.load([tmp_path])
