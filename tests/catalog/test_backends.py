"""Back ends and CPU features, which are data."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

from kembench.catalog import Catalog, select
from kembench.catalog.backends import FILE, backend_for, load_backends
from kembench.catalog.selection import with_stand_ins
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.features import compiler_flags
from kembench.host.targets import AARCH64, CORTEX_M4

# The secret is the sum of the ciphertext and the key, byte by byte.
KEM = """
    #include "common/kem.h"
    #include "common/loader.h"
    typedef unsigned char u8;
    void add(u8 *sum, const u8 *a, const u8 *b), copy(u8 *to, const u8 *from);
    int crypto_kem_keypair(u8 *pk, u8 *sk) { randombytes(sk, 16); copy(pk, sk); return 0; }
    int crypto_kem_enc(u8 *ct, u8 *ss, const u8 *pk)
        { randombytes(ct, 16); add(ss, ct, pk); return 0; }
    int crypto_kem_dec(u8 *ss, const u8 *ct, const u8 *sk) { add(ss, ct, sk); return 0; }
"""
ADD = """
    void add(unsigned char *sum, const unsigned char *a, const unsigned char *b)
        { for (int i = 0; i < 16; i++) sum[i] = a[i] + b[i]; }
"""
COPY = "void copy(unsigned char *to, const unsigned char *from) { __builtin_memcpy(to, from, 16); }"
NEON_ADD = """
    #include <arm_neon.h>
    #if !FEATURE_NEON || !FEATURE_ARM_SHA3
    #error a feature has no macro
    #endif
    void add(uint8_t *sum, const uint8_t *a, const uint8_t *b) {
        uint8x16_t x = vld1q_u8(a);
        vst1q_u8(sum, veor3q_u8(vaddq_u8(x, vld1q_u8(b)), x, x));
    }
"""
FAMILY = """
    [schemes.sum]
    sizes = { pk = 16, sk = 16, ct = 16, ss = 16 }
    [family]
    sources = ["kem.c", "{backend}/add.c", "{backend}/copy.c"]
    [implementations.ref]
    backend = "ref"
"""
ARM = """
    [implementations.arm]
    sources = ["kem.c", "neon/add.c", "ref/copy.c"]
    features = ["neon", "arm-sha3"]
"""
needs_arm = pytest.mark.skipif(bool(AARCH64.missing_packages), reason=AARCH64.why_unavailable)


def write_family(folder, manifest, **more):
    files = {"scheme.toml": manifest, "kem.c": KEM, "ref/add.c": ADD, "ref/copy.c": COPY}
    files |= {f"{backend}/add.c": text for backend, text in more.items()}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def append(file, text):
    file.write_text(file.read_text() + text)


@pytest.fixture
def checkout(tmp_path):
    """A copy of kembench, with its driver untouched and without its families."""
    root = tmp_path / "checkout"
    for name in "kembench", "harness", "ctcheck", "kat", "reports", "schemes/common":
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("out"))
    return root


def run_in(checkout, *arguments):
    command = [sys.executable, "-m", "kembench", *arguments, "--json"]
    command = ["env", f"KEMBENCH_BUILD={checkout / 'build'}", *command]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=False)
    assert done.stdout.startswith("["), done.stderr
    return done.returncode, json.loads(done.stdout)


def test_a_new_back_end_with_a_new_feature_touches_no_file_of_the_driver(checkout):
    common, architecture = checkout / "schemes/common", machine.architecture()
    always_there = {"x86_64": "sse2", "aarch64": "fp"}[architecture]
    feature = f'flag = "-DTOY_FLAG"\ncpuinfo = "{always_there}"\n'
    append(common / "features.toml", f"[{architecture}.features.toy-unit]\n{feature}")
    declaration = f"""
        [backends.toy]
        architecture = "{architecture}"
        fallback = "ref"
        features = ["toy-unit"]
        cflags = ["-DTOY_WIDTH=2"]
        symmetric = "toy code"
        shared.aes.files = ["toy_aes.c"]
    """
    append(checkout / FILE, declaration)
    (common / "toy_aes.c").write_text("int toy_aes(void) { return TOY_WIDTH; }")
    kernel = ADD.replace("b[i];", "b[i] + toy_aes() - TOY_FLAG - FEATURE_TOY_UNIT;")
    manifest = FAMILY + '[implementations.toy]\nbackend = "toy"\ncommon = ["aes", "permutations"]'
    write_family(checkout / "schemes/sum", manifest, toy=f"int toy_aes(void);\n{kernel}")

    status, (entry,) = run_in(checkout, "kat", "sum/toy")
    verdicts = {verdict["name"]: verdict["status"] for verdict in entry["verdicts"]["kat"]}
    assert (status, verdicts["against sum/ref"], entry["symmetric"]) == (0, "pass", "toy code")
    commands = json.loads((checkout / "build/compile_commands.json").read_text())
    files = {Path(each["file"]) for each in commands if "-DTOY_FLAG" in json.dumps(each)}
    assert {str(file.relative_to(checkout / "schemes")) for file in files} == {
        *("sum/kem.c", "sum/toy/add.c", "sum/ref/copy.c"),
        *("common/toy_aes.c", "common/keccak_f1600.c"),
    }


@pytest.fixture
def tree(tmp_path):
    """A catalog whose back ends include a wider one for x86, and one for Arm."""
    (tmp_path / FILE).parent.mkdir(parents=True)
    declarations = """
        [backends]
        ref = {}
        avx2 = { architecture = "x86_64", fallback = "ref", features = ["avx2", "bmi2"] }
        wide = { fallback = "avx2", features = ["avx512f"] }
        arm = { architecture = "aarch64", fallback = "ref", features = ["neon"] }
    """
    (tmp_path / FILE).write_text(declarations)
    manifest = 'headline = ["sum/wide", "sum/arm"]\n' + FAMILY
    for name in "avx2", "wide", "arm":
        manifest += f'[implementations.{name}]\nbackend = "{name}"\n'
    return write_family(tmp_path / "schemes/sum", manifest, avx2=ADD, arm=ADD) / "scheme.toml"


@pytest.mark.parametrize("glob", [False, True])
def test_each_kernel_comes_from_the_first_back_end_that_has_it(tree, tmp_path, glob):
    if glob:
        tree.write_text(tree.read_text().replace('/add.c", "{backend}/copy.c', "/*.c"))
    plugin = Catalog([tree], tmp_path).plugins["sum/wide"]
    names = [str(file.relative_to(tree.parent)) for file in plugin.sources]
    assert names == ["kem.c", "avx2/add.c", "ref/copy.c"]
    assert plugin.entry.features == ["avx2", "bmi2", "avx512f"]


@pytest.mark.parametrize(
    ("architecture", "words", "running"),
    [
        ("x86_64", "avx2 bmi2 avx512f", ["sum/wide"]),
        ("x86_64", "avx2 bmi2", ["sum/avx2"]),
        ("x86_64", "", ["sum/ref"]),
        ("aarch64", "fp asimd", ["sum/arm"]),
        ("riscv64", "", ["sum/ref"]),
    ],
)
def test_the_nearest_fallback_stands_in(tree, tmp_path, host, architecture, words, running):
    host(architecture, words)
    catalog = Catalog([tree], tmp_path)
    chosen = with_stand_ins(catalog, select(catalog, ["@headline"]))
    assert [plugin.id for plugin in chosen if plugin.available] == running


@pytest.mark.usefixtures("tree")
def test_other_code_is_like_the_back_end_whose_first_feature_it_has(tmp_path):
    backends = load_backends(tmp_path)
    cases = {"": "ref", "bmi2": "ref", "avx2": "avx2", "avx2 avx512f": "wide", "neon": "arm"}
    assert {words: backend_for(words.split(), backends).name for words in cases} == cases


@pytest.mark.usefixtures("tree")
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('fallback = "new"', "fallback: no back end 'new' is declared above"),
        ('architecture = "arch64"', "'arch64' is unknown. Did you mean 'aarch64'"),
        ('fallback = "arm", features = ["aes"]', "aes is a feature of x86_64"),
        ('fallback = "arm", architecture = "x86_64"', "its fallback is for aarch64"),
    ],
)
def test_a_bad_declaration_is_explained(tmp_path, keys, message):
    append(tmp_path / FILE, f"new = {{ {keys} }}")
    with pytest.raises(InputError, match=rf"backends\.toml: backends\.new\..*{message}"):
        load_backends(tmp_path)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('backend = "avx"', "there is no back end 'avx'. Did you mean 'avx2'"),
        ('backend = "avx2"\ncommon = ["kecak"]', "no shared part 'kecak'. Did you mean 'keccak'"),
        ('backend = "avx2"\nsources = ["{backend}/x.c"]', r"avx2/x\.c or .*ref/x\.c, which"),
        ('backend = "avx2"\nfeatures = ["neon"]', "is for x86_64, but the feature neon is for aa"),
        ('backend = "ref"\nchoose = { ntt = "x" }', re.escape("no source has {ntt}")),
        ('backend = "ref"\nlike = "sum/ref"', "'backend' cannot go with 'like'"),
        ('sources = ["kem.c"]\ntarget = "cortex-m4"\nfeatures = ["neon"]', "but its target is"),
    ],
)
def test_a_bad_use_of_a_back_end_is_explained(tmp_path, keys, message):
    write_family(tmp_path, f"{FAMILY}[implementations.x]\n{keys}")
    with pytest.raises(InputError, match=rf"scheme\.toml: implementations\.x.*{message}"):
        Catalog.load([tmp_path])


def test_a_tree_without_back_ends_still_loads(tmp_path):
    """As `regress` reads a revision from before they were declared."""
    manifest = FAMILY.partition("[family]")[0] + '[implementations.ref]\nsources = ["kem.c"]'
    folder = write_family(tmp_path / "schemes/sum", manifest)
    assert list(Catalog([folder / "scheme.toml"], tmp_path).plugins) == ["sum/ref"]


def test_the_features_of_arm_become_one_flag():
    assert compiler_flags(["avx2", "bmi1"]) == ["-mavx2", "-mbmi"]
    assert compiler_flags(["arm-sha3", "neon"]) == ["-march=armv8.2-a+sha3+simd"]


@pytest.mark.parametrize("limit", ["", 'target = "aarch64"'])
def test_code_for_arm_is_selected_on_an_arm_host_and_under_its_target(tmp_path, host, limit):
    write_family(tmp_path, FAMILY + ARM + limit, neon=NEON_ADD)
    host("aarch64", "fp asimd aes sha3")
    catalog = Catalog.load([tmp_path])
    assert machine.features() == ["neon", "arm-aes", "arm-sha3"]
    assert catalog.plugins["sum/arm"].available
    assert not catalog.plugins["mlkem768/avx2"].available
    host("aarch64", "fp asimd")
    assert catalog.plugins["sum/arm"].why_unavailable == "this CPU lacks arm-sha3"

    host("x86_64", "avx2 aes")
    with pytest.raises(InputError, match="'sum/arm' is for --target aarch64"):
        select(Catalog.load([tmp_path]), ["sum/arm"])
    assert Catalog.load([tmp_path], AARCH64).plugins["sum/arm"].missing_features == []
    assert "sum/arm" not in Catalog.load([tmp_path], CORTEX_M4).plugins


@needs_arm
def test_neon_code_is_compared_with_portable_code_under_the_emulator(tmp_path, kembench):
    for instruction, expected in ("vaddq_u8", (0, "pass")), ("vqaddq_u8", (1, "fail")):
        kernel = NEON_ADD.replace("vaddq_u8", instruction)
        folder = write_family(tmp_path / instruction, FAMILY + ARM, neon=kernel)
        result = kembench("kat", "--target", "aarch64", "--from", folder, "sum/arm", "--json")
        assert (result.status, result.verdicts()["against sum/ref"]["status"]) == expected
