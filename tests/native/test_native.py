"""The GoogleTest files of tests/native: schemes/common under sanitizers, and the race."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT

from kembench.host import machine
from kembench.host.features import compiler_flags

COMMON = ROOT / "schemes" / "common"
RACE_TEST = ROOT / "tests/native/race_test.cc"
FEATURES = {"ref": [], "avx2": ["avx2", "bmi1", "bmi2", "popcnt", "aes"]}


@pytest.mark.parametrize("backend", FEATURES)
def test_common(tmp_path, backend):
    if not set(FEATURES[backend]) <= set(machine.features()):
        pytest.skip(f"this CPU cannot run {backend}")
    flags = [
        "-O1",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover=all",
        f"-I{COMMON.parent}",
    ]
    flags += [*compiler_flags(FEATURES[backend])]
    sources = [file for file in ROOT.glob("tests/native/*.cc") if file != RACE_TEST]
    sources += [*COMMON.glob("*.c"), *COMMON.glob(f"{backend}/*.c")]

    def compile_one(source):
        output = tmp_path / f"{source.parent.name}-{source.stem}.o"
        subprocess.run(["gcc", *flags, "-c", source, "-o", output], check=True)
        return output

    with ThreadPoolExecutor(machine.cores()) as pool:
        objects = list(pool.map(compile_one, sources))
    program = tmp_path / "tests"
    libraries = ["-lgtest", "-lgtest_main", "-lcrypto", "-pthread"]
    subprocess.run(["g++", "-no-pie", *flags, *objects, *libraries, "-o", program], check=True)
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ] Keccak" in done.stdout


def test_race(tmp_path):
    sources = [RACE_TEST, ROOT / "harness/race.cc", ROOT / "harness/support.c"]
    libraries = ["-lgtest", "-lgtest_main", "-lbenchmark", "-lstdc++", "-lm", "-pthread"]
    subprocess.run(["gcc", *sources, *libraries, "-o", tmp_path / "test"], check=True)
    (tmp_path / "tracked").write_bytes(bytes(4))
    done = subprocess.run(["./test"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert "[       OK ] Race" in done.stdout, done.stdout + done.stderr
