"""A plug-in as one flat SUPERCOP folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kembench.build.recipes import definitions
from kembench.catalog import Plugin, headers
from kembench.catalog.importers.supercop import GOALS
from kembench.catalog.manifest import SIZE_MACROS, STANDARD_SYMBOLS
from kembench.errors import InputError
from kembench.host.features import ARCHITECTURES, FEATURES
from kembench.host.paths import data_root

_PRELUDE = "kembench_parameters.h"
_DEC = "kembench_dec.c"
_INNER_DEC = "CRYPTO_NAMESPACE(inner_dec)"
_RESERVED = ("api.h", "crypto_kem.h", "randombytes.h", "crypto_declassify.h", _PRELUDE, _DEC)
_LOADER = """\
/* kembench's loader interface, on SUPERCOP's. */
#ifndef KEMBENCH_LOADER_H
#define KEMBENCH_LOADER_H

#include <stddef.h>
#include <stdint.h>

#include "crypto_declassify.h"
#include "randombytes.h"

static inline int kembench_randombytes(uint8_t *out, size_t length) {
    randombytes(out, length);
    return 0;
}
#define randombytes kembench_randombytes

#endif
"""


def require_exportable(plugin: Plugin) -> None:
    causes = {
        "is no KEM": plugin.scheme.encrypts,
        "is a hybrid": plugin.parts,
        "is a prebuilt library": plugin.library,
        "is described by `calls`": plugin.adapter,
        "is imported from a folder already": plugin.imported,
        "has a generator of its own": plugin.entry.randombytes,
    }
    for cause, applies in causes.items():
        if applies:
            raise InputError(f"{plugin.id} {cause}, and cannot be exported")


def global_names(objects: Iterable[Path]) -> list[str]:
    names = set()
    for path in objects:
        with path.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".symtab")
            for symbol in table.iter_symbols() if isinstance(table, SymbolTableSection) else ():
                if symbol["st_info"]["bind"] != "STB_LOCAL" and symbol["st_shndx"] != "SHN_UNDEF":
                    names.add(symbol.name)
    return sorted(names)


def _prelude(plugin: Plugin, names: Iterable[str]) -> str:
    lines = ["/* What kembench's build passes as flags, and SUPERCOP's namespace. */"]
    lines += ["#ifndef __ASSEMBLER__", '#include "crypto_kem.h"', "#endif", '#include "api.h"']
    flags = (flag for flag in (*definitions(plugin), *plugin.entry.cflags) if flag.startswith("-D"))
    macros = {name: value or "1" for name, _, value in (f[2:].partition("=") for f in flags)}
    for symbol, usual in zip(plugin.symbols, STANDARD_SYMBOLS["kem"], strict=True):
        macros[symbol] = f"CRYPTO_NAMESPACE({usual.removeprefix('crypto_kem_')})"
    # Plain assembly and C++ have names that a macro cannot reach.
    if all(source.suffix == ".c" for source in plugin.sources):
        macros = {name: f"CRYPTO_NAMESPACE(local_{name})" for name in names} | macros
    given = (*SIZE_MACROS.values(), *STANDARD_SYMBOLS["kem"])
    lines += [f"#define {name} {value}" for name, value in macros.items() if name not in given]
    if _wraps_dec(plugin):
        *_, dec = plugin.symbols
        lines += [f"#undef {dec}", f"#define {dec} {_INNER_DEC}"]
    return "\n".join(lines) + "\n"


def _wraps_dec(plugin: Plugin) -> bool:
    """Beside C++, SUPERCOP compiles the wrapper as C++ too, and the linkage would differ."""
    has_cxx = any(source.suffix not in (".c", ".S", ".s") for source in plugin.sources)
    return bool(plugin.scheme.entry.public_in_sk) and not has_cxx


def _dec(plugin: Plugin) -> str:
    parameters = "(unsigned char *ss, const unsigned char *ct, const unsigned char *sk)"
    lines = [
        "/* SUPERCOP takes all of sk as secret. These parts of it follow from the public key. */",
        '#include "crypto_declassify.h"',
        '#include "crypto_kem.h"',
        "",
        f"int {_INNER_DEC}{parameters};",
        "",
        f"int crypto_kem_dec{parameters} {{",
    ]
    for part in plugin.scheme.entry.public_in_sk:
        lines.append(f"    crypto_declassify((unsigned char *)sk + {part.offset}, {part.bytes});")
    lines += [f"    return {_INNER_DEC}(ss, ct, sk);", "}"]
    return "\n".join(lines) + "\n"


class _Flattener:
    """Gives each file that the sources reach, under any #if, a name in one folder."""

    def __init__(self, plugin: Plugin) -> None:
        self._plugin, self._schemes = plugin, data_root() / "schemes"
        self._names: dict[Path, str] = {}
        self.files: dict[str, str] = {}

    def add(self, file: Path, *, compiled: bool) -> str:
        file = Path(os.path.normpath(file))
        if not compiled and file in self._names:
            return self._names[file]
        roots = (self._plugin.manifest.parent, self._schemes, file.parent)
        inner = next(file.relative_to(root) for root in roots if file.is_relative_to(root))
        name = re.sub(r"[^\w.-]", "_", str(inner), flags=re.ASCII)
        if not compiled and file.suffix not in (".h", ".inc"):
            name += ".inc"
        while name in self.files or name in _RESERVED:
            name = f"local_{name}"
        self.files[name] = ""
        if not compiled:
            self._names[file] = name
        text = self._text(file)
        if compiled and file.suffix != ".s":
            text = f'#include "{_PRELUDE}"\n{text}'
        self.files[name] = text
        return name

    def _text(self, file: Path) -> str:
        if file == self._schemes / "common" / "loader.h":
            return _LOADER

        def rewrite(include: re.Match[str]) -> str:
            if header := headers.find(self._plugin, file, include):
                return f'{include["directive"]}"{self.add(header, compiled=False)}"'
            return include[0]

        return headers.INCLUDE.sub(rewrite, headers.text_of(self._plugin, file))


def _architectures(plugin: Plugin) -> str:
    """SUPERCOP's name for it, and the features that vector code does not get as a rule."""
    (name,) = plugin.architectures
    spellings = ARCHITECTURES[name].aliases if name in ARCHITECTURES else ()
    features = [f for f in plugin.entry.features if FEATURES[f].in_names or not FEATURES[f].usual]
    return " ".join([spellings[0] if spellings else name, *features]) + "\n"


def supercop_files(plugin: Plugin, names: Iterable[str]) -> dict[str, str]:
    """`names` are the plug-in's global symbols."""
    flattener = _Flattener(plugin)
    for source in (*plugin.sources, *plugin.common):
        flattener.add(source, compiled=True)
    sizes = plugin.scheme.lengths.items()
    files = flattener.files | {
        "api.h": "".join(f"#define {SIZE_MACROS[part]} {size}\n" for part, size in sizes),
        _PRELUDE: _prelude(plugin, names),
    }
    if plugin.architectures:
        files["architectures"] = _architectures(plugin)
    if _wraps_dec(plugin):
        files[_DEC] = _dec(plugin)
    if plugin.constant_time:
        files |= dict.fromkeys(GOALS, "")
    return files
