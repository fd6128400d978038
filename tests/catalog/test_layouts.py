"""What holds for every layout: unreadable folders, Arm code, leaks and the project file."""

import shutil

import pytest
from layouts import FIPS202, FOREIGN, KEM, MODEL, api, statuses, write

from kembench.catalog import Catalog
from kembench.catalog.importers.sources import Survey
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.features import FEATURES
from kembench.host.targets import AARCH64, NATIVE

pytest_plugins = ["layouts"]


@pytest.mark.parametrize("layout", ["pqclean", "nist"])
def test_our_keccak_does_replace_theirs(layout, request, kembench):
    tree = request.getfixturevalue(layout)
    for file in tree.rglob("fips202.c"):
        file.write_text(FIPS202.replace("round < 24", "round < 23"))
    selector = {"pqclean": "toy1/clean", "nist": "toyplus/ref"}[layout]
    result = kembench("kat", "--from", tree, selector, "--symmetric", "both", "--json")
    first = [next(iter(result.verdicts(entry["id"]).values()))["status"] for entry in result.json]
    assert first == ["fail", "pass"]


@pytest.mark.parametrize("layout", ["supercop", "pqclean", "nist"])
def test_no_layout_excuses_a_leak(layout, request):
    plugins = Catalog.load([request.getfixturevalue(layout)]).outside
    assert {plugin.constant_time for plugin in plugins} <= {True, None}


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
        ('function = "f"', "waivers.1.reason: this key is required"),
        ('function = "f"\nreason = " "', "should say why"),
        ('function = "f"\nreason = "r"\nplugins = "kyber768"', "matches no plug-in that this file"),
    ],
)
def test_a_waiver_needs_a_reason_and_a_plugin_of_its_own(tmp_path, waiver, message):
    write(tmp_path, {"scheme.toml": f"[[waivers]]\n{waiver}"})
    with pytest.raises(InputError, match=message):
        Catalog.load([tmp_path])


@pytest.mark.parametrize(
    ("call", "feature"), [("_mm256_fmadd_ps", "fma"), ("_mm512_clmulepi64_epi128", "vpclmulqdq")]
)
def test_an_instruction_set_comes_with_its_intrinsics(tmp_path, monkeypatch, call, feature):
    monkeypatch.setattr(machine, "features", lambda: list(FEATURES))
    monkeypatch.setattr(machine, "architecture", lambda: "x86_64")
    for text, expected in ((call, True), ("_mm256_add_epi16", False)):
        (tmp_path / "kem.c").write_text(f"#include <immintrin.h>\n{text}")
        assert (feature in Survey.of(tmp_path).features("fast", NATIVE)) == expected
