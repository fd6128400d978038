"""From sampled offsets in a library to its functions, with those that were inlined into them."""

import bisect
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Symbol, SymbolTableSection
from elftools.elf.segments import Segment

from kembench.host.children import Children

_CLONE = re.compile(
    r"\.(constprop|isra|part|cold|lto_priv|llvm|localalias|abi0)\b.*|::h[0-9a-f]{16}$"
)
# A function of these files stands for an instruction, and counts as the one that uses it.
_INTRINSICS = re.compile(r"(intrin\.h|/arm_neon\.h)$|/common/simd/|/core_arch/|/bits/")
_LEAST_IN_NAMESPACE = 5


@dataclass(frozen=True)
class Frame:
    function: str
    file: str = ""  # its name, without the folder


@dataclass(frozen=True)
class Symbols:
    stacks: dict[int, list[Frame]]  # by offset, from the outermost; none where no symbol covers it
    stripped: bool
    has_lines: bool  # the debug information that tells of inlining


def _call_targets(elf: ELFFile, segment: Segment) -> set[int]:
    """Of all bytes that look like a direct call. A chance hit on a label is most unlikely."""
    code, start = segment.data(), segment["p_vaddr"]
    if elf["e_machine"] == "EM_AARCH64":
        words = np.frombuffer(code, "<i4", len(code) // 4)
        (calls,) = np.nonzero((words >> 26) & 0x3F == 0b100101)  # BL, with 26 bits of words
        return set((start + 4 * (calls + ((words[calls] << 6) >> 6))).tolist())
    return {
        start + call.end() + 4 + int.from_bytes(call[1], "little", signed=True)
        for call in re.finditer(rb"(?s)\xe8(?=(.{4}))", code)
    }


def _entry_points(elf: ELFFile, table: SymbolTableSection, code: list[Segment]) -> list[Symbol]:
    """Assembly often gives no type. A label is then a function if it was global, or is called."""
    functions: list[Symbol] = []
    labels: list[Symbol] = []
    were_global = False
    for symbol in table.iter_symbols():
        kind = symbol["st_info"]["type"]
        if kind == "STT_FILE":  # GNU ld lists the symbols that it hid under a file without a name
            were_global = not symbol.name
        elif kind == "STT_FUNC":
            functions.append(symbol)
        elif kind == "STT_NOTYPE" and symbol.name and not symbol.name.startswith("$"):
            is_global = were_global or symbol["st_info"]["bind"] == "STB_GLOBAL"
            (functions if is_global else labels).append(symbol)
    called = {at for segment in code for at in _call_targets(elf, segment)} if labels else set()
    return [*functions, *(label for label in labels if label["st_value"] in called)]


def _functions(elf: ELFFile, table: SymbolTableSection) -> list[tuple[range, str]]:
    segments = [each for each in elf.iter_segments("PT_LOAD") if each["p_flags"] & P_FLAGS.PF_X]
    code = [range(each["p_vaddr"], each["p_vaddr"] + each["p_memsz"]) for each in segments]
    found = sorted(
        (symbol["st_value"], symbol["st_size"], symbol.name)
        for symbol in _entry_points(elf, table, segments)
        if any(symbol["st_value"] in part for part in code)
    )
    # Assembly often states no size. It then reaches to the next function, if all are listed.
    starts = sorted({start for start, _, _ in found} | {part.stop for part in code})
    return [
        (range(start, start + size if size else starts[bisect.bisect(starts, start)]), name)
        for start, size, name in found
        if size or table.name == ".symtab"
    ]


def _namespace(names: Collection[str]) -> re.Pattern[str]:
    """Imported code prefixes its names, often with words such as `shake` that would mislead."""
    entries = (re.fullmatch(r"(.+?_)(crypto_kem_)?keypair", name) for name in names)
    prefixes = {entry[1] for entry in entries if entry} - {"crypto_", "crypto_kem_"}
    uses = Counter(prefix for prefix in prefixes for name in names if name.startswith(prefix))
    shared = [prefix for prefix, count in uses.items() if count >= _LEAST_IN_NAMESPACE]
    return re.compile(f"^_?{re.escape(min(shared, key=len))}" if shared else "^")


def _frames(children: Children, library: Path, offsets: Collection[int]) -> dict[int, list[Frame]]:
    """As addr2line gives them, from the innermost, and with whole paths."""
    listing = bytearray()  # all of it, which can be more than a child's log keeps
    command = ["addr2line", "-aCfie", str(library), *map(hex, offsets)]
    if children.run(command, 600, listing.extend).status != 0:
        return {}  # debug information that it cannot read must not cost a plug-in its race
    text = re.sub(r"(?m)^addr2line:.*\n", "", listing.decode(errors="replace"))  # its warnings
    _, *parts = re.split(r"(?m)^(0x[0-9a-f]+)\n", text)
    frames = {}
    for address, block in zip(parts[::2], parts[1::2], strict=True):
        lines = block.splitlines()
        frames[int(address, 16)] = [
            Frame(name, place.rpartition(":")[0])
            for name, place in zip(lines[::2], lines[1::2], strict=False)
        ]
    return frames


def read(children: Children, library: Path, offsets: Collection[int]) -> Symbols:
    with library.open("rb") as file:
        elf = ELFFile(file)
        table = elf.get_section_by_name(".symtab") or elf.get_section_by_name(".dynsym")
        if not isinstance(table, SymbolTableSection):
            return Symbols({}, stripped=True, has_lines=False)
        functions, stripped = _functions(elf, table), table.name != ".symtab"
        has_lines = elf.get_section_by_name(".debug_info") is not None

    starts, holders = [span.start for span, _ in functions], {}
    for offset in offsets:
        place = bisect.bisect(starts, offset) - 1
        if place >= 0 and offset in functions[place][0]:
            holders[offset] = functions[place][1]
    frames = _frames(children, library, holders) if holders and not stripped else {}
    namespace = _namespace([name for _, name in functions])

    def plain(name: str, path: str) -> Frame:
        return Frame(namespace.sub("", _CLONE.sub("", name)), PurePosixPath(path).name)

    stacks = {}
    for offset, symbol in holders.items():
        *inlined, outer = frames.get(offset) or [Frame(symbol)]
        # In assembly, addr2line would give a local label. It is needed only to demangle.
        name = outer.function if symbol.startswith(("_Z", "_R")) else symbol
        kept = (frame for frame in reversed(inlined) if not _INTRINSICS.search(frame.file))
        stacks[offset] = [plain(name, outer.file), *(plain(f.function, f.file) for f in kept)]
    return Symbols(stacks, stripped, has_lines and bool(frames))
