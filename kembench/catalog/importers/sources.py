"""Looking through other people's source files, without compiling them."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.host import machine
from kembench.host.features import ARCHITECTURES, FEATURES
from kembench.host.paths import data_root
from kembench.host.targets import NATIVE, Target

COMPILED = (".c", ".cc", ".cpp", ".s", ".S")
OUR_HEADERS = data_root() / "harness" / "imports" / "include"
BESIDE_THE_CODE = re.compile(r"tests?|examples?|bench\w*|fuzz\w*|proofs?|docs?|build|kat", re.I)

_READ = (*COMPILED, ".h", ".hpp", ".inc", ".i", ".macros")
_DEPTH = 8
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]+)')
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_SIGNS = [
    *(sign for architecture in ARCHITECTURES.values() for sign in architecture.vector_signs),
    *(sign for feature in FEATURES.values() for sign in feature.signs),
]
# Code that is named for SSE gets no AVX: its row would say the wrong thing, if it compiled at all.
_SSE_NAME = re.compile(r"(?<![a-z])s?sse")
_BEFORE_AVX = {"ssse3", "sse4.1", "sse4.2", "popcnt", "aes", "pclmul"}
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
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:  # it is optional, or the compiler will say what is wrong
        return ""


def code_of(file: Path) -> str:
    return _COMMENT.sub(" ", text_of(file))


def walk(
    folder: Path,
    on_error: Callable[[Path, OSError], None] | None = None,
    above: tuple[int, ...] = (),
) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with its files. Links are followed, but not in a circle."""
    try:
        status = folder.stat()
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        entries = [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        if on_error:
            on_error(folder, error)
        return
    # The sticky bit is how a folder is switched off in SUPERCOP.
    if status.st_ino in above or len(above) > _DEPTH or (above and status.st_mode & stat.S_ISVTX):
        return
    yield folder, [entry.name for entry in entries if os.path.isfile(entry)]
    for entry in entries:
        if os.path.isdir(entry):
            yield from walk(folder / entry.name, on_error, (*above, status.st_ino))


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
            signs.update(sign for sign in _SIGNS if sign.encode() in content)
        return cls(files, frozenset(map(os.fsdecode, included)), frozenset(signs))

    def with_files(self, further: Iterable[Path]) -> "Survey":
        more = Survey.of_files(further)
        files = (*self.files, *more.files)
        return Survey(files, self.included | more.included, self.signs | more.signs)

    @property
    def foreign(self) -> list[str]:
        """The included headers that the folder does not have."""
        present = {file.name for file in self.files}
        return sorted(name for name in self.included if name not in present)

    @property
    def libraries(self) -> list[str]:
        return [
            library
            for start, library in _LIBRARIES.items()
            if any(h.startswith(start) and machine.has_header(h) for h in self.foreign)
        ]

    def features(self, name: str, target: Target, stated: Iterable[str] = ()) -> list[str]:
        """In place of -march=native: what the name demands, and what vector code may want."""
        demanded = set(stated)
        for feature, known in FEATURES.items():
            if known.in_names and known.in_names in name.lower():
                demanded.add(feature)
        wanted = set[str]()
        if architecture := ARCHITECTURES.get(target.architecture):
            is_vector = self.signs.intersection(architecture.vector_signs)
            if is_vector or demanded.intersection(target.features):
                wanted = {f for f in target.features if self._wants(f)}
            if is_vector and not demanded and _SSE_NAME.search(name.lower()):
                wanted = _BEFORE_AVX.intersection(target.features)
        return [feature for feature in FEATURES if feature in demanded | wanted]

    def _wants(self, feature: str) -> bool:
        return FEATURES[feature].usual or not self.signs.isdisjoint(FEATURES[feature].signs)


def target_for(architectures: Sequence[str], target: Target) -> Target:
    """Whose compiler and features to read a folder with: the target's, if it says it is for it."""
    return target if target.architecture in architectures else NATIVE


def common_for(headers: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({_COMMON[name] for name in headers if name in _COMMON}))
