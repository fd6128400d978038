"""Wrapping a shared library."""

import contextlib
import itertools
import re
import shlex
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from kembench.catalog import Catalog
from kembench.catalog.importers.libraries import interface_of
from kembench.catalog.importers.sources import text_of, walk
from kembench.catalog.manifest import KEM_BUFFERS
from kembench.errors import InputError
from kembench.host.children import Children
from kembench.host.paths import data_root, shown
from kembench.host.targets import NATIVE
from kembench.workflows.wrap import declarations
from kembench.workflows.wrap.declarations import Declarations, Function
from kembench.workflows.wrap.draft import Wrapped, named_scheme, path_from
from kembench.workflows.wrap.interface import Interface, interfaces_among

_HEADERS_READ = 2000
_HEADERS_TRIED = 12
_SECONDS = 60


def wrap(library: Path, folder: Path, children: Children, catalog: Catalog) -> list[Wrapped]:
    """`folder` is where the manifest will be."""
    if interface_of(library):
        command = shlex.join(["kembench", "list", "--from", shown(library)])
        raise InputError(f"{shown(library)} needs no manifest; to see its KEMs: {command}")
    exported, mentioned = _symbols(library)
    functions = {name: Function(name) for name in exported}
    macros: dict[str, int] = {}
    for each in _headers_of(library, exported, children):
        functions |= {name: f for name, f in each.functions.items() if name in exported}
        macros |= each.sizes
    if not (interfaces := interfaces_among(functions)):
        near = [name for name in exported if re.search("(?i)kem|decaps", name)][:6]
        some = f" It has {', '.join(near)}." if near else ""
        raise InputError(
            f"{shown(library)}: it exports no functions named like keypair, enc and dec.{some}"
            "\nName them under `calls` in a manifest; see docs/libraries.md."
        )
    for interface in interfaces:
        interface.take_sizes(macros)
        if any(function.parameters is None for function in interface.functions.values()):
            interface.guess("calls", "with no header, the arguments are taken for SUPERCOP's")
            if not interface.sizes and not named_scheme(interface, catalog):
                _measure(library, interface, children)
        if not ("randombytes" in mentioned or interface.use_seeded() or interface.takes_coins):
            interface.guess("calls", "the library has its own generator, so `kat` cannot replay it")
    keys = {"library": path_from(folder, library), "symmetric": "its own code"}
    return [Wrapped(interface, keys) for interface in interfaces]


def _symbols(library: Path) -> tuple[list[str], set[str]]:
    """The functions that it exports, and all the names that it exports or needs."""
    try:
        with library.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".dynsym")
            symbols = list(table.iter_symbols()) if isinstance(table, SymbolTableSection) else []
    except OSError as error:
        raise InputError(f"{shown(library)}: {error.strerror}") from None
    except ELFError:
        symbols = []
    if not symbols:
        cause = "--wrap takes a folder of sources or a shared library, and this is neither"
        raise InputError(f"{shown(library)}: {cause}")
    defined = (symbol for symbol in symbols if symbol["st_shndx"] != "SHN_UNDEF")
    exported = sorted(s.name for s in defined if s["st_info"]["type"] != "STT_OBJECT")
    return exported, {symbol.name for symbol in symbols}


def _headers_of(library: Path, exported: list[str], children: Children) -> list[Declarations]:
    """Those beside it, or in an include/ nearby, that declare one of its decapsulations."""
    nearby = [up / "include" for up in library.parents[:3] if (up / "include").is_dir()]
    below = (at / name for top in nearby for at, names in walk(top) for name in names)
    headers = (
        f for f in itertools.chain(sorted(library.parent.glob("*.h")), below) if f.suffix == ".h"
    )
    ranked: list[Path] = []
    for header in itertools.islice(headers, _HEADERS_READ):
        text = text_of(header)
        if not set(exported).isdisjoint(re.findall(r"(?i)\w*(?:dec|unwrap)\w*", text)):
            ranked.insert(0, header)
        elif re.search("(?i)key_?(pair|gen)", text):  # a macro may make the names
            ranked.append(header)
    found = []
    for header in ranked[:_HEADERS_TRIED]:
        with contextlib.suppress(InputError):  # it need not be one that can be read alone
            flags = [f"-I{at}" for at in (header.parent, *nearby)]
            each = declarations.read(children, header, flags)
            if not each.functions.keys().isdisjoint(exported):
                found.append(each)
    return found


def _measure(library: Path, interface: Interface, children: Children) -> None:
    """Runs the library, and sees how far it writes into each buffer."""
    program = children.scratch / "sizes"
    source = data_root() / "harness" / "imports" / "sizes.c"
    children.output_of([NATIVE.compiler, "-O1", "-rdynamic", source, "-o", program, "-ldl"])
    names = [interface.functions[operation].name for operation in ("keypair", "enc")]
    finished = children.run([program, library, *names], _SECONDS)
    if sizes := re.search(r"kembench_sizes (\d+) (\d+) (\d+) (\d+)", finished.output):
        measured = zip(KEM_BUFFERS, map(int, sizes.groups()), strict=True)
        interface.sizes |= {part: size for part, size in measured if size}
        interface.guess("sizes", "they are the bytes that the library wrote in a trial")
