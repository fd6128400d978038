"""`profile`, on code whose division of labour is known by construction."""

import platform
import subprocess

import pytest
from user_code import CONTROL, SCHEME, write_inner, write_kem, write_wrapper

from kembench.stages.bench import attribution, elf
from kembench.stages.bench.attribution import SampledLibrary

# Every step is one multiplication that waits for the last, so time goes as the count of steps,
# on any CPU and under any load.
PLANTED = """
#define STEPS(count) \\
    for (int i = 0; i < (count); i++) { x *= x; __asm__ volatile("" : "+r"(x)); }
static inline __attribute__((always_inline)) unsigned long planted_routine(unsigned long x) {
    STEPS(PLANTED_STEPS) return x;
}
static __attribute__((noinline)) unsigned long slow_ntt(unsigned long x) {
    STEPS(900000) return x;
}
#undef crypto_kem_dec
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    const unsigned long x = planted_routine(slow_ntt(ct[0]));
    __asm__ volatile("" : : "r"(x));
    return plain_dec(ss, ct, sk);
}
"""


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    write_kem(folder, "#define crypto_kem_dec plain_dec")
    (folder / "kem.c").write_text((folder / "kem.c").read_text() + PLANTED)
    text = SCHEME
    for name, steps in {"tenth": 100_000, "half": 900_000}.items():
        text += f"""[implementations.{name}]
            sources = ["kem.c"]
            common = ["keccak.c", "keccak_f1600.c"]
            cflags = ["-DPLANTED_STEPS={steps}"]
        """
    (folder / "scheme.toml").write_text(text)
    return folder


def test_a_planted_inlined_routine_is_named_with_its_share(kembench, planted):
    (found,) = kembench("profile", "--from", planted, "mine/tenth", "--json").json
    operations = found["profile"]["operations"]
    dec = {each["name"]: each for each in operations["dec"]["functions"]}
    total = sum(operations["dec"]["groups"].values())
    assert 0.08 <= dec["planted_routine"]["samples"] / total <= 0.12
    assert dec["planted_routine"]["inlined_into"] == ["crypto_kem_dec"]
    assert (dec["slow_ntt"]["group"], dec["slow_ntt"]["inlined_into"]) == ("transforms", [])
    assert sum(each["self_samples"] for each in dec.values()) == total
    assert "planted_routine" not in str([operations["keypair"], operations["enc"]])


def test_two_plugins_stand_side_by_side(kembench, planted, tmp_path):
    result = kembench("profile", "--from", planted, "mine/tenth", "mine/half")
    assert result.status == 0
    (row,) = (line for line in result.stdout.splitlines() if "planted_routine" in line)
    _, *figures, host = row.replace(",", "").replace("%", "").split()
    first_share, first, second_share, second, difference = map(float, figures)
    assert (first_share, second_share) == pytest.approx((10, 50), abs=5)
    assert (difference, host) == (pytest.approx(second - first, abs=1), "crypto_kem_dec")
    folder = tmp_path / "out/reports/profile"
    assert "transforms" in (folder / "charts/profile.svg").read_text()
    assert "planted_routine" in (folder / "report.html").read_text()
    assert not list((tmp_path / "out/results").iterdir())


def test_a_library_without_symbols_is_called_that(kembench, tmp_path):
    write_wrapper(tmp_path / "mine")
    write_inner(tmp_path / "mine", CONTROL, "-s")
    printed = kembench("profile", "--from", tmp_path / "mine").stdout
    assert "libinner.so.1 has no symbols" in printed
    assert "\nno symbols\n" in printed


@pytest.mark.parametrize(
    ("words", "message"), [([], "name a plug-in"), (["mlkem*/ref"], "one build or two")]
)
def test_it_takes_one_plugin_or_two(kembench, words, message):
    result = kembench("profile", *words)
    assert (result.status, message in result.stderr) == (2, True)


def test_groups_follow_symbols_in_assembly_and_under_a_namespace(workspace, tmp_path):
    """The namespace names a hash, as that of PQClean's FrodoKEM does."""
    names = ["keccak", "ntt", "sample_ntt", "poly_tobytes", "crypto_kem_keypair"]
    source, library = tmp_path / "a.s", tmp_path / "a.so"
    parts = (f".globl X_SHAKE_{n}\nX_SHAKE_{n}: .skip 16\nwithin_{n}: .skip 16\n" for n in names)
    call = "bl" if platform.machine() == "aarch64" else "call"
    helper = f"local_pack: {call} local_pack\n.org local_pack + 16\n"
    source.write_text(".text\n" + "".join(parts) + helper)
    # As in a plug-in, the linker hides all but the interface.
    (tmp_path / "map").write_text("{ global: *keypair; local: *; };")
    hiding = f"-Wl,--version-script={tmp_path / 'map'}"
    subprocess.run(["gcc", "-shared", "-nostdlib", hiding, source, "-o", library], check=True)
    listed = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout
    start = next(int(line[:16], 16) for line in listed.splitlines() if "SHAKE_keccak" in line)
    operations = ("keypair", "enc", "dec")
    sampled = [SampledLibrary(library, dict.fromkeys(operations, range(start, start + 176, 16)))]
    totals = {operation: {"calls": 1, "samples": 11} for operation in operations}

    found = attribution.attribute(workspace.children, sampled, totals, None)
    groups = {each.name: (each.group, each.samples) for each in found.operations["dec"].functions}
    kinds = ["hashing", "transforms", "sampling", "packing", "the rest"]
    assert groups.pop("local_pack") == ("packing", 1)
    assert groups == {name: (kind, 2) for name, kind in zip(names, kinds, strict=True)}
    assert (found.hash_share, found.without_lines) == (pytest.approx(2 / 11), ["a.so"])
    assert (
        attribution.attribute(workspace.children, sampled, totals, ["*blake*"]).hash_share is None
    )
    assert elf.code_bytes(library) == 176
