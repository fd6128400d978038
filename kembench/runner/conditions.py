"""What decides a verdict or a count, besides the plug-in. A result is kept under all of it."""

import os
import re
import shutil
from pathlib import Path

from kembench.build import Binary
from kembench.host import machine, system
from kembench.host.children import Children
from kembench.host.files import file_sha256, folder_digest
from kembench.host.prefixes import under_valgrind

_TOOL = re.compile(r"launcher launching (/.+)")
_RUNTIME = (
    *("libc.so.6", "libm.so.6", "libZydis.so"),
    *("ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"),
)


def conditions(*programs: Path) -> list[str]:
    """The checker's programs with their libraries, the driver's code, and the CPU."""
    package = Path(__file__).parents[1]
    runtime = filter(None, (system.library_of("gcc", name) for name in _RUNTIME))
    return [
        *map(file_sha256, (*programs, *runtime)),
        *(folder_digest(package / part) for part in ("stages", "runner", "host", "records")),
        machine.cpu(),
        machine.all_features(),
    ]


def settings(binary: Binary) -> list[tuple[bytes, bytes]]:
    """The environment variables that may choose its code, such as OPENSSL_ia32cap."""
    files = [binary.library, *(each.path for each in binary.dependencies)]
    contents = [file.read_bytes() for file in files]
    return [
        (name, value)
        for name, value in sorted(os.environb.items())
        if name.startswith((b"LD_", b"GLIBC_")) or any(name + b"\0" in each for each in contents)
    ]


def valgrind_files(children: Children) -> list[Path]:
    """The command, the tool that it starts, and what that preloads. Empty if it does not tell."""
    command = shutil.which("valgrind")
    named = _TOOL.search(children.run(under_valgrind(["-d", "--version"]), 60).output)
    if command is None or named is None:
        return []
    tool = Path(named[1])
    architecture = tool.name.removeprefix("memcheck")
    preloaded = (f"vgpreload_{part}{architecture}.so" for part in ("core", "memcheck"))
    files = [Path(command), tool, *map(tool.with_name, preloaded)]
    return files if all(map(Path.is_file, files)) else []
