"""The sizes and names that an api.h defines."""

import contextlib
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.catalog.build_plan import SourceGroup
from kembench.catalog.importers.sources import code_of
from kembench.catalog.manifest import KEM_BUFFERS, SIZE_MACROS, STANDARD_SYMBOLS
from kembench.errors import InputError
from kembench.host.paths import shown
from kembench.host.targets import Target

_SUFFIXES = [SIZE_MACROS[part].removeprefix("CRYPTO_") for part in KEM_BUFFERS]
_SECONDS = 30


@dataclass(frozen=True)
class Api:
    sizes: dict[str, int]
    symbols: dict[str, str]
    title: str | None
    void: tuple[str, ...] = ()  # the operations that return nothing


def plain_sizes(folder: Path, prefix: str = "") -> dict[str, int] | None:
    """The sizes, where they are decimal numbers under no condition but an include guard."""
    code = code_of(folder / "api.h")
    if re.search(r"#\s*(if\b|ifdef|elif|else|undef)", code) or code.count("ifndef") > 1:
        return None
    sizes = {}
    for part in KEM_BUFFERS:
        pattern = rf"^\s*#\s*define\s+{prefix}{SIZE_MACROS[part]}\s+([1-9]\d{{0,17}})\s*$"
        if len(values := re.findall(pattern, code, re.MULTILINE)) != 1:
            return None
        sizes[part] = int(values[0])
    return sizes


def ask_compiler(
    folder: Path, unit: SourceGroup, target: Target, headers: Sequence[str], prefix: str = ""
) -> Api:
    """Compiles the headers, and reads the values from the assembly. Nothing is run."""
    assembly = _assembly(folder, unit, target, headers, _sizes_line(f"{prefix}CRYPTO_"), prefix)
    sizes = _sizes_in(folder, assembly, f"{prefix}CRYPTO_")
    return Api(sizes, _symbols_in(folder, assembly), _title_in(assembly))


def ask_package(folder: Path, unit: SourceGroup, target: Target) -> Api:
    """As `ask_compiler`, for headers that keep less closely to NIST's.

    kem.h may rename the functions, and hold the sizes. api.h may give them under a prefix, or under
    one for each parameter set, of which the one that the functions have counts.
    """
    code, has_kem_h = code_of(folder / "api.h"), (folder / "kem.h").is_file()
    named = dict.fromkeys(re.findall(r"#\s*define\s+(\w+_)PUBLICKEYBYTES\b", code))
    prefixes = [prefix for prefix in named if all(prefix + name in code for name in _SUFFIXES)]
    api = None
    if prefixes and "CRYPTO_" not in prefixes:
        api = _with_prefix(folder, unit, target, prefixes)
    elif has_kem_h:
        with contextlib.suppress(InputError):
            api = ask_compiler(folder, unit, target, ["api.h", "kem.h"])
    api = api or ask_compiler(folder, unit, target, ["api.h"])
    declared = code + code_of(folder / "kem.h")
    void = (
        operation
        for operation, symbol in api.symbols.items()
        if re.search(rf"\bvoid\s+({symbol}|crypto_kem_{operation})\s*\(", declared)
    )
    return replace(api, void=tuple(void))


def ask_source(source: Path, unit: SourceGroup, target: Target) -> Api:
    """As `ask_compiler`, for the file that holds the KEM."""
    # Its functions are then dropped unread, so they cost no time and need no CPU feature.
    unit = replace(unit, flags=(*unit.flags, "-O1", "-fwhole-program"))
    try:
        return ask_compiler(source.parent, unit, target, [source.name])
    except InputError as error:
        cause = str(error).removeprefix(shown(source.parent / "api.h"))
        raise InputError(f"{shown(source)}{cause}") from None


def _with_prefix(folder: Path, unit: SourceGroup, target: Target, prefixes: list[str]) -> Api:
    lines = "".join(
        f"#if {' && '.join(f'defined({prefix}{name})' for name in _SUFFIXES)}\n"
        f"{_sizes_line(prefix)}#endif\n"
        for prefix in (*prefixes, "CRYPTO_")
    )
    assembly = _assembly(folder, unit, target, ["api.h"], lines)
    present = [p for p in (*prefixes, "CRYPTO_") if f"kembench_sizes {p} " in assembly]
    symbols, title = _symbols_in(folder, assembly), _title_in(assembly)
    if (folder / "kem.h").is_file():  # apart, since the two headers may contradict each other
        text = _assembly(folder, unit, target, ["kem.h"], "", stage="-E")
        joined = _joined_strings(text)
        renamed = _symbols_in(folder, joined)
        symbols = symbols if renamed["keypair"] == "crypto_kem_keypair" else renamed
        title = title or _title_in(joined)

    def stem(prefix: str) -> str:
        return prefix.lower().removesuffix("crypto_")

    fitting = [prefix for prefix in present if symbols["keypair"].lower().startswith(stem(prefix))]
    if not fitting and len(present) != 1:
        macros = ", ".join(f"{prefix}BYTES" for prefix in prefixes)
        raise _no_sizes(folder, f"it has {macros}, and nothing chooses one")
    prefix = max(fitting or present, key=len)
    code = code_of(folder / "api.h")
    if symbols["keypair"] == "crypto_kem_keypair" and not re.search(r"\bcrypto_kem_keypair", code):
        for operation in symbols:
            if declared := re.search(rf"(?i)\b({stem(prefix)}(\w+_)?{operation})\s*\(", code):
                symbols[operation] = declared[1]
    return Api(_sizes_in(folder, assembly, prefix), symbols, title)


def _sizes_line(prefix: str) -> str:
    operands = ", ".join(f'"i"((int)({prefix}{name}))' for name in _SUFFIXES)
    return f'__asm__("kembench_sizes {prefix} %c0 %c1 %c2 %c3" : : {operands});\n'


def _assembly(
    folder: Path,
    unit: SourceGroup,
    target: Target,
    headers: Sequence[str],
    sizes: str,
    prefix: str = "",
    stage: str = "-S",
) -> str:
    names = ' " " '.join(f"KEMBENCH_TEXT({prefix}{name})" for name in STANDARD_SYMBOLS["kem"])
    program = "".join(f'#include "{name}"\n' for name in ("stddef.h", "stdint.h", *headers))
    program += f"""
        #define KEMBENCH_QUOTE(...) #__VA_ARGS__
        #define KEMBENCH_TEXT(x) KEMBENCH_QUOTE(x)
        __attribute__((used)) void kembench_probe(void) {{
            {sizes}
            __asm__("kembench_symbols " {names});
            __asm__("kembench_title " KEMBENCH_TEXT({prefix}CRYPTO_ALGNAME));
        }}
    """
    language = "c++" if any(file.suffix in (".cc", ".cpp") for file in unit.sources) else "c"
    with tempfile.TemporaryDirectory() as generated:
        for name, text in unit.headers.items():
            Path(generated, name).write_text(text, "utf-8")
        # The folder comes first, since a Makefile's search path may hold another api.h.
        search = [f"-I{each}" for each in (generated, folder, *unit.include)]
        command = [
            target.compiler,
            "-w",
            "-P",
            stage,
            "-o-",
            *unit.flags,
            *search,
            "-x",
            language,
            "-",
        ]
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
    if done.returncode != 0:
        said = re.search(r"(?m)^(?:(/.*?):(\d+):)?.*?error: (.*)", done.stderr)
        place = f" ({shown(Path(said[1]))}:{said[2]})" if said and said[1] else ""
        raise _no_sizes(folder, f"{said[3]}{place}" if said else "the compiler failed")
    return done.stdout


def _joined_strings(preprocessed: str) -> str:
    """The probe's lines as the compiler would write them."""
    statements = re.findall(r'(?s)__asm__\(("kembench_.*?)\);', preprocessed)
    lines = ("".join(re.findall(r'"((?:\\.|[^"\\])*)"', each)) for each in statements)
    return "\n".join(lines).replace('\\"', '"')


def _symbols_in(folder: Path, assembly: str) -> dict[str, str]:
    if not (names := re.search(r"(?m)kembench_symbols (\w+) (\w+) (\w+)\s*$", assembly)):
        raise _no_sizes(folder, "its functions have no plain names")
    return dict(zip(("keypair", "enc", "dec"), names.groups(), strict=True))


def _sizes_in(folder: Path, assembly: str, prefix: str) -> dict[str, int]:
    sizes = re.search(rf"kembench_sizes {prefix} (-?\d+) (-?\d+) (-?\d+) (-?\d+)", assembly)
    if not sizes:
        raise _no_sizes(folder, "they are no constants")
    return dict(zip(KEM_BUFFERS, map(int, sizes.groups()), strict=True))


def _title_in(assembly: str) -> str | None:
    """It may be made of several strings."""
    pieces = re.search(r'(?m)kembench_title ((?:"[ !#-~]*" *)+)\s*$', assembly)
    title = "".join(re.findall('"(.*?)"', pieces[1])) if pieces else ""
    return title or None


def _no_sizes(folder: Path, cause: str) -> InputError:
    return InputError(f"{shown(folder / 'api.h')}: does not give a KEM's four sizes: {cause}")
