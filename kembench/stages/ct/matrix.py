"""The compiler matrix: which builds it has, and its verdicts as one grid."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from kembench.build import Toolchain
from kembench.host.children import Children
from kembench.records import Entry
from kembench.records.verdict import Status
from kembench.runner.memcheck import ADDRESS, BRANCH, DIVISION

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-Oz")

_LETTERS = {BRANCH: "B", ADDRESS: "A", DIVISION: "D"}
_LEGEND = (
    "A secret decides an address (A), a branch (B) or a division (D). X: another finding.",
    "In small letters: an expected leak. w: waived. ?: not checked. -: no such build.",
)


def installed_compilers() -> list[str]:
    """Each gcc and clang on the PATH once, under its shortest name."""
    files = (file for folder in os.get_exec_path() for file in Path(folder).glob("[gc][cl]*"))
    names = {file.name for file in files if re.fullmatch(r"(gcc|clang)(-[\d.]+)?", file.name)}
    distinct: dict[Path, str] = {}
    for name in sorted(names, key=lambda name: (not name.startswith("gcc"), len(name), name)):
        if path := shutil.which(name):
            distinct.setdefault(Path(path).resolve(), name)
    return list(distinct.values())


def matrix_toolchains(
    children: Children, compilers: Sequence[str], flag_sets: Sequence[str]
) -> list[Toolchain]:
    def knows(toolchain: Toolchain, level: str) -> bool:  # gcc has -Oz since version 12
        probe = [toolchain.path, level, "-E", "-xc", os.devnull]
        return level != "-Oz" or children.run(probe, 60).status == 0

    found = (
        (Toolchain.find(children, compiler, f"{flags} {level}"), level)
        for compiler in compilers or installed_compilers()
        for flags in flag_sets or [""]
        for level in LEVELS
    )
    return list(dict.fromkeys(toolchain for toolchain, level in found if knows(toolchain, level)))


def _cell(entry: Entry) -> str:
    if entry.status not in (Status.FAIL, Status.EXPECTED):
        return {Status.PASS: "ok", Status.WAIVED: "w"}.get(entry.status, "?")
    findings = entry.verdicts["ct"][0].data.get("findings")
    listed = findings if isinstance(findings, list) else []
    kinds = {_LETTERS.get(str(f["kind"]), "X") for f in listed if isinstance(f, dict)}
    letters = "".join(sorted(kinds)) or "X"
    return letters if entry.status is Status.FAIL else letters.lower()


def grid(entries: Sequence[Entry]) -> list[str]:
    """A row for each plug-in, and for each compiler a group of columns."""
    cells: dict[str, dict[tuple[str, str], str]] = {}
    for entry in entries:
        if entry.compiler:
            compiler, _, level = entry.compiler.label.rpartition(" ")
            cells.setdefault(entry.id, {})[compiler, level] = _cell(entry)
    compilers = list(dict.fromkeys(compiler for row in cells.values() for compiler, _ in row))
    first = max(map(len, cells), default=0)

    def line(label: str, groups: Sequence[Sequence[str]]) -> str:
        texts = ("".join(f"{cell:5}" for cell in group) for group in groups)
        padded = (
            t.ljust(max(5 * len(LEVELS), len(c))) for t, c in zip(texts, compilers, strict=True)
        )
        return "  ".join([label.ljust(first), *padded]).rstrip()

    rows = (
        line(name, [[row.get((c, level), "-") for level in LEVELS] for c in compilers])
        for name, row in cells.items()
    )
    heads = [line("", [[c] for c in compilers]), line("", [LEVELS] * len(compilers))]
    return [*heads, *rows, *_LEGEND]
