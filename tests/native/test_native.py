"""The GoogleTest files of tests/native: the back ends of schemes/common, and the race."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT

from kembench.build.cross import qemu_aarch64
from kembench.catalog.backends import load_backends
from kembench.host import machine
from kembench.host.features import ARCHITECTURES, compiler_flags
from kembench.host.targets import AARCH64

COMMON = ROOT / "schemes" / "common"
TESTS = ROOT / "tests" / "native"
BACKENDS = load_backends(ROOT)
ON_LINUX = [name for name, b in BACKENDS.items() if b.architecture in (None, *ARCHITECTURES)]
FOR_ARM = [name for name, b in BACKENDS.items() if b.architecture == AARCH64.name]
PARTS = ("keccak", "blake2b", "aes")
GTEST_SOURCES = Path("/usr/src/googletest/googletest")  # libgtest-dev brings them
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# What portable_test.cc compares with, and the names that would collide beside them.
PORTABLE_NAMES = (
    *("aes256_expand", "aes256_ctr", "blake2b", "blake2b_stream", "blake2b_streams"),
    *("keccak_f1600", "keccak_run", "keccak_run_beside", "keccak_run_one", "keccak_finish"),
)


def features_of(backend):
    parts = BACKENDS[backend].shared.values()
    return [*BACKENDS[backend].features, *(name for part in parts for name in part.features)]


def sources_of(backend, parts=PARTS):
    return [COMMON / file for part in parts for file in BACKENDS[backend].shared[part].files]


def flags_of(backend):
    macros = [f"-DFEATURE_{name.upper().replace('-', '_')}=1" for name in features_of(backend)]
    flags = [*compiler_flags(features_of(backend)), *BACKENDS[backend].cflags]
    return [f"-I{COMMON.parent}", *flags, *macros]


def compile_all(folder, compiler, flags, sources):
    def compile_one(source):
        output = folder / f"{source.parent.name}-{source.stem}.o"
        subprocess.run([compiler, *flags, "-c", source, "-o", output], check=True)
        return output

    folder.mkdir()
    with ThreadPoolExecutor(machine.cores()) as pool:
        return list(pool.map(compile_one, sources))


def output_of(command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("backend", ON_LINUX)
def test_common(tmp_path, backend):
    if not set(features_of(backend)) <= set(machine.features()):
        pytest.skip(f"this CPU cannot run {backend}")
    flags = ["-O1", *SANITIZERS, *flags_of(backend)]
    sources = [TESTS / f"{name}_test.cc" for name in ("arithmetic", "simd", "keccak", "symmetric")]
    sources += [COMMON / "sha1.c", *sources_of(backend, (*PARTS, "sha2"))]
    objects = compile_all(tmp_path / "objects", "gcc", flags, sources)
    program = tmp_path / "tests"
    libraries = ["-lgtest", "-lgtest_main", "-lcrypto", "-pthread"]
    subprocess.run(["g++", "-no-pie", *flags, *objects, *libraries, "-o", program], check=True)
    assert "[       OK ] Keccak" in output_of([program])


def test_arm_back_ends_under_the_emulator(tmp_path):
    """They differ only in their primitives, so they share the other objects."""
    linker = AARCH64.compiler.replace("gcc", "g++")
    if machine.architecture() == AARCH64.name:
        pytest.skip("test_common runs them on this CPU")
    if AARCH64.missing_packages or not shutil.which(linker) or not GTEST_SOURCES.is_dir():
        pytest.skip("needs the aarch64 target, its g++, and GoogleTest's sources")

    def build(name, flags, sources):
        return compile_all(tmp_path / name, AARCH64.compiler, flags, sources)

    gtest = [f"-I{GTEST_SOURCES}", f"-isystem{GTEST_SOURCES / 'include'}"]
    library = [GTEST_SOURCES / "src" / name for name in ("gtest-all.cc", "gtest_main.cc")]
    tests = [TESTS / f"{name}_test.cc" for name in ("arithmetic", "simd", "portable")]
    renaming = [f"-D{name}=portable_{name}" for name in PORTABLE_NAMES]
    shared = [
        *build("gtest", gtest, library),
        *build("tests", ["-O1", *gtest, *flags_of("neon")], tests),
        *build("portable", ["-O1", *renaming, *flags_of("ref")], sources_of("ref")),
    ]
    for backend in FOR_ARM:
        objects = build(backend, ["-O3", *flags_of(backend)], sources_of(backend))
        program = tmp_path / backend / "tests"
        subprocess.run([linker, *shared, *objects, "-o", program], check=True)
        # The oldest core has no SHA-3 extension, so `neon` is seen not to need it.
        if backend == "neon":
            output = output_of([*qemu_aarch64(), "-cpu", "cortex-a53", program])
            assert "[       OK ] Modular.BarrettMultiplication" in output
        else:
            output = output_of([*qemu_aarch64(), program, "--gtest_filter=Portable.*"])
        assert "[       OK ] Portable.Batches" in output


def test_race(tmp_path):
    sources = [TESTS / "race_test.cc", ROOT / "harness/race.cc", ROOT / "harness/support.c"]
    libraries = ["-lgtest", "-lgtest_main", "-lbenchmark", "-lstdc++", "-lm", "-pthread"]
    include = f"-I{ROOT / 'schemes'}"
    subprocess.run(["gcc", include, *sources, *libraries, "-o", tmp_path / "test"], check=True)
    (tmp_path / "tracked").write_bytes(bytes(4))
    done = subprocess.run(["./test"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "[  PASSED  ] 2 tests" in done.stdout, done.stdout + done.stderr
