"""The search for what keypair publishes, on Arm. Under QEMU, a mock stands in for valgrind."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from elftools.elf.elffile import ELFFile

from kembench.build.cross import qemu_aarch64
from kembench.host.targets import AARCH64
from kembench.runner.coverage import Executed, read_anonymous_code, read_dump
from kembench.stages.ct.probes import Stop, stops_file

needs_arm = pytest.mark.skipif(bool(AARCH64.missing_packages), reason="needs the aarch64 target")

MOCKS = ROOT / "tests/mocks"
SEED = range(32, 64)  # in the frame of arm_published.c


def offset_of(symbol, library):
    with library.open("rb") as file:
        [found] = ELFFile(file).get_section_by_name(".symtab").get_symbol_by_name(symbol)
        return found["st_value"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("arm_published").resolve()


@pytest.fixture(scope="module")
def output(folder):
    """All of the program is in libraries, as a plug-in is."""
    support, toy, program = folder / "support.so", folder / "toy.so", folder / "main"
    gcc = [
        AARCH64.compiler,
        "-O1",
        "-fPIC",
        "-D_GNU_SOURCE",
        f"-I{MOCKS}",
        "-Iharness",
        "-Ischemes",
    ]
    sources = [f"ctcheck/{name}.c" for name in ("published", "copies", "patches", "anonymous_code")]
    for inputs, built in [
        (["-shared", "harness/support.c"], support),
        (["-shared", MOCKS / "arm_published.c"], toy),
        ([*sources, toy, support], program),
    ]:
        subprocess.run([*gcc, *inputs, "-o", built], cwd=ROOT, check=True)
    (folder / "stops").write_bytes(stops_file([Stop(toy, offset_of("stop_here", toy))]))
    return subprocess.check_output([*qemu_aarch64(), program, folder / "stops"], text=True)


@needs_arm
def test_the_seed_alone_is_released_from_any_depth_of_the_stack(output):
    survey, _, rest = output.partition("surveyed\n")
    assert re.findall(r"kembench published (.*)", survey) == ["0 0 32"]
    calls = rest.split("frame ")[1:]
    assert len(calls) == 16
    for call in calls:
        released = re.findall(r"released (\d+) 1$", call, re.MULTILINE)
        assert [int(address) - int(call.split()[0]) for address in released] == list(SEED)


@needs_arm
def test_code_loses_its_file_and_is_found_again_by_its_address(output, folder):
    files = re.findall(r"^\w+-\w+ ..x. .*/(\S+)$", output, re.MULTILINE)
    assert set(files) == {"main", "libc.so.6"}
    address = int(re.search(r"next_random (\d+)", output)[1])
    support = folder / "support.so"
    coverage = read_dump(f"ob=/lib/libc.so.6\n{address:#x} 3\n", read_anonymous_code(output))
    assert coverage == {support: Executed({offset_of("next_random", support): 3})}


def test_the_rest_of_a_caller_is_not_taken_for_its_callees():
    """After a missed return, callgrind lists the plug-in's instructions under libc."""
    log = f"**7** kembench code {0x4A00000} {0x4A01000} {0x4A02000} /my libraries/kem.so\n"
    lines = ["ob=/lib/libc.so.6", "0x1000 6", "0x4a01000 2", "calls=2 0x91c60", "0x4a01000 700"]
    lines += ["0x4a01004 2", "jcnd=1/2 0x4a01020", "0x4a01004 "]
    assert read_dump("\n".join(lines), read_anonymous_code(log)) == {
        Path("/lib/libc.so.6"): Executed({0x1000: 6}),
        Path("/my libraries/kem.so"): Executed({0x1000: 2, 0x1004: 2}, {0x1000}, {0x1004: 1}),
    }
