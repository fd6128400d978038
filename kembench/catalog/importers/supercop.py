"""SUPERCOP's layout: crypto_kem/PRIMITIVE/IMPLEMENTATION/, with subroutines from the same tree."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

from kembench import machine
from kembench.catalog.importers import supercop_headers as generated
from kembench.catalog.importers.api import ask_compiler, plain_sizes
from kembench.catalog.importers.found import (
    IMPLEMENTATION_WORD,
    Found,
    implementation_name,
    is_this_architecture,
    plain,
)
from kembench.catalog.importers.sources import (
    OUR_HEADERS,
    Survey,
    api_folders,
    common_for,
    text_of,
    top_level_sources,
)
from kembench.catalog.port import Port, Unit
from kembench.errors import InputError
from kembench.files import MIB, read_text
from kembench.paths import shown

CHECKSUMS = {"small": "checksumsmall", "big": "checksumbig"}
GOALS = ("goal-constbranch", "goal-constindex")

_SUBROUTINE = re.compile(r"crypto_([a-z]+)_([a-z0-9]+)(?:_publicinputs)?\.h")
_INTEGERS = re.compile(r"crypto_(u?int\d+)\.h")
_OUTSIDE_LIBRARY = re.compile(r"(cryptopp|libkeccak\.a\.headers|openssl|NTL)/|gmp|s2n")
_FEATURE_WORDS = {"sse41": "sse4.1", "sse42": "sse4.2", "aesni": "aes", "pclmulqdq": "pclmul"}
# SUPERCOP times all implementations of a subroutine. This order of names stands in for that.
_PREFERRED = (
    *("avx2", "avx", "avx2useint32", "blocksplusavx", "dolbeau-aesenc-int"),
    *("portable4", "useint32", "portable", "little", "bits64", "faster", "unrollround"),
    *("oncore64bits", "wflip", "ref"),
)


def has_checksums(folder: Path) -> bool:
    return any((folder / name).exists() for name in CHECKSUMS.values())


def _primitive_of(folder: Path) -> Path | None:
    return next(
        (up for up in folder.parents if up.parent.name == "crypto_kem" or has_checksums(up)), None
    )


def recognises(folder: Path) -> bool:
    if _primitive_of(folder) or has_checksums(folder):
        return True
    survey = Survey.of(folder)
    return "crypto_kem.h" in survey.foreign or any(
        "CRYPTO_NAMESPACE" in text and not re.search(r"define\s+CRYPTO_NAMESPACE", text)
        for text in ["\n".join(map(text_of, survey.files))]
    )


@dataclass(frozen=True)
class Implementation:
    operation: str
    primitive: str
    name: str
    folder: Path

    @functools.cached_property
    def survey(self) -> Survey:
        return Survey.of(self.folder)

    @property
    def constant_time(self) -> bool:
        return all(
            (self.folder / goal).is_symlink() or (self.folder / goal).exists() for goal in GOALS
        )

    @property
    def path(self) -> str:
        return f"crypto_{self.operation}/{self.primitive}/{self.name}"

    @property
    def prefix(self) -> str:
        kind = "constbranchindex" if self.constant_time else "timingleaks"
        return re.sub(r"\W", "_", f"{self.path}/{kind}")

    @functools.cached_property
    def _platforms(self) -> list[list[str]]:
        """Each line is an architecture, which instruction sets may follow."""
        lines = text_of(self.folder / "architectures").lower().splitlines()
        return [words for line in lines if (words := line.split())]

    @functools.cached_property
    def features(self) -> list[str]:
        here = next((words for words in self._platforms if is_this_architecture(words[0])), [])
        stated = (_FEATURE_WORDS.get(word, word) for word in here[1:])
        return self.survey.features(self.name, [f for f in stated if f in machine.FEATURES])

    @property
    def obstacle(self) -> str | None:
        names = dict.fromkeys(words[0] for words in self._platforms)
        if names and not any(map(is_this_architecture, names)):
            return f"it is for {', '.join(names)}"
        if (self.folder / "Cargo.toml").exists():
            return "it is written in Rust"
        return None if top_level_sources(self.folder) else "it has no source file"

    def headers_for_callers(self) -> dict[str, str]:
        api = text_of(self.folder / "api.h")
        return generated.for_callers(self.operation, self.primitive, self.prefix, api, self.path)

    def unit(self, tree: Path | None, headers: dict[str, str]) -> Unit:
        own = generated.for_itself(self.operation, self.primitive, text_of(self.folder / "api.h"))
        integers = _cryptoint(tree)
        shared = [*filter(None, [integers]), OUR_HEADERS, *([tree / "include"] if tree else [])]
        sources = top_level_sources(self.folder)
        return Unit(
            sources=sources,
            c_as_cxx=any(file.suffix in (".cc", ".cpp") for file in sources),
            flags=("-fwrapv", *generated.namespace_flags(self.prefix)),
            include=(self.folder, *shared),
            headers=({} if integers else generated.integer_headers())
            | headers
            | self.headers_for_callers()
            | own,
        )


def _cryptoint(tree: Path | None) -> Path | None:
    return tree / "cryptoint" if tree and (tree / "cryptoint/crypto_int16.h").is_file() else None


class _Linker:
    """Chooses an implementation of each subroutine that a KEM includes, and of theirs in turn."""

    def __init__(self, kem: Implementation, tree: Path | None) -> None:
        self._kem, self._tree = kem, tree
        self._chosen: dict[tuple[str, ...], Implementation | None] = {}

    def _rank(self, candidate: Implementation) -> tuple[bool, bool, int, str]:
        outside = any(map(_OUTSIDE_LIBRARY.match, candidate.survey.foreign))
        place = (*_PREFERRED, candidate.name).index(candidate.name)
        return not candidate.constant_time, outside, place, candidate.name

    def _fits(self, candidate: Implementation) -> bool:
        """Portable code gets portable subroutines, so that its row is what it says."""
        headers = filter(_OUTSIDE_LIBRARY.match, candidate.survey.foreign)
        return (
            not candidate.obstacle
            and set(candidate.features) <= set(self._kem.features)
            and all(machine.has_header(h) or (OUR_HEADERS / h).is_file() for h in headers)
        )

    def _subroutine(self, header: str) -> Implementation | None:
        match = _SUBROUTINE.fullmatch(header)
        if not match or not self._tree or match[1] not in generated.FUNCTIONS:
            return None
        if (key := (match[1], match[2])) not in self._chosen:
            home = self._tree / f"crypto_{key[0]}" / key[1]
            candidates = (
                Implementation(*key, implementation_name(folder.relative_to(home).parts), folder)
                for folder in api_folders(home)
            )
            self._chosen[key] = min(filter(self._fits, candidates), key=self._rank, default=None)
        return self._chosen[key]

    def port(self) -> Port:
        kem = self._kem
        self._chosen[kem.operation, kem.primitive] = kem
        members, units, unmet = [kem], [], set[str]()
        for member in members:  # it grows
            headers: dict[str, str] = {}
            for header in member.survey.foreign:
                if subroutine := self._subroutine(header):
                    headers |= subroutine.headers_for_callers()
                    members += [subroutine] * (subroutine not in members)
                else:
                    unmet.add(header)
            units.append(member.unit(self._tree, headers))
        if integers := _cryptoint(self._tree):
            blockers = sorted(integers.glob("*int[0-9]*_optblocker.c"))
            used = any(map(_INTEGERS.fullmatch, unmet))
            units.append(Unit(tuple(blockers * used), include=(integers,)))

        common = common_for(unmet)
        symmetric = ("hash", "hashblocks", "xof", "stream", "rng", "aead")
        borrowed = [m.path for m in members if m.operation in symmetric]
        borrowed += [f"kembench's {Path(file).stem}" for file in common]
        libraries = dict.fromkeys(name for m in members for name in m.survey.libraries)
        words = ", ".join(["its own code", *borrowed])
        return Port(tuple(units), words, common, tuple(libraries))


def _answers(primitive: Path) -> list[dict[str, object]]:
    digests = {}
    for name, file in ((name, primitive / file) for name, file in CHECKSUMS.items()):
        if file.exists():
            digests[name] = read_text(file, MIB).strip().lower()
            if not re.fullmatch("[0-9a-f]{64}", digests[name]):
                raise InputError(f"{shown(file)}: should be one line of 64 hexadecimal digits")
    source = f"the checksum files of {plain(primitive.name)}"
    answers = {"method": "supercop", "origin": "folder", "source": source, "digests": digests}
    return [dict(answers)] if digests else []


def _sizes(kem: Implementation, tree: Path | None) -> dict[str, int]:
    return plain_sizes(kem.folder) or ask_compiler(kem.folder, kem.unit(tree, {}), ["api.h"]).sizes


def read(folder: Path, top: Path) -> Found:
    within_one = folder.parent == top or IMPLEMENTATION_WORD.fullmatch(folder.name)
    lone = folder.parent if within_one and not has_checksums(folder) else folder
    home = _primitive_of(folder) or lone
    tree = home.parent.parent if home.parent.name == "crypto_kem" else None
    name = implementation_name(folder.relative_to(home).parts)
    kem = Implementation("kem", plain(home.name), name, folder)

    goals = [kind for kind in ("cca2", "cpa") if (home / f"goal-ind{kind}").exists()]
    return Found(
        layout="supercop",
        folder=folder,
        home=home,
        scheme=kem.primitive,
        implementation=name,
        scheme_keys={"sizes": _sizes(kem, tree), "security": goals[0][:3] if goals else None},
        implementation_keys={
            "features": kem.features,
            "constant_time": kem.constant_time,
            "symbols": {op: f"{kem.prefix}_{op}" for op in ("keypair", "enc", "dec")},
        },
        port=lambda: _Linker(kem, tree).port(),
        answers=_answers(home),
        obstacle=kem.obstacle,
    )
