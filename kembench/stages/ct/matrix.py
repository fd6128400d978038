"""The builds of the compiler matrix."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from kembench.build import Toolchain
from kembench.host.children import Children

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os", "-Oz")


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
