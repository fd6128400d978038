"""What the trace reads from an instruction. Nothing is executed, so any CPU can test AVX-512."""

import ctypes
import functools
import re
import struct
import subprocess

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from kembench.runner import tracer

pytestmark = pytest.mark.skipif(
    bool(tracer.why_unavailable()), reason=str(tracer.why_unavailable())
)

BRANCH, ADDRESS, DIVISION, SQUARE_ROOT = range(4)
GENERAL = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16))]
# Where XSAVE puts the upper halves of ymm, the opmasks, the upper halves of zmm, and zmm16 to 31.
LAYOUTS = {"Intel": (576, 1088, 1152, 1664), "AMD": (576, 832, 896, 1408)}
MEMORY = ctypes.create_string_buffer(64)  # rsi points to it


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("probes")


@pytest.fixture(scope="module")
def library(folder):
    sources = [f"ctcheck/trace/{name}.c" for name in ("registers", "instruction", "probes")]
    sources += ["harness/support.c", "tests/mocks/probes.c"]
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-Iharness", "-Ischemes"]
    output = folder / "probes.so"
    subprocess.run(["gcc", *flags, *sources, "-lZydis", "-o", output], cwd=ROOT, check=True)
    return ctypes.CDLL(str(output))


@pytest.fixture(scope="module")
def assemble(folder):
    @functools.cache
    def run(text):
        source = f".intel_syntax noprefix\n{text}\nret\n"
        subprocess.run(["as", "-o", folder / "code.o"], input=source, text=True, check=True)
        subprocess.run(["objcopy", "-Obinary", "-j.text", "code.o", "code"], cwd=folder, check=True)
        return (folder / "code").read_bytes().ljust(32, b"\xc3")

    return run


def state_of(values, layout, saved=0xE7):
    """`registers` of registers.h. The values are integers; one that is not named is zero."""
    ymm_high, opmask, zmm_high, upper = LAYOUTS[layout]
    xsave = bytearray(4096)
    xsave[512] = saved

    def put(offset, data):
        xsave[offset : offset + len(data)] = data

    for number in range(32):
        vector = values.get(f"zmm{number}", 0).to_bytes(64, "little")
        if number < 16:
            put(160 + 16 * number, vector[:16])
            put(ymm_high + 16 * number, vector[16:32])
            put(zmm_high + 32 * number, vector[32:])
        else:
            put(upper + 64 * (number - 16), vector)
    for number in range(8):
        put(opmask + 8 * number, values.get(f"k{number}", 0).to_bytes(8, "little"))
        put(32 + 16 * number, values.get(f"st{number}", 0).to_bytes(16, "little"))
    MEMORY.raw = values.get("memory", 0).to_bytes(64, "little")
    general = [({"rsi": ctypes.addressof(MEMORY)} | values).get(name, 0) for name in GENERAL]
    offsets = (0, 0, ymm_high, 0, 0, opmask, zmm_high, upper)
    return bytes(xsave) + struct.pack("<18Q8I", *general, 0, 0, *offsets)


@pytest.fixture(scope="module")
def readings(library, assemble):
    def read(text, values, layout, saved=0xE7):
        kinds, found = (ctypes.c_int * 5)(), (ctypes.c_uint64 * 5)()
        count = library.read_probes(assemble(text), state_of(values, layout, saved), kinds, found)
        assert count >= 0
        return {(kinds[i], i, found[i]) for i in range(count)}

    return read


def bits(*spans):
    return {bit for start, length in spans for bit in range(start, start + length)}


def low(count):
    return bits((0, count))


ALL = 2**64 - 1
SIGNS = {32 * lane + 31 for lane in range(8)}

# An instruction, the registers to start from, and for some registers all bits that must show.
CASES = [
    ("vpgatherdd zmm1{k3}, [rsi+zmm29*4]", {"k3": 0x8002}, ADDRESS,
     {"zmm29": bits((32, 32), (480, 32)), "k3": low(16), "zmm1": set(), "zmm13": set()}),
    ("vpgatherqq zmm1{k1}, [rsi+zmm9]", {"k1": 0xFF}, ADDRESS, {"zmm9": low(512), "k1": low(8)}),
    ("vpgatherdq zmm1{k1}, [rsi+ymm9*8]", {"k1": ALL}, ADDRESS, {"zmm9": low(256), "k1": low(8)}),
    ("vgatherqps ymm1{k1}, [rsi+zmm17]", {"k1": ALL}, ADDRESS, {"zmm17": low(512), "k1": low(8)}),
    ("vpgatherdq xmm1{k1}, [rsi+xmm4]", {"k1": ALL}, ADDRESS, {"zmm4": low(64), "k1": low(2)}),
    ("vpscatterdd [rdi+zmm31*4]{k7}, zmm2", {"k7": ALL}, ADDRESS,
     {"zmm31": low(512), "k7": low(16), "zmm2": set(), "rdi": low(64)}),
    ("vpgatherdd ymm1, [rsi+ymm2*4], ymm3", {"zmm3": 1 << 255}, ADDRESS,
     {"zmm2": bits((224, 32)), "zmm3": SIGNS}),
    ("vpgatherqd xmm1, [rsi+ymm2], xmm3", {"zmm3": 2**128 - 1}, ADDRESS,
     {"zmm2": low(256), "zmm3": {31, 63, 95, 127}}),
    ("vmovdqu8 zmm1{k2}{z}, [rsi]", {}, ADDRESS, {"k2": low(64), "k1": set(), "memory": set()}),
    ("vmovdqu16 [rdi+64]{k2}, ymm20", {}, ADDRESS, {"k2": low(16), "zmm20": set(), "rdi": low(64)}),
    ("vmovdqa64 zmm1{k2}, [rip+64]", {}, ADDRESS, {"k2": low(8)}),
    ("vmovss xmm1{k2}, [rsi]", {}, ADDRESS, {"k2": low(1)}),
    ("vpmovzxbw zmm1{k2}, [rsi]", {}, ADDRESS, {"k2": low(32)}),
    ("vpmovwb [rsi]{k2}, zmm1", {}, ADDRESS, {"k2": low(32)}),
    ("vpcompressd [rsi]{k2}, zmm1", {}, ADDRESS, {"k2": low(16)}),
    ("vpcompressw [rsi]{k2}, zmm1", {}, ADDRESS, {"k2": low(32)}),
    ("vpexpandb zmm1{k2}, [rsi]", {}, ADDRESS, {"k2": low(64)}),
    ("vmovdqu32 zmm1, [rsi]", {}, ADDRESS, {"k0": set()}),
    ("vmovdqu32 zmm1{k2}, zmm3", {}, ADDRESS, {"k2": set()}),
    ("vpsubw zmm1{k2}, zmm1, [rsi]", {}, ADDRESS, {"k2": set()}),
    ("vpblendmw zmm1{k2}, zmm1, [rsi]", {}, ADDRESS, {"k2": set()}),
    ("vpermw zmm1, zmm2, [rsi]", {}, ADDRESS, {"zmm2": set()}),
    ("vpmaskmovd [rsi], ymm3, ymm4", {}, ADDRESS, {"zmm3": SIGNS, "zmm4": set()}),
    ("maskmovdqu xmm1, xmm2", {}, ADDRESS, {"zmm2": set(range(7, 128, 8)), "rdi": low(64)}),
    ("prefetcht0 [rax+rbx]", {}, ADDRESS, {"rax": low(64), "rbx": low(64)}),
    ("mov eax, [ebx]", {}, ADDRESS, {"rbx": low(32)}),
    ("lea rax, [rbx+rcx]", {}, ADDRESS, {"rbx": set()}),
    ("nop dword ptr [rax+rax]", {}, ADDRESS, {"rax": set()}),
    ("xlatb", {}, ADDRESS, {"rax": low(8), "rbx": low(64)}),
    ("bt [rsi], eax", {}, ADDRESS, {"rax": bits((5, 27))}),
    ("rep movsb", {}, BRANCH, {"rcx": low(64)}),
    ("div bh", {}, DIVISION, {"rax": low(16), "rbx": bits((8, 8)), "rdx": set()}),
    ("idiv dword ptr [rsi]", {}, DIVISION, {"rax": low(32), "rdx": low(32), "memory": low(32)}),
    ("vdivps zmm1{k1}, zmm2, zmm30", {"k1": 0x8000}, DIVISION,
     {"zmm2": bits((480, 32)), "zmm30": bits((480, 32)), "zmm1": set(), "k1": low(16)}),
    ("vdivpd zmm1, zmm2, qword ptr [rsi]{1to8}", {}, DIVISION,
     {"zmm2": low(512), "memory": low(64)}),
    ("vdivpd zmm1, zmm2, zmm3, {rz-sae}", {}, DIVISION, {"zmm2": low(512), "zmm3": low(512)}),
    ("vdivph ymm1, ymm2, [rsi]", {}, DIVISION, {"zmm2": low(256), "memory": low(256)}),
    ("vdivsd xmm1, xmm2, xmm3", {}, DIVISION, {"zmm1": set(), "zmm2": low(64), "zmm3": low(64)}),
    ("divps xmm1, xmm2", {}, DIVISION, {"zmm1": low(128), "zmm2": low(128)}),
    ("fdiv st, st(3)", {}, DIVISION, {"st0": low(80), "st3": low(80), "st1": set()}),
    ("fsqrt", {}, SQUARE_ROOT, {"st0": low(80)}),
    ("vsqrtss xmm1, xmm2, xmm19", {}, SQUARE_ROOT, {"zmm2": set(), "zmm19": low(32)}),
    ("vsqrtpd zmm1{k1}{z}, [rsi]", {"k1": 2}, SQUARE_ROOT, {"memory": bits((64, 64))}),
    ("vrsqrt14ps zmm1, zmm2", {}, SQUARE_ROOT, {"zmm2": set()}),
    ("kortestw k1, k2; jz .", {}, BRANCH, {"k1": low(16), "k2": low(16)}),
    ("ktestq k1, k2; jnz .", {"k2": 1 << 63}, BRANCH, {"k1": {63}}),
    ("vptest ymm1, ymm2; jz .", {"zmm2": 1 << 200}, BRANCH, {"zmm1": {200}}),
    ("test al, 4; mov ebx, 1; jz .", {}, BRANCH, {"rax": {2}}),
    ("cmp ax, bx; jb .", {}, BRANCH, {"rax": low(16), "rbx": low(16)}),
    ("cmp eax, ebx; cmovb eax, ebx; dec ecx; jnz .", {}, BRANCH, {"rax": set()}),
    ("ucomisd xmm1, xmm2; ja .", {}, BRANCH, {"zmm1": low(64), "zmm2": low(64)}),
]  # fmt: skip


@pytest.mark.parametrize(("text", "start", "kind", "shown"), CASES, ids=[case[0] for case in CASES])
def test_exactly_the_bits_that_matter_show(readings, text, start, kind, shown):
    for layout in LAYOUTS:
        before = readings(text, start, layout)
        for name, expected in shown.items():
            width = {"z": 512, "m": 512, "s": 128}.get(name[0], 64)
            # In a vector, the first and last bit of every second byte do.
            tried = {bit for bit in range(width) if width <= 128 or bit % 16 in (0, 15)} | (
                expected if len(expected) <= 16 else set()
            )
            changes = {
                bit: readings(text, start | {name: start.get(name, 0) ^ 1 << bit}, layout) - before
                for bit in tried
            }
            assert {bit for bit in tried if changes[bit]} == expected & tried, name
            assert {found for change in changes.values() for found, _, _ in change} <= {kind}


@given(st.integers(0, 31), st.integers(0, 2**512 - 1), st.sampled_from([2, 4, 64, 128]))
def test_a_component_that_was_not_saved_is_zero(readings, number, stale, component):
    spans = {2: (0, 128), 4: (128, 128), 64: (256, 256)} if number < 16 else {128: (0, 512)}
    cleared = sum(1 << bit for bit in bits(spans.get(component, (0, 0))))
    text, name = f"vsqrtps zmm0, zmm{number}", f"zmm{number}"
    assert readings(text, {name: stale}, "AMD", 0xE7 & ~component) == readings(
        text, {name: stale & ~cleared}, "Intel"
    )


@pytest.mark.parametrize(
    "text",
    [
        "vpternlogq zmm17{k1},zmm2,ZMMWORD PTR [rip+0x40],0x96",
        "vpmulhw zmm1,zmm2,ZMMWORD PTR [rip+0x40]",
        "mulx rcx,rax,QWORD PTR [rip+0x40]",
        "cmpxchg16b OWORD PTR [rip+0x40]",
        "mov ah,BYTE PTR [rip+0x40]",
        "lea rax,[rip+0x40]",
    ],
)
def test_a_copy_reaches_the_data_of_the_original(library, assemble, folder, text):
    original = ctypes.create_string_buffer(assemble(text))
    copy = ctypes.create_string_buffer(48)
    length = library.copy_of(original, copy)
    (folder / "copy").write_bytes(copy.raw[:length])
    command = ["objdump", "-D", "-bbinary", "-mi386:x86-64", "-Mintel", "--no-show-raw-insn"]
    listing = subprocess.check_output([*command, folder / "copy"], text=True)
    lines = [" ".join(line.split()) for line in re.findall(r":\t([^#\n]*)", listing)]
    save, load, moved, restore = lines
    base, address = load.removeprefix("movabs ").split(",")
    assert int(address, 16) == ctypes.addressof(original) + original.raw.index(b"\xc3")
    assert moved == text.replace("rip", base)
    assert (save.endswith(f",{base}"), restore.startswith(f"mov {base},")) == (True, True)
    implicit = {"mulx": "rdx", "cmpxchg16b": "rax rbx rcx rdx", "mov": "rax"}
    assert base not in text + implicit.get(text.split()[0], "")
