"""The sizes and names that an api.h defines."""

import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.build_plan import SourceGroup
from kembench.catalog.importers.sources import code_of
from kembench.catalog.manifest import SIZE_MACROS, STANDARD_SYMBOLS
from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.host.targets import Target

_PARTS = ("pk", "sk", "ct", "ss")
_SECONDS = 30


@dataclass(frozen=True)
class Api:
    sizes: dict[str, int]
    symbols: dict[str, str]
    title: str | None


def plain_sizes(folder: Path, prefix: str = "") -> dict[str, int] | None:
    """The sizes, where they are decimal numbers under no condition but an include guard."""
    code = code_of(folder / "api.h")
    if re.search(r"#\s*(if\b|ifdef|elif|else|undef)", code) or code.count("ifndef") > 1:
        return None
    sizes = {}
    for part in _PARTS:
        pattern = rf"^\s*#\s*define\s+{prefix}{SIZE_MACROS[part]}\s+([1-9]\d{{0,17}})\s*$"
        if len(values := re.findall(pattern, code, re.MULTILINE)) != 1:
            return None
        sizes[part] = int(values[0])
    return sizes


def ask_compiler(
    folder: Path, unit: SourceGroup, target: Target, headers: Sequence[str], prefix: str = ""
) -> Api:
    """Compiles the headers, and reads the values from the assembly. Nothing is run."""
    operands = ", ".join(f'"i"((int)({prefix}{SIZE_MACROS[part]}))' for part in _PARTS)
    names = ' " " '.join(f"KEMBENCH_TEXT({prefix}{name})" for name in STANDARD_SYMBOLS["kem"])
    program = "".join(f'#include "{name}"\n' for name in ("stddef.h", "stdint.h", *headers))
    program += f"""
        #define KEMBENCH_QUOTE(x) #x
        #define KEMBENCH_TEXT(x) KEMBENCH_QUOTE(x)
        void kembench_probe(void) {{
            __asm__("kembench_api %c0 %c1 %c2 %c3 " {names} : : {operands});
            __asm__("kembench_title " KEMBENCH_TEXT({prefix}CRYPTO_ALGNAME));
        }}
    """
    language = "c++" if any(file.suffix in (".cc", ".cpp") for file in unit.sources) else "c"
    with tempfile.TemporaryDirectory() as generated:
        for name, text in unit.headers.items():
            Path(generated, name).write_text(text, "utf-8")
        search = [f"-I{each}" for each in (generated, *unit.include)]
        command = [target.compiler, "-w", "-S", "-o-", *unit.flags, *search, "-x", language, "-"]
        try:
            done = subprocess.run(
                command,
                input=program,
                cwd=generated,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            cause = f"{target.compiler} cannot read it: {error}"
            raise InputError(f"{shown(folder / 'api.h')}: {cause}") from None
    answer = re.search(
        r"kembench_api (-?\d+) (-?\d+) (-?\d+) (-?\d+) (\w+) (\w+) (\w+)", done.stdout
    )
    if done.returncode != 0 or not answer:
        said = re.search("error: (.*)", done.stderr)
        cause = said[1] if said else "its functions have no plain names"
        raise InputError(f"{shown(folder / 'api.h')}: does not give a KEM's four sizes: {cause}")
    title = re.search(r'kembench_title "([ -~]+?)"', done.stdout)
    return Api(
        sizes=dict(zip(_PARTS, map(int, answer.groups()[:4]), strict=True)),
        symbols=dict(zip(("keypair", "enc", "dec"), answer.groups()[4:], strict=True)),
        title=title[1] if title else None,
    )
