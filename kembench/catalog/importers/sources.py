"""Looking through other people's source files, without compiling them."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kembench import machine
from kembench.paths import data_root

COMPILED = (".c", ".cc", ".cpp", ".s", ".S")
OUR_HEADERS = data_root() / "harness" / "imports" / "include"

_READ = (*COMPILED, ".h", ".hpp", ".inc", ".i", ".macros")
_DEPTH = 8
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]+)')
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_VECTOR_SETS = ("avx2", "bmi1", "bmi2", "popcnt", "aes", "pclmul")
_SIGNS = {
    "vector": (b"intrin.h", b"%ymm"),
    "fma": (b"_fmadd_", b"_fnmadd_", b"_fmsub_"),
    "sha": (b"_mm_sha",),
    "vaes": (b"_mm256_aes",),
    "vpclmulqdq": (b"_mm256_clmul", b"_mm512_clmul"),
}
_LIBRARIES = {"openssl/": "crypto", "gmp": "gmp", "NTL/": "ntl"}
# What the headers of harness/imports/include/ need from schemes/common/.
_COMMON = {
    "crypto_hash_sha3256.h": "keccak_f1600.c",
    "crypto_hash_sha512.h": "sha2.c",
    "crypto_xof_shake256.h": "keccak_f1600.c",
    "libkeccak.a.headers/KeccakHash.h": "keccak_f1600.c",
    "libkeccak.a.headers/KeccakP-1600-SnP.h": "keccak_f1600.c",
    "libkeccak.a.headers/KeccakSponge.h": "keccak_f1600.c",
    "libkeccak.a.headers/SP800-185.h": "keccak_f1600.c",
    "libkeccak.a.headers/SimpleFIPS202.h": "keccak_f1600.c",
}


def _bytes_of(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:  # the compiler will say what is wrong
        return b""


def text_of(file: Path) -> str:
    return _bytes_of(file).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def code_of(file: Path) -> str:
    return _COMMENT.sub(" ", text_of(file))


def walk(folder: Path, above: tuple[int, ...] = ()) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files. Links are followed, but not in a circle."""
    try:
        status = folder.stat()
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        entries = [entry for entry in entries if not entry.name.startswith(".")]
    except OSError:
        return
    # The sticky bit is how a folder is switched off in SUPERCOP.
    if status.st_ino in above or len(above) > _DEPTH or (above and status.st_mode & stat.S_ISVTX):
        return
    yield folder, [entry.name for entry in entries if os.path.isfile(entry)]
    for entry in entries:
        if os.path.isdir(entry):
            yield from walk(folder / entry.name, (*above, status.st_ino))


def api_folders(top: Path) -> list[Path]:
    return [folder for folder, files in walk(top) if "api.h" in files]


def top_level_sources(folder: Path) -> tuple[Path, ...]:
    """Links stay as they are, since a linked file includes the headers beside the link."""
    files = (file for file in folder.iterdir() if not file.name.startswith("."))
    return tuple(sorted(file for file in files if file.suffix in COMPILED))


@dataclass(frozen=True)
class Survey:
    """What a folder's code mentions, under any #if."""

    files: tuple[Path, ...]
    included: frozenset[str]
    signs: frozenset[str]

    @classmethod
    def of(cls, folder: Path) -> "Survey":
        found = (at / name for at, names in walk(folder) for name in names)
        return cls.of_files(file for file in found if file.suffix in _READ)

    @classmethod
    def of_files(cls, some: Iterable[Path]) -> "Survey":
        files, included, signs = tuple(some), set[bytes](), set[str]()
        for content in map(_bytes_of, files):
            included.update(_INCLUDE.findall(content))
            signs.update(s for s, marks in _SIGNS.items() if any(m in content for m in marks))
        return cls(files, frozenset(map(os.fsdecode, included)), frozenset(signs))

    @property
    def foreign(self) -> list[str]:
        """The included headers that the folder does not have."""
        own = {file.name for file in self.files}
        return sorted(name for name in self.included if name not in own)

    @property
    def libraries(self) -> list[str]:
        return [
            library
            for start, library in _LIBRARIES.items()
            if any(h.startswith(start) and machine.has_header(h) for h in self.foreign)
        ]

    def features(self, name: str, stated: Iterable[str] = ()) -> list[str]:
        """In place of -march=native: what the name demands, and what vector code may want."""
        demanded = [*stated, *["avx2"] * ("avx" in name.lower())]
        demanded += ["avx512f", "avx512bw", "avx512vl"] * ("avx512" in name.lower())
        wanted = [*_VECTOR_SETS, *self.signs] if demanded or "vector" in self.signs else []
        present = machine.features()
        return [f for f in machine.FEATURES if f in demanded or (f in wanted and f in present)]


def common_for(headers: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({_COMMON[name] for name in headers if name in _COMMON}))
