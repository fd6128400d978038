"""SUPERCOP, PQClean and NIST folders, made of tests/foreign. Expected answers are the model's."""

import hashlib
import os
import platform
import re
import shutil
import subprocess

import pytest
from conftest import ROOT, rsp_text
from hypothesis import given
from hypothesis import strategies as st

from kembench.catalog import Catalog
from kembench.catalog.importers.makefiles import Makefile
from kembench.catalog.importers.sources import OUR_HEADERS, Survey
from kembench.catalog.importers.supercop_headers import integer_headers
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.features import FEATURES
from kembench.host.targets import AARCH64, NATIVE
from kembench.runner import Model
from kembench.runner.session import Session
from kembench.stages.kat.generators import HqcPrng, nist_seeds
from kembench.stages.kat.methods import Supercop, nist_digests, nist_records

FOREIGN = ROOT / "tests" / "foreign"
KEM, FIPS202, FIPS202_H = ((FOREIGN / n).read_text() for n in ("kem.c", "fips202.c", "fips202.h"))
SIZES = {"PUBLICKEYBYTES": 32, "SECRETKEYBYTES": 64, "CIPHERTEXTBYTES": 64, "BYTES": 32}
MODEL = (
    (ROOT / "tests" / "toy" / "model.py").read_text()
    + """

class Model(Model):
    def keypair(self, randombytes):
        pk, sk = super().keypair(randombytes)
        return pk, sk + pk

    def dec(self, sk, ct):
        return super().dec(sk[:32], ct)
"""
)
META = """\
name: Toy-1
type: kem
claimed-nist-level: 1
claimed-security: IND-CCA2
length-public-key: 32
length-secret-key: 64
length-ciphertext: 64
length-shared-secret: 32
nistkat-sha256: DIGEST
implementations:
  - name: clean
  - name: aarch64
    supported_platforms:
      - architecture: no_such_cpu
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def api(prefix=""):
    return "".join(f"#define {prefix}CRYPTO_{name} {size}\n" for name, size in SIZES.items())


def glue(*headers, prefix="", xof="shake256"):
    names = {"KEYPAIR": "keypair", "ENC": "enc", "DEC": "dec"}
    lines = [f'#include "{header}"' for header in headers]
    lines += [f"#define {macro} {prefix}crypto_kem_{name}" for macro, name in names.items()]
    return "\n".join([*lines, f"#define XOF {xof}", "#define RANDOM randombytes\n"])


def state(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture
def place(tmp_path):
    return tmp_path / 'it\'s a "tree" $1'


@pytest.fixture
def model(tmp_path):
    manifest = 'model = "model.py"\n[schemes.m]\nsizes = { pk = 32, sk = 64, ct = 64, ss = 32 }\n'
    folder = write(tmp_path / "model", {"scheme.toml": manifest, "model.py": MODEL})
    return Model(Catalog([folder / "scheme.toml"]).schemes["m"])


@pytest.fixture
def supercop(place, model, workspace, build):
    sums = Supercop(workspace.children, build([], "checksum")[1]["checksum"]).digests(
        Session(model)
    )
    headers = "crypto_kem.h", "randombytes.h", "crypto_xof_shake256.h", "crypto_int16.h"
    xof = """
        #include "crypto_xof.h"
        #include "fips202.h"
        int crypto_xof(unsigned char *out, long long n, const unsigned char *in, long long length) {
            delete new int;
            shake256(out, n, in, length);
            return 0;
        }
    """
    files = {
        "crypto_kem/toy/checksumsmall": sums["small"] + "\n",
        "crypto_kem/toy/checksumbig": sums["big"] + "\n",
        "crypto_kem/toy/goal-indcca2": "",
        "crypto_kem/toy/ref/api.h": '#include "params.h"\n' + api().replace("64", "(2 * SEED)"),
        "crypto_kem/toy/ref/params.h": "#define SEED 32\n",
        "crypto_kem/toy/ref/kem.c": KEM,
        "crypto_kem/toy/ref/glue.h": glue(*headers, xof="crypto_xof_shake256"),
        "crypto_kem/toy/ref/goal-constbranch": "",
        "crypto_kem/toy/ref/goal-constindex": "",
        "crypto_kem/toy/deep/linked/api.h": api(),
        "crypto_kem/toy/deep/linked/glue.h": glue(*headers[:2], "fips202.h") + "#undef ENC\n"
        "#define ENC CRYPTO_NAMESPACE(enc)\n",
        "crypto_kem/toy/deep/linked/fips202.h": FIPS202_H,
        "crypto_kem/toy/deep/linked/fips202.c": FIPS202,
        "crypto_kem/toy/deep/linked/data.S": '.data\nCRYPTO_NAMESPACE(x):\n.include "x.inc"\n',
        "crypto_kem/toy/deep/linked/x.inc": ".byte 1\n",
        "crypto_kem/toy/other/api.h": api(),
        "crypto_kem/toy/other/architectures": "no_such_cpu\n",
        "crypto_xof/shake256/ref/api.h": "",
        "crypto_xof/shake256/ref/xof.cpp": xof,
        "crypto_xof/shake256/ref/fips202.h": FIPS202_H,
        "crypto_xof/shake256/ref/fips202.c": FIPS202,
        "crypto_xof/shake256/avx2/api.h": "",
        "crypto_xof/shake256/avx2/xof.c": "#error portable code must not get this\n",
        "crypto_hash/unused/ref/api.h": "",
        "crypto_hash/unused/ref/hash.c": "#error nothing needs this\n",
    }
    write(place, files)
    (place / "crypto_kem/toy/deep/linked/kem.c").symlink_to("../../ref/kem.c")
    (place / "crypto_kem/toy/deep/circle").symlink_to("..")
    return place


@pytest.fixture
def pqclean(place, model):
    digest = nist_digests(Session(model), model.scheme, nist_seeds(1), ())["first_record"]
    prefix = "PQCLEAN_TOY1_CLEAN_"
    files = {
        "common/fips202.c": FIPS202,
        "common/fips202.h": FIPS202_H,
        "common/randombytes.h": "#define randombytes PQCLEAN_randombytes\n",
        "common/randombytes.c": "#error the loader's is used\n",
        "crypto_kem/toy-1/META.yml": META.replace("DIGEST", digest),
        "crypto_kem/toy-1/clean/api.h": api(prefix),
        "crypto_kem/toy-1/clean/kem.c": KEM,
        "crypto_kem/toy-1/clean/glue.h": glue("fips202.h", "randombytes.h", prefix=prefix),
        "crypto_kem/toy-1/aarch64/api.h": api("PQCLEAN_TOY1_AARCH64_"),
    }
    return write(place, files)


@pytest.fixture
def nist(place, model):
    answers = rsp_text("Toy+", nist_records(Session(model), nist_seeds(3)))
    names = "".join(f"#define crypto_kem_{op} toy_{op}\n" for op in ("keypair", "enc", "dec"))
    files = {
        "api.h": api() + names + '#define CRYPTO_ALGNAME "Toy+"\n',
        "kem.c": KEM,
        "glue.h": glue("api.h", "rng.h", "fips202.h"),
        "sym/fips202.c": FIPS202,
        "sym/fips202.h": FIPS202_H,
        "rng.h": "int randombytes(unsigned char *, unsigned long long);\n",
        "rng.c": "#error the loader's is used\n",
        "PQCgenKAT_kem.c": "#error left out\nint\nmain()\n{\n}\n",
    }
    for part in "Reference_Implementation/crypto_kem", "Optimized_Implementation":
        write(place / part / "Toy+", files)
    other = answers.replace("Toy+", "Toy-90s").replace("ss = ", "ss = 00")
    name = "PQCkemKAT_64.rsp"
    return write(place, {f"KAT/Toy+/{name}": answers, f"KAT/Toy-90s/{name}": other})


def statuses(result, plugin):
    return {name: verdict["status"] for name, verdict in result.verdicts(plugin).items()}


def test_a_supercop_tree_passes_and_is_only_read(supercop, passes):
    before = state(supercop)
    result = passes("kat", "--from", supercop)
    entries = {entry["id"]: entry for entry in result.json}
    assert list(entries) == ["toy/deep-linked", "toy/ref"]
    assert statuses(result, "toy/ref") == {
        "SUPERCOP checksums": "pass",
        "against toy/deep-linked": "pass",
    }
    assert "crypto_xof/shake256/ref" in entries["toy/ref"]["symmetric"]
    assert [e["claims"]["constant_time"] for e in result.json] == [None, True]
    assert entries["toy/ref"]["claims"]["security"] == "cca"
    assert "toy/other: it is for no_such_cpu" in result.stderr
    assert state(supercop) == before


def test_a_wrong_checksum_fails_and_a_compile_error_stays_with_its_plugin(supercop, kembench):
    (supercop / "crypto_kem/toy/checksumbig").write_text("0" * 64)
    (supercop / "crypto_kem/toy/deep/linked/x.inc").write_text("no instruction\n")
    result = kembench("kat", "--from", supercop / "crypto_kem" / "toy", "--json")
    assert result.status == 1
    assert statuses(result, "toy/ref") == {"SUPERCOP checksums": "fail"}
    assert "x.inc" in " ".join(result.verdicts("toy/deep-linked")["build"]["details"])


def test_a_lone_supercop_folder_gets_our_subroutines(supercop, passes, tmp_path):
    lone = shutil.copytree(supercop / "crypto_kem/toy/ref", tmp_path / "lone" / "ref")
    shutil.copy(supercop / "crypto_kem/toy/checksumsmall", lone.parent)
    result = passes("kat", "--from", lone)
    assert result.verdicts("lone/ref")["SUPERCOP checksums"]["summary"].startswith("small (")
    assert "kembench's" in result.json[0]["symmetric"]


def test_folders_of_one_primitive_share_a_scheme_and_never_a_built_in_one(supercop):
    home = (supercop / "crypto_kem/toy").rename(supercop / "crypto_kem/kyber768")
    os.chmod(home / "other", 0o1755)
    outside = Catalog.load([home / "ref", home]).outside
    assert [p.id for p in outside] == ["kyber768-supercop/ref", "kyber768-supercop/deep-linked"]
    assert outside[0].scheme is outside[1].scheme


def test_pqclean_passes_with_its_keccak_and_with_ours(pqclean, passes):
    result = passes("kat", "--from", pqclean, "--symmetric", "both")
    assert [entry["id"] for entry in result.json] == ["toy1/clean", "toy1/clean+ours"]
    assert [entry["symmetric"].split()[0] for entry in result.json] == ["PQClean's", "kembench's"]
    assert result.json[0]["claims"]["level"] == 1
    assert all(statuses(result, e["id"])["NIST .rsp"] == "pass" for e in result.json)


@pytest.mark.parametrize("layout", ["pqclean", "nist"])
def test_our_keccak_does_replace_theirs(layout, request, kembench):
    tree = request.getfixturevalue(layout)
    for file in tree.rglob("fips202.c"):
        file.write_text(FIPS202.replace("round < 24", "round < 23"))
    selector = {"pqclean": "toy1/clean", "nist": "toyplus/ref"}[layout]
    result = kembench("kat", "--from", tree, selector, "--symmetric", "both", "--json")
    first = [next(iter(result.verdicts(entry["id"]).values()))["status"] for entry in result.json]
    assert first == ["fail", "pass"]


def test_hqc_has_a_generator_of_its_own():
    draw = HqcPrng(b"seed")
    assert draw(5) + draw(0) + draw(200) == hashlib.shake_256(b"seed\x01").digest(205)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("key: 32", "key: 33", "length-public-key: is 33, but 32 in clean/api.h"),
        ("key: 32", "key: many", "length-public-key: should be a valid integer"),
        ("sha256: ", "sha256: 0", "nistkat-sha256: should be 64 hexadecimal digits"),
        ("nistkat-sha256", "nistkat_sha256", "Did you mean 'nistkat-sha256'"),
        ("type: kem", "type: kem\ntype: kem", "META.yml:3: 'type' is given twice"),
        ("type: kem", "type: [kem", "not valid YAML"),
        ("type: kem", "type: &a [*a]", "META.yml"),
    ],
)
def test_a_bad_meta_yml_is_explained(pqclean, old, new, message):
    meta = pqclean / "crypto_kem/toy-1/META.yml"
    meta.write_text(meta.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=re.escape(message)):
        Catalog.load([meta.parent / "clean"])


def test_a_nist_package_passes_its_own_file_and_no_other(nist, passes, kembench):
    result = passes("kat", "--from", nist)
    assert [entry["id"] for entry in result.json] == ["toyplus/opt", "toyplus/ref"]
    assert statuses(result, "toyplus/ref") == {
        "Toy+/PQCkemKAT_64.rsp": "pass",
        "against toyplus/opt": "pass",
    }
    file = nist / "KAT/Toy+/PQCkemKAT_64.rsp"
    file.write_text(re.sub(r"(?<=ss = )\w{8}", "00000000", file.read_text(), count=1))
    result = kembench("kat", "--from", nist / "Optimized_Implementation" / "Toy+", "--json")
    assert result.status == 1
    assert "1 failed, 2 passed" in result.verdicts()["Toy+/PQCkemKAT_64.rsp"]["summary"]


@pytest.mark.parametrize("layout", ["supercop", "pqclean", "nist"])
def test_no_layout_excuses_a_leak(layout, request):
    plugins = Catalog.load([request.getfixturevalue(layout)]).outside
    assert {plugin.constant_time for plugin in plugins} <= {True, None}


def test_a_leak_without_goal_files_is_a_finding_until_somebody_declares_it(supercop, kembench):
    source = supercop / "crypto_kem/toy/deep/linked/kem.c"
    source.write_text(source.read_text().replace("sk, sk, 0);", "sk, sk, 0); expand(sk);", 1))

    def taint():
        result = kembench("ct", "--from", supercop, "toy/deep-linked", "--no-dudect", "--json")
        return result.status, result.verdicts()["taint"]["status"]

    assert taint() == (1, "fail")
    write(supercop, {"kembench.toml": 'from = ["crypto_kem"]\nnot_constant_time = ["toy/deep*"]'})
    assert taint() == (0, "expected leak")
    assert Catalog.load([supercop]).plugins["toy/ref"].constant_time is True


def test_an_unreadable_folder_ends_in_2_unless_there_is_a_finding(supercop, kembench):
    write(supercop, {"crypto_kem/toy/deep/linked/api.h": "#error damaged\n"})
    result = kembench("kat", "--from", supercop, "--json")
    assert (result.status, statuses(result, "toy/ref")) == (2, {"SUPERCOP checksums": "pass"})
    assert "linked/api.h: does not give a KEM's four sizes: #error damaged" in result.stderr
    (supercop / "crypto_kem/toy/checksumsmall").write_text("0" * 64)
    assert kembench("kat", "--from", supercop).status == 1


@pytest.mark.parametrize("damage", ["no sizes", "size of 0", "dead link", "bad checksum"])
def test_an_unreadable_folder_counts_where_it_might_have_been_selected(place, kembench, damage):
    good, bad = place / "crypto_kem/good/ref", place / "crypto_kem/bad/ref"
    for folder in good, bad:
        write(folder, {"api.h": api(), "kem.c": ""})
    if damage == "dead link":
        (bad / "api.h").unlink()
        (bad / "api.h").symlink_to("gone")
    elif damage == "bad checksum":
        write(bad.parent, {"checksumsmall": "xyz"})
    else:
        write(bad, {"api.h": api().replace("64", "0") if damage == "size of 0" else ""})
    write(place, {"project/scheme.toml": 'from = [".."]'})
    for path in place, place / "project":
        result = kembench("list", "--from", path, "--json")
        assert (result.status, [entry["id"] for entry in result.json]) == (2, ["good/ref"])
    for selector, status in {"*/ref": 2, "good": 0, "good/ref": 0}.items():
        assert kembench("list", "--from", place, selector).status == status, selector


def test_stray_bytes_in_comments_do_not_stop_an_import(pqclean, nist, passes):
    def add(file, line):
        file.write_bytes(line.encode("cp1252") + file.read_bytes().replace(b"\n", b"\r\n"))

    add(pqclean / "crypto_kem/toy-1/META.yml", "principal-submitters: [Stehlé]\n")
    add(pqclean / "crypto_kem/toy-1/clean/api.h", "/* Stehlé */\n")
    add(nist / "KAT/Toy+/PQCkemKAT_64.rsp", "# Toy+ ©\n")
    assert "toy1/clean" in Catalog.load([pqclean / "crypto_kem"]).plugins
    result = passes("kat", "--from", nist / "Optimized_Implementation")
    assert statuses(result, None) == {"Toy+/PQCkemKAT_64.rsp": "pass"}


NEON_XOF = """
    #include <arm_neon.h>
    static void xof(unsigned char *out, unsigned long n, const unsigned char *in, unsigned long k) {
        shake256(out, n, in, k);
        uint8x16_t first = vld1q_u8(out);
        vst1q_u8(out, veor3q_u8(first, first, first));
    }
"""


@pytest.fixture(params=["supercop", "pqclean", "nist"])
def arm_code(request):
    """A tree in each layout with an implementation in NEON, and that plug-in's name."""
    tree = request.getfixturevalue(request.param)
    if request.param == "supercop":
        home, name = tree / "crypto_kem/toy", "toy/fast"
        folder = shutil.copytree(home / "deep/linked", home / "fast")
        write(folder, {"architectures": "aarch64\narmeabi\narm\n"})
    elif request.param == "pqclean":
        home, name = tree / "crypto_kem/toy-1", "toy1/aarch64"
        folder = shutil.copytree(home / "clean", home / "aarch64", dirs_exist_ok=True)
        meta = (home / "META.yml").read_text()
        arm = "arm_8\n        required_flags: [asimd, sha3]"
        write(home, {"META.yml": meta.replace("no_such_cpu", arm)})
    else:
        folder, name = tree / "Additional_Implementation/aarch64/Toy+", "toyplus/aarch64"
        shutil.copytree(tree / "Optimized_Implementation/Toy+", folder)
    text = (folder / "glue.h").read_text().replace("XOF shake256", "XOF xof")
    write(folder, {"glue.h": text + NEON_XOF})
    return tree, name


def test_imported_arm_code_can_be_selected_on_an_arm_host_alone(arm_code, host):
    tree, name = arm_code
    host("aarch64", "fp asimd sha3")
    plugin = Catalog.load([tree]).plugins[name]
    assert (plugin.available, plugin.entry.features) == (True, ["neon", "arm-sha3"])
    host("x86_64", "avx2")
    plugin = Catalog.load([tree]).plugins[name]
    assert (plugin.available, plugin.why_unavailable) == (False, "it is for --target aarch64")


@pytest.mark.skipif(bool(AARCH64.missing_packages), reason=AARCH64.why_unavailable)
def test_imported_arm_code_runs_under_the_emulator(arm_code, passes):
    tree, name = arm_code
    if name == "toy/fast":  # its subroutine is C++, and the big checksum is slow there
        shutil.rmtree(tree / "crypto_xof")
        (tree / "crypto_kem/toy/checksumbig").unlink()
    verdicts = statuses(passes("kat", "--from", tree, "--target", "aarch64", name), name)
    assert (len(verdicts), set(verdicts.values())) == (2, {"pass"})


def test_a_subroutine_for_this_machine_is_not_built_for_another(supercop, host):
    host("x86_64", "")
    files = {"api.h": "", "xof.c": "", "architectures": "amd64\n"}
    write(supercop / "crypto_xof/shake256/bits64", files)
    for target, chosen in (NATIVE, "bits64"), (AARCH64, "ref"):
        plugin = Catalog.load([supercop], target).plugins["toy/ref"]
        assert plugin.symmetric_code == f"its own code, crypto_xof/shake256/{chosen}"


@pytest.mark.parametrize(("fast", "folder", "flags"), [(1, "fast", ("-DFAST",)), (0, "sym", ())])
def test_a_makefile_chooses_between_files_of_one_name(nist, fast, folder, flags):
    makefile = f"""
        FAST := {fast}
        SOURCES = kem.c
        ifeq ($(FAST), 1)
            SOURCES += fast/fips202.c
            CFLAGS += -DFAST
        else
            SOURCES += sym/fips202.c
        endif
        ifeq ($(shell uname), Darwin)
            CFLAGS += -DAPPLE
        endif
    """
    home = nist / "Optimized_Implementation/Toy+"
    write(home, {"Makefile": makefile, "fast/fips202.c": ""})
    (unit,) = Catalog.load([home]).outside[0].build_plan.units
    assert (unit.sources, unit.flags) == ((home / "kem.c", home / folder / "fips202.c"), flags)


def _conditional(blocks):
    conditions = st.sampled_from(["ifeq ($(A), 1)", "ifneq ($(B),1)", "ifdef A", "ifeq ($(A),)"])
    template = st.sampled_from(["{0}\n{2}\nendif", "{0}\n{2}\nelse {1}\n{3}\nelse\n{4}\nendif"])
    return st.builds(str.format, template, conditions, conditions, blocks, blocks, blocks)


MAKEFILES = st.recursive(
    st.sampled_from(["A = 1", "A := 0", "A ?= 1", "B = 1 # x", "B = $(A)", "B += 1", "B=1"]),
    lambda blocks: _conditional(blocks) | st.lists(blocks, min_size=2, max_size=4).map("\n".join),
)


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@given(st.lists(MAKEFILES, min_size=2, max_size=4))
def test_a_makefile_is_read_as_make_reads_it(blocks):
    lines = enumerate("\n".join(blocks).splitlines())
    text = "".join(f"{line}\n$(info <{number}>)\n" for number, line in lines) + "all:\n"
    command = [shutil.which("make"), "-sf-"]
    said = subprocess.run(command, input=text, env={}, capture_output=True, text=True, check=True)
    read = Makefile.parse(text)
    certain, obeyed, possible = (
        set(re.findall(r"<\d+>", each)) for each in (read.certain, said.stdout, read.possible)
    )
    assert certain <= obeyed <= possible


def test_an_unknown_folder_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"no scheme\.toml in this folder, and no api\.h"):
        Catalog.load([tmp_path])
    write(tmp_path, {"api.h": "#define CRYPTO_BYTES 32\n"})
    with pytest.raises(InputError, match=r"four sizes.*CRYPTO_PUBLICKEYBYTES"):
        Catalog.load([tmp_path])


def test_a_manifest_replaces_the_generator_of_ad_hoc_code(tmp_path, passes, kembench):
    folder = write(shutil.copytree(FOREIGN, tmp_path / "adhoc"), {"model.py": MODEL})
    manifest = 'model = "model.py"\n' + (FOREIGN / "scheme.toml").read_text()
    write(folder, {"scheme.toml": manifest + 'exclude = ["test*"]', "test.c": "#error\n"})
    assert statuses(passes("kat", "--from", folder), None) == {"against the model": "pass"}
    write(folder, {"scheme.toml": manifest.replace("randombytes", "#"), "test.c": ""})
    assert "cannot be replayed" in kembench("kat", "--from", folder).stdout


def test_a_project_file_remembers_paths(pqclean, monkeypatch):
    monkeypatch.chdir(
        write(pqclean / "project", {"kembench.toml": 'from = ["../crypto_kem", "."]'})
    )
    catalog = Catalog.load()
    assert "toy1/clean" in catalog.plugins
    assert not catalog.outside
    write(pqclean / "project", {"kembench.toml": 'from = ["gone"]'})
    with pytest.raises(InputError, match=r"kembench\.toml: from: gone does not exist"):
        Catalog.load()


def test_the_copy_of_pk_is_public_and_other_findings_need_a_waiver(pqclean, kembench, tmp_path):
    leaky = KEM.replace("sk, sk, 0);", "sk, sk, 0); expand(sk);", 1)  # in keypair
    write(pqclean, {"crypto_kem/toy-1/clean/kem.c": leaky})

    def taint(waiver):
        write(pqclean, {"kembench.toml": f'from = ["crypto_kem"]\n[[waivers]]\n{waiver}'})
        arguments = "--no-dudect", "--json", "--junit", tmp_path / "junit.xml"
        result = kembench("ct", "--from", pqclean, *arguments)
        return result.status, result.verdicts()["taint"]

    status, verdict = taint('function = "expand"\noperations = ["dec"]\nreason = "it was read"')
    assert (status, verdict["status"]) == (1, "fail")
    assert {path for f in verdict["data"]["findings"] for path in f["paths"]} == {"keypair"}
    assert "declassified as a copy of pk: sk from offset 32" in verdict["details"]

    status, verdict = taint('function = "expand"\nreason = "it was read"')
    assert (status, verdict["status"]) == (0, "waived")
    assert "it was read" in verdict["summary"]
    assert "<skipped" in (tmp_path / "junit.xml").read_text()


@pytest.mark.parametrize(
    ("waiver", "message"),
    [
        ('function = "f"', "waivers.0.reason: this key is required"),
        ('function = "f"\nreason = " "', "should say why"),
        ('function = "f"\nreason = "r"\nplugins = "kyber768"', "matches no plug-in that this file"),
    ],
)
def test_a_waiver_needs_a_reason_and_a_plugin_of_its_own(tmp_path, waiver, message):
    write(tmp_path, {"scheme.toml": f"[[waivers]]\n{waiver}"})
    with pytest.raises(InputError, match=message):
        Catalog.load([tmp_path])


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sponge is little-endian")
def test_the_headers_that_we_lend_are_right(tmp_path):
    program = r"""
        #include <stdio.h>
        #include "crypto_int8.h"
        #include "crypto_int64.h"
        #include "crypto_uint64.h"
        #include "crypto_hash_sha512.h"
        #include "crypto_sort_int32.h"
        #include "crypto_sort_uint32.h"
        #include "libkeccak.a.headers/KeccakHash.h"
        #include "libkeccak.a.headers/KeccakP-1600-SnP.h"
        #include "libkeccak.a.headers/SP800-185.h"
        #include "../fips202/fips202.h"
        #define CHECK(x) if (!(x)) return __LINE__;
        #define PAIR(T, a, b) { T x = (T)(a), y = (T)(b), low = x, high = y; \
            T##_minmax(&low, &high); \
            CHECK(low == (x < y ? x : y) && high == (x < y ? y : x)) \
            CHECK(T##_leq_01(x, y) == (x <= y) && T##_equal_mask(x, y) == (T)-(x == y)) \
            CHECK(T##_negative_01(x) == (x < 0) && T##_nonzero_01(x) == (x != 0)) \
            CHECK(T##_bitmod_01(x, y) == (x >> (y & (8 * sizeof x - 1)) & 1)) }
        static void show(const uint8_t *bytes, int n) {
            for (int i = 0; i < n; i++) printf("%02x", bytes[i]);
            puts("");
        }
        int main(void) {
            uint8_t in[300], out[400];
            for (uint64_t a = 0; a < 256; a++) for (uint64_t b = 0; b < 256; b++) {
                PAIR(crypto_int8, a, b)
                PAIR(crypto_int64, a << 56 | b, b << 56 | a)
                PAIR(crypto_uint64, a << 56 | b, b << 56 | a)
            }
            for (int n = 0; n < 300; n++) {
                int32_t s[300]; uint32_t u[300], sum = 0;
                for (int i = 0; i < n; i++) sum += s[i] = u[i] = (i * i + n) * 2654435761U;
                crypto_sort_int32(s, n); crypto_sort_uint32(u, n);
                for (int i = 1; i < n; i++) CHECK(s[i - 1] <= s[i] && u[i - 1] <= u[i])
                for (int i = 0; i < n; i++) sum -= u[i];
                CHECK(sum == 0)
                in[n] = n;
            }
            shake128incctx s; shake128_inc_init(&s);
            shake128_inc_absorb(&s, in, 3); shake128_inc_absorb(&s, in + 3, 297);
            shake128_inc_finalize(&s);
            shake128_inc_squeeze(out, 5, &s);
            shake128_inc_squeeze(out + 5, 395, &s); show(out, 400);
            sha3_384(out, in, 104); show(out, 48);
            Keccak_HashInstance h; Keccak_HashInitialize_SHA3_512(&h);
            Keccak_HashUpdate(&h, in, 8 * 71); Keccak_HashFinal(&h, out); show(out, 64);
            crypto_hash_sha512(out, in, 300); show(out, 64);
            uint8_t state[200]; KeccakP1600_Initialize(state);
            KeccakP1600_OverwriteBytes(state, in, 0, 5); KeccakP1600_AddBytes(state, in + 5, 5, 9);
            KeccakP1600_AddByte(state, 0x1F, 14); KeccakP1600_AddByte(state, 0x80, 135);
            KeccakP1600_Permute_24rounds(state);
            KeccakP1600_ExtractBytes(state, out, 3, 20); show(out, 20);
            CHECK(!cSHAKE256(in, 8 * 300, out, 256, NULL, 0, NULL, 0)) show(out, 32);
            CHECK(!cSHAKE128(in, 32, out, 256, NULL, 0, (uint8_t *)"Email Signature", 120))
            show(out, 32);
            CHECK(!KMAC128(in + 64, 256, in, 32, out, 256, NULL, 0)) show(out, 32);
            return 0;
        }
    """
    write(tmp_path, {"main.c": program, **integer_headers()})
    common = (ROOT / "schemes" / "common" / name for name in ("keccak_f1600.c", "sha2.c"))
    search = (f"-I{folder}" for folder in (".", OUR_HEADERS, ROOT / "schemes"))
    subprocess.run(["gcc", *search, "main.c", *common], cwd=tmp_path, check=True)
    data = bytes(i % 256 for i in range(300))
    assert subprocess.check_output([tmp_path / "a.out"], text=True).split() == [
        hashlib.shake_128(data).hexdigest(400),
        hashlib.sha3_384(data[:104]).hexdigest(),
        hashlib.sha3_512(data[:71]).hexdigest(),
        hashlib.sha512(data).hexdigest(),
        hashlib.shake_256(data[:14]).digest(23)[3:].hex(),
        hashlib.shake_256(data).hexdigest(32),
        # NIST's first samples of cSHAKE and of KMAC
        "c1c36925b6409a04f1b504fcbca9d82b4017277cb5ed2b2065fc1d3814d5aaf5",
        "e5780b0d3ea6f7d3a429c5706aa43a00fadbd7d49628839e3187243f456ee14e",
    ]


@pytest.mark.parametrize(
    ("call", "feature"), [("_mm256_fmadd_ps", "fma"), ("_mm512_clmulepi64_epi128", "vpclmulqdq")]
)
def test_an_instruction_set_comes_with_its_intrinsics(tmp_path, monkeypatch, call, feature):
    monkeypatch.setattr(machine, "features", lambda: list(FEATURES))
    monkeypatch.setattr(machine, "architecture", lambda: "x86_64")
    for text, expected in ((call, True), ("_mm256_add_epi16", False)):
        (tmp_path / "kem.c").write_text(f"#include <immintrin.h>\n{text}")
        assert (feature in Survey.of(tmp_path).features("fast", NATIVE)) == expected
