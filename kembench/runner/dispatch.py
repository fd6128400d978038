"""Whether a plug-in takes the same path under valgrind as on the real CPU.

Valgrind shows a program an older CPU, so code that asks which CPU it is on may get another answer.
"""

import re
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from kembench.build import Binary
from kembench.host import machine
from kembench.host.children import Children
from kembench.host.features import FEATURES

# Other ways to learn about the CPU than an instruction: names that are imported, or files.
_SOURCES = {
    b"getauxval\0": "getauxval",
    b"__x86_get_cpu": "glibc's list of features",
    b"__cpu_model\0": "__builtin_cpu_supports",
    b"_rtld_global_ro\0": "glibc's list of features",
    b"/proc/cpuinfo": "/proc/cpuinfo",
    b"/proc/self/auxv": "/proc/self/auxv",
    b"sigsetjmp\0": "trial of an instruction",  # which a handler of SIGILL leaves by siglongjmp
}
_OPCODES = {"x86_64": re.compile(rb"\x0f\xa2|\x0f\x01\xd0")}
_QUESTION = re.compile(r"\t(cpuid|xgetbv)\b")


def lacking_features(binary: Binary) -> list[str]:
    return [name for name in binary.plugin.entry.features if not FEATURES[name].in_valgrind]


def why_valgrind_differs(children: Children, binary: Binary) -> str | None:
    """None if valgrind runs the path that this CPU takes, but for libc's choice of a memcpy."""
    if lacking := lacking_features(binary):
        return f"valgrind cannot run {', '.join(lacking)} instructions"
    hides_features = machine.architecture() == "x86_64" or any(
        not FEATURES[name].in_valgrind for name in machine.features()
    )
    if not hides_features:
        return None
    libraries = {binary.library: "the plug-in"}
    libraries |= {each.path: each.path.name for each in binary.dependencies}
    for library, name in libraries.items():
        if "glibc-hwcaps" in library.parts:
            return f"the loader chooses {name} by CPU, and valgrind shows another"
        if _is_runtime(name):
            continue
        if means := _means_of_asking(children, library):
            return f"{name} asks which CPU it is on ({means}), and valgrind shows another"
    return None


def _is_runtime(name: str) -> bool:
    """These come along with a compiler, and choose no code of a scheme."""
    return name.startswith(("libm.", "libgcc_s.", "libstdc++.", "libasan.", "libubsan."))


def _means_of_asking(children: Children, library: Path) -> str | None:
    try:
        with library.open("rb") as file:
            segments = [
                (segment["p_flags"], segment["p_vaddr"], segment.data())
                for segment in ELFFile(file).iter_segments("PT_LOAD")
            ]
    except (ELFError, OSError):  # the loader says what is wrong with it
        return None
    opcodes = _OPCODES.get(machine.architecture())
    for flags, address, contents in segments:
        if opcodes and flags & P_FLAGS.PF_X:
            places = [address + found.start() for found in opcodes.finditer(contents)]
            if places and (name := _question_among(children, library, places)):
                return name
    for sign, means in _SOURCES.items():
        if any(sign in contents for _, _, contents in segments):
            return means
    return None


def _question_among(children: Children, library: Path, places: list[int]) -> str | None:
    """Those bytes also occur within other instructions and in tables, so objdump decides."""
    for place in places:
        # A decoder that starts amid an instruction falls into step within a few more.
        span = [f"--start-address={max(0, place - 512)}", f"--stop-address={place + 3}"]
        listing = children.output_of(["objdump", "-d", "--no-show-raw-insn", *span, library])
        if "Disassembly of section" not in listing and not _has_sections(library):
            return "cpuid, it seems"
        if found := _QUESTION.search(listing):
            return found[1]
    return None


def _has_sections(library: Path) -> bool:
    """Without them, objdump shows nothing."""
    with library.open("rb") as file:
        return bool(ELFFile(file).num_sections())
