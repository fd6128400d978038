"""The test of saved registers on Arm, with a planted fault for each, under QEMU."""

import shutil
import subprocess

import pytest
from conftest import ROOT

from kembench.build.cross import qemu_aarch64
from kembench.host.targets import AARCH64

CXX = "aarch64-linux-gnu-g++"
pytestmark = pytest.mark.skipif(
    bool(AARCH64.missing_packages) or not shutil.which(CXX),
    reason="needs the aarch64 target and its g++",
)

FPCR = "the control bits of FPCR"
FREE_VECTORS = [*range(8), *range(16, 32)]


def flip(register, bit):
    return f"mrs x9, {register}; eor x9, x9, {1 << bit}; msr {register}, x9"


# The body of a function, and what it must be said to clobber.
FAULTS = {
    **{f"eor x{n}, x{n}, {1 << 63}": f"x{n}" for n in range(19, 30)},
    **{f"fneg d{n}, d{n}": f"d{n}" for n in range(8, 16)},
    "mov x19, 0": "x19",
    "mov x9, x20; mov x20, x21; mov x21, x9": "x20",
    "str w22, [sp, -16]!; ldr w22, [sp], 16": "x22",
    "str s9, [sp, -16]!; ldr s9, [sp], 16": "d9",
    **{flip("fpcr", bit): FPCR for bit in (22, 23, 24, 25, 26)},  # RMode, FZ, DN and AHP
}
ALLOWED = [
    "nop",
    "; ".join(f"mvn x{n}, x{n}" for n in range(19)),
    "; ".join(f"mvn v{n}.16b, v{n}.16b" for n in FREE_VECTORS),
    "; ".join(f"mov v{n}.d[1], x30" for n in range(8, 16)),
    flip("fpsr", 27),  # as saturating arithmetic does
    f"{flip('fpcr', 22)}; {flip('fpcr', 22)}",
    "; ".join(f"cmp x{n}, {n + 1}; csel x19, x19, xzr, eq" for n in range(5)),  # the arguments
]
MAIN = """
#include <cstdio>
#include "registers.h"
extern "C" const uintptr_t functions[];
int main() {
    for (size_t i = 0; functions[i] != 0; i++) {
        puts(clobbered_by({functions[i], 1, 2, 3, 4, 5}, i));
    }
}
"""


def test_each_saved_register_is_watched_and_no_other(tmp_path):
    expected = FAULTS | dict.fromkeys(ALLOWED, "")
    lines = [f"f{number}: {body}; ret" for number, body in enumerate(expected)]
    lines += [".data", ".balign 8", ".global functions", "functions:"]
    lines += [*(f".quad f{number}" for number in range(len(expected))), ".quad 0", ""]
    (tmp_path / "functions.s").write_text("\n".join(lines))
    (tmp_path / "main.cc").write_text(MAIN)
    sources = [tmp_path / "functions.s", tmp_path / "main.cc", "harness/conformance/registers.cc"]
    flags = ["-O1", "-D_GNU_SOURCE", "-Iharness", "-Iharness/conformance"]
    command = [AARCH64.compiler, *flags, *sources, "harness/support.c", "-o", tmp_path / "main"]
    subprocess.run(command, cwd=ROOT, check=True)
    output = subprocess.check_output([*qemu_aarch64(), tmp_path / "main"], text=True)
    assert dict(zip(expected, output.splitlines(), strict=True)) == expected
