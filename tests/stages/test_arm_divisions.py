"""The probes of divisions on Arm. They run under QEMU, where a mock stands in for memcheck."""

import re
import subprocess

import pytest
from conftest import ROOT

from kembench.build.cross import qemu_aarch64
from kembench.host.targets import AARCH64
from kembench.records.evidence import DIVISION, SQUARE_ROOT
from kembench.runner.disassembly import read_arm_divisions
from kembench.stages.ct.probes import divisions_file

pytestmark = pytest.mark.skipif(bool(AARCH64.missing_packages), reason="needs the aarch64 target")

MOCKS = ROOT / "tests/mocks"
# An instruction, the registers that it reads, and how many bytes of each.
CASES = [
    ("udiv w0, w0, w1", "x0 x1", 4),
    ("udiv x1, x2, x0", "x2 x0", 8),
    ("sdiv w2, w1, w1", "x1", 4),
    ("sdiv x30, x29, x30", "x29 x30", 8),
    ("udiv w16, w17, wzr", "x17", 4),
    ("sdiv xzr, xzr, x18", "x18", 8),
    ("fdiv h0, h1, h2", "v1 v2", 2),
    ("fdiv s0, s0, s1", "v0 v1", 4),
    ("fdiv d1, d31, d2", "v31 v2", 8),
    ("fdiv v3.4h, v3.4h, v4.4h", "v3 v4", 8),
    ("fdiv v3.8h, v4.8h, v5.8h", "v4 v5", 16),
    ("fdiv v2.2s, v1.2s, v0.2s", "v1 v0", 8),
    ("fdiv v9.4s, v8.4s, v8.4s", "v8", 16),
    ("fdiv v31.2d, v16.2d, v31.2d", "v16 v31", 16),
    ("fsqrt s1, s0", "v0", 4),
    ("fsqrt d0, d17", "v17", 8),
    ("fsqrt v0.2s, v1.2s", "v1", 8),
    ("fsqrt v5.4s, v2.4s", "v2", 16),
    ("fsqrt v1.2d, v30.2d", "v30", 16),
]
# Neither of SVE's, which valgrind cannot run, nor an estimate, nor data that spells udiv.
OTHERS = "udiv z0.s, p0/m, z0.s, z1.s; fsqrt z0.d, p0/m, z1.d; frsqrte s0, s1; .word 0x1ac10800"
STARTS = {f"v{n}": 16 * n for n in range(32)} | {f"x{n}": 512 + 8 * n for n in range(31)}
FLAGS = 512 + 8 * 31


def move_all(opcode, base, names):
    return [f"{opcode} {name.replace('v', 'q')}, [{base}, {STARTS[name]}]" for name in names]


def function_around(instruction):
    """It takes every register from its argument, and puts every register back there."""
    others = [name for name in STARTS if name != "x0"]
    return [
        *("sub sp, sp, 784", *move_all("str", "sp", STARTS)),
        *(f"ldr x1, [x0, {FLAGS}]", "msr nzcv, x1", *move_all("ldr", "x0", [*others, "x0"])),
        instruction,
        *("str x0, [sp, 768]", f"ldr x0, [sp, {STARTS['x0']}]", *move_all("str", "x0", others)),
        *("ldr x1, [sp, 768]", f"str x1, [x0, {STARTS['x0']}]"),
        *("mrs x1, nzcv", f"str x1, [x0, {FLAGS}]"),
        *(*move_all("ldr", "sp", STARTS), "add sp, sp, 784", "ret"),
    ]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    lines = [".arch armv8.2-a+fp16+sve", OTHERS]
    for number, (instruction, _, _) in enumerate(CASES):
        lines += [f"f{number}:", *function_around(instruction)]
    lines += [".data", ".global functions", "functions:"]
    lines += [*(f".quad f{number}" for number in range(len(CASES))), ".quad 0", ""]
    path = tmp_path_factory.mktemp("arm_divisions") / "libdividing.so"
    command = [AARCH64.compiler, "-shared", "-x", "assembler", "-", "-o", path]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)
    return path


@pytest.fixture(scope="module")
def listed(library):
    command = ["aarch64-linux-gnu-objdump", "-d", "--insn-width=15", library]
    return read_arm_divisions(library, subprocess.check_output(command, text=True))


def test_each_division_and_root_is_listed_and_nothing_else(listed):
    kinds = [SQUARE_ROOT if text.startswith("fsqrt") else DIVISION for text, _, _ in CASES]
    assert [each.kind for each in listed] == kinds


def test_a_probe_sees_exactly_the_operands_and_changes_no_register(library, listed, tmp_path):
    sources = [f"ctcheck/{name}.c" for name in ("divisions", "division_aarch64", "patches")]
    sources += ["harness/support.c", MOCKS / "arm_divisions.c", library]
    flags = ["-fPIC", "-D_GNU_SOURCE", f"-I{MOCKS}", "-Ictcheck", "-Iharness", "-Ischemes"]
    program, file = tmp_path / "main", tmp_path / "divisions"
    subprocess.run([AARCH64.compiler, *flags, *sources, "-o", program], cwd=ROOT, check=True)
    file.write_bytes(divisions_file(listed))
    output = subprocess.check_output([*qemu_aarch64(), "-cpu", "max", program, file], text=True)
    seen = {text: set() for text, _, _ in CASES}
    for byte, number in re.findall(r"byte (\d+) kembench division (\d+)", output):
        seen[CASES[int(number)][0]].add(int(byte))
    assert seen == {
        text: {STARTS[name] + i for name in operands.split() for i in range(width)}
        for text, operands, width in CASES
    }
