"""The GoogleTest files of tests/native, on each back end of schemes/common, under sanitizers."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT

from kembench import machine

COMMON = ROOT / "schemes" / "common"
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
    flags += [machine.FEATURES[feature].flag for feature in FEATURES[backend]]
    sources = [*ROOT.glob("tests/native/*.cc"), *COMMON.glob("*.c"), *COMMON.glob(f"{backend}/*.c")]

    def compile_one(source):
        output = tmp_path / f"{source.parent.name}-{source.stem}.o"
        subprocess.run(["gcc", *flags, "-c", source, "-o", output], check=True)
        return output

    with ThreadPoolExecutor(machine.cores()) as pool:
        objects = list(pool.map(compile_one, sources))
    program = tmp_path / "tests"
    libraries = ["-lgtest", "-lgtest_main", "-lcrypto", "-pthread"]
    subprocess.run(["g++", *flags, *objects, *libraries, "-o", program], check=True)
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ] Keccak" in done.stdout
