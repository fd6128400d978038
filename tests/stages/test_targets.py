"""The emulated Cortex-M4, 64-bit Arm and the JVM. Each is skipped without its toolchain."""

import json
import random
import shutil
import subprocess

import pytest
from conftest import ROOT

from kembench.build import Builder, cross, recipes, toolchains
from kembench.build.graph import Graph
from kembench.catalog import Catalog, select
from kembench.catalog.selection import with_stand_ins
from kembench.cli import main
from kembench.host import machine, system
from kembench.host.features import FEATURES
from kembench.host.targets import AARCH64, CORTEX_M4, JVM
from kembench.report import document
from kembench.report.archive import Archive
from kembench.stages.bench import jmh, qemu_log
from schemes.ntrusves import der
from schemes.ntrusves.sets import models
from tools.launcher import target_of


def needs(target):
    return pytest.mark.skipif(bool(target.missing_packages), reason=target.why_unavailable)


def on(target, *values):
    return pytest.param(target.name, *values, marks=needs(target), id=target.name)


@pytest.fixture
def tiny(tmp_path):
    """Writes a KEM whose secret is its ciphertext, with some code added to dec."""

    def write(**extras):
        text = "[schemes.tiny]\nsizes = { pk = 1, sk = 1, ct = 1, ss = 1 }\n"
        for name, code in extras.items():
            (tmp_path / f"{name}.c").write_text(f"""
                #include "common/kem.h"
                #include "common/loader.h"
                typedef unsigned char u8;
                int crypto_kem_keypair(u8 *pk, u8 *sk) {{ *pk = 0; return randombytes(sk, 1); }}
                int crypto_kem_enc(u8 *ct, u8 *ss, const u8 *pk)
                    {{ randombytes(ct, 1); *ss = *ct; return 0; }}
                int crypto_kem_dec(u8 *ss, const u8 *ct, const u8 *sk)
                    {{ *ss = *ct; {code}; return 0; }}
            """)
            text += f'[implementations.{name}]\nsources = ["{name}.c"]\n'
        (tmp_path / "scheme.toml").write_text(text)
        return tmp_path / "scheme.toml"

    return write


@pytest.mark.parametrize(
    ("target", "plugins"),
    [
        on(CORTEX_M4, ["kyber768/m4", "okai1024/m4"]),
        on(AARCH64, ["kyber512/ref", "mlkem768/neon", "okai1024/neon-sha3", "aigis1024/neon"]),
        on(JVM, ["ees347ep3/java-pattern"]),
    ],
)
def test_known_answers(passes, target, plugins):
    for entry in passes("kat", "--target", target, *plugins).json:
        verdicts = entry["verdicts"]["kat"]
        assert entry["target"] == target
        assert {verdict["status"] for verdict in verdicts} == {"pass"}
        assert any("origin" in verdict["data"] for verdict in verdicts)
        assert any(
            verdict["name"].startswith(f"against {entry['scheme']}/") for verdict in verdicts
        )


@needs(CORTEX_M4)
def test_m4_saves_instructions_and_fills_only_its_own_table(passes, kembench, tmp_path):
    """Counts of an emulator are exact, so unlike a time they can be asserted."""
    ref, m4 = passes("bench", "--target", "cortex-m4", "kyber768/ref", "kyber768/m4").json
    assert "not cycles" in m4["unit"]
    assert m4["bench"]["round_trip"] < min(2_500_000, ref["bench"]["round_trip"])

    table = tmp_path / "native.toml"
    table.write_text('plugins = ["kyber768/ref"]\n')
    shown = kembench("report", "--table", table, "--table", "oskr-10").stdout
    assert f"{m4['bench']['round_trip']:,.0f}" in shown
    assert f"{ref['bench']['round_trip']:,.0f}" not in shown
    assert "not cycles" in shown

    archive = Archive.load((tmp_path / "out" / "results").glob("*.json"))
    assert (len(archive.runs), archive.race_groups, document.newest_runs(archive)) == (1, {}, [])


@needs(CORTEX_M4)
def test_the_board_measures_what_was_planted_and_survives_faults(kembench, tiny):
    manifest = tiny(
        plain="",
        slow='int n = 50000; __asm__ volatile("1: subs %0, #1; bne 1b" : "+r"(n) :: "cc")',
        deep="volatile u8 big[201000]; big[0] = 1",
        wrong="*ss ^= 1",
        crash="__builtin_trap()",
    )
    result = kembench("bench", "--target", "cortex-m4", "--from", manifest, "--json")
    plain, slow, deep, wrong, crash = result.json
    extra = slow["bench"]["round_trip"] - plain["bench"]["round_trip"]
    assert abs(extra - 100_000) <= 120
    assert 201_000 <= deep["bench"]["footprint"]["stack_bytes"]["dec"] < 201_100
    assert deep["bench"]["footprint"]["stack_bytes"]["keypair"] < 200
    assert (result.status, wrong["bench"], crash["bench"]) == (1, None, None)
    assert "secrets differ" in wrong["verdicts"]["bench"][0]["summary"]
    assert "took a fault" in crash["verdicts"]["bench"][0]["summary"]

    lines = kembench("report", plain["run"]).stdout.splitlines()
    fits = {line.split()[0]: line.split()[-1] for line in lines if line.endswith(("yes", "no"))}
    assert fits == {"tiny/plain": "yes", "tiny/slow": "yes", "tiny/deep": "no"}


@needs(AARCH64)
def test_neon_saves_instructions_and_fills_a_table(passes, kembench, tmp_path):
    """Counts of an emulator are exact, so unlike a time they can be asserted."""
    ref, neon = passes("bench", "--target", "aarch64", "mlkem768/ref", "mlkem768/neon").json
    assert neon["bench"]["round_trip"] <= 0.6 * ref["bench"]["round_trip"]

    table = tmp_path / "arm.toml"
    table.write_text('target = "aarch64"\nplugins = ["mlkem768/ref", "mlkem768/neon"]\n')
    shown = kembench("report", "--table", table).stdout
    assert f"{neon['bench']['round_trip']:,.0f}" in shown
    assert "not cycles" in shown


@needs(AARCH64)
def test_the_emulator_counts_what_was_planted_and_survives_faults(kembench, tiny):
    loop = '__asm__ volatile("mov x9, %d; 1: subs x9, x9, 1; b.ne 1b" ::: "x9", "cc")'
    manifest = tiny(
        short=loop % 1,
        long=loop % 5001,
        deep="volatile u8 big[201000]; big[0] = 1",
        wrong="*ss ^= 1",
        crash="__builtin_trap()",
    )
    result = kembench("bench", "--target", "aarch64", "--from", manifest, "--json")
    short, long, deep, wrong, crash = result.json
    assert "not cycles" in short["unit"]
    assert long["bench"]["round_trip"] - short["bench"]["round_trip"] == 10_000
    assert short["bench"]["operations"]["dec"]["median"] < 30
    assert 200_900 <= deep["bench"]["footprint"]["stack_bytes"]["dec"] < 201_100
    assert (result.status, wrong["bench"], crash["bench"]) == (1, None, None)
    assert "differ" in wrong["verdicts"]["bench"][0]["summary"]
    assert "crashed" in crash["verdicts"]["bench"][0]["summary"]


@pytest.mark.parametrize(
    "listing",
    [
        b"0x00001000:  d503201f  nop\n0x00001004:  d65f03c0  ret\n",
        b"0x00001000:  \nOBJD-T: 1f2003d5c0035fd6\n",  # from a QEMU without a disassembler
    ],
)
def test_only_blocks_between_two_marks_are_counted(listing):
    block = b"Trace 0: 0x7f00 [0000000000000000/0000000000001000/00000001/00000200] \n"
    mark = b"Trace 0: 0x7f40 [0000000000000000/0000000000002000/00000001/00000200] count_mark\n"
    log = b"IN: \n" + listing + block + mark + block * 3 + mark + block + mark + mark
    assert qemu_log.read_stretches(log.splitlines(keepends=True)) == [{0x1000: 6}, {}]


@pytest.mark.parametrize("target", [on(CORTEX_M4), on(AARCH64)])
def test_code_that_is_wrong_only_on_arm_fails(kembench, tiny, target):
    manifest = tiny(signed="*ss ^= (char)-1 > 0")  # char is unsigned there
    result = kembench("kat", "--target", target, "--from", manifest, "--json")
    assert (result.status, result.verdicts()["against tiny/signed"]["status"]) == (1, "fail")


@needs(AARCH64)
@pytest.mark.skipif(not shutil.which("aarch64-linux-gnu-g++"), reason="needs the cross g++")
def test_the_harness_compiles_for_arm_and_reads_its_timer(workspace, tmp_path):
    graph = Graph(tmp_path)
    portable = [program for program in recipes.PROGRAMS.values() if not program.architecture]
    sources = {source for program in portable for source in program.sources}
    flags = [*recipes.harness_flags(graph), "-idirafter", "/usr/include", "-Wall", "-Werror"]
    for compiler, suffix in (("gcc", ".c"), ("g++", ".cc")):
        files = [ROOT / source for source in sources if source.endswith(suffix)]
        command = [f"aarch64-linux-gnu-{compiler}", *flags, "-fsyntax-only", *files]
        workspace.children.output_of(command, 300)
    files = [ROOT / source for source in recipes.PROGRAMS["calibrate"].sources]
    workspace.children.output_of([AARCH64.compiler, *flags, *files, "-o", tmp_path / "calibrate"])
    said = workspace.children.output_of([*cross.qemu_aarch64(), tmp_path / "calibrate", "cntvct"])
    assert json.loads(said)["single"] > 0


def test_without_avx2_portable_code_stands_in_for_the_headline(monkeypatch):
    monkeypatch.setattr(machine, "features", list)
    catalog = Catalog.load()
    headline = select(catalog, ["@headline"])
    running = [plugin for plugin in with_stand_ins(catalog, headline) if plugin.available]
    assert running[0].id == "mlkem768/ref"
    assert {plugin.scheme for plugin in running} >= {p.scheme for p in headline if p.entry.features}


def test_the_main_job_adds_avx512_beside_avx2_where_the_cpu_has_it(monkeypatch):
    def headline_with(features):
        monkeypatch.setattr(machine, "architecture", lambda: "x86_64")
        monkeypatch.setattr(machine, "features", lambda: features)
        catalog = Catalog.load()
        return [plugin.id for plugin in with_stand_ins(catalog, select(catalog, ["@headline"]))]

    every_feature = [name for name, each in FEATURES.items() if each.architecture == "x86_64"]
    wide = headline_with(every_feature)
    # Skylake-X has AVX-512, but not all that the back end needs.
    narrow = headline_with([name for name in every_feature if "vbmi" not in name])
    assert wide[0] == "mlkem768/avx2"
    assert "mlkem768/avx512" in wide
    assert narrow == [name for name in wide if not name.endswith("/avx512")]


def test_on_an_arm_machine_neon_takes_the_places_of_avx2(monkeypatch):
    monkeypatch.setattr(machine, "architecture", lambda: "aarch64")
    monkeypatch.setattr(machine, "features", lambda: AARCH64.features)
    catalog = Catalog.load()
    headline = select(catalog, ["@headline"])
    running = [plugin.id for plugin in with_stand_ins(catalog, headline) if plugin.available]
    assert running[0] == "mlkem768/neon"
    assert "kyber768/ref" not in running
    for plugin in headline:
        if plugin.foreign and f"{plugin.scheme.name}/neon" in catalog.plugins:
            assert f"{plugin.scheme.name}/neon" in running
    # The workflow's job takes these sets through ct, which has no verdict on the SHA-3 extension.
    assert not [
        p.id for p in [*headline, *catalog.sets["covering"]] if "arm-sha3" in p.entry.features
    ]


@needs(JVM)
def test_a_plain_java_program_uses_the_provider(workspace):
    plugin = Catalog.load(target=JVM).plugins["ees251ep6/java-pattern"]
    (javac,) = toolchains(workspace.children, target=JVM)
    with workspace.exclusive():
        jar = Builder(workspace).build([plugin], [javac], []).binary(plugin, javac).library
    coins, arguments = random.Random(1).randbytes, []
    for name, model in models().items():
        pk, sk = model.keypair(coins)
        ct = model.encrypt(pk, name.encode(), coins)
        arguments.append(f"{name}:{der.encode_private_key(name, sk).hex()}:{ct.hex()}")

    command = ["java", "-cp", jar, ROOT / "tests" / "java" / "UseProvider.java", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    for (name, model), line in zip(models().items(), done.stdout.splitlines(), strict=True):
        m, public, private, ct = map(bytes.fromhex, line.split())
        decoded, pk, sk = der.decode_private_key(private)
        assert (m, decoded, der.decode_public_key(public)) == (name.encode(), name, (name, pk))
        assert model.decrypt(sk, ct) == bytes([1, 2, 3])


@needs(JVM)
@pytest.mark.skipif(system.jmh_is_missing(), reason="JMH has not been fetched")
def test_jmh_fills_table_1_on_the_jvm_alone(monkeypatch, capsys, kembench, tmp_path):
    for name, value in {"FORKS": 2, "WARM_UPS": 0, "ITERATIONS": 2, "MILLISECONDS": 10}.items():
        monkeypatch.setattr(jmh, name, value)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    arguments = ["--target", "jvm", "ees251ep6/java-bailey", "--out", str(tmp_path / "out")]
    assert main(["bench", *arguments, "--json"]) == 0
    (entry,) = json.loads(capsys.readouterr().out)
    assert entry["unit"] == "nanoseconds on the JVM"
    assert entry["bench"]["kernels"]["sparse_mul"]["median"] > 0
    for table, filled in (("ntrusves-1-jvm", True), ("ntrusves-1", False)):
        assert ("by JMH" in kembench("report", "--table", table).stdout) == filled


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kat kyber768/m4", "is for --target cortex-m4"),
        ("list --target cortex-m4 kyber768/avx2", "is for --target native"),
        ("list --target jvm kyber768", "is for --target aarch64 or cortex-m4 or native"),
        ("kat kyber768/neon", "is for --target aarch64"),
        ("ct --target jvm", "--target is an option of"),
        ("kat --target m4", "is not one of 'native', 'cortex-m4'"),
        ("bench --table oskr-10", "is for --target cortex-m4"),
    ],
)
def test_the_wrong_target_is_explained(kembench, arguments, message):
    result = kembench(*arguments.split())
    assert (result.status, message in result.stderr) == (2, True), result.stderr


def test_without_a_toolchain_it_says_what_to_install(kembench, tmp_path):
    bare = {"PATH": str(tmp_path)}
    (listed,) = kembench("list", "--target", "cortex-m4", "kyber768/m4", "--json", env=bare).json
    assert (listed["available"], "qemu-system-arm" in listed["missing_packages"]) == (False, True)
    result = kembench("kat", "--target", "jvm", env=bare)
    assert (result.status, "install default-jdk-headless" in result.stderr) == (2, True)


def test_only_the_tests_and_a_named_target_install_toolchains():
    def names(command, *arguments):
        return {package.name for package in system.packages_for(command, target_of([*arguments]))}

    optional = {"gcc-arm-none-eabi", "qemu-user", "default-jdk-headless"}
    assert optional <= names("test")
    assert not optional & (names("") | names("all") | names("list", "--target", "jvm"))
    assert optional & names("kat", "--target=JVM") == {"default-jdk-headless"}
