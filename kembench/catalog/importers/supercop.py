"""SUPERCOP's layout: crypto_OPERATION/PRIMITIVE/IMPLEMENTATION/, with subroutines from its tree."""

import functools
import re
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.catalog.build_plan import BuildPlan, SourceGroup
from kembench.catalog.found import FolderContents
from kembench.catalog.importers import supercop_headers as generated
from kembench.catalog.importers.api import ask_compiler, plain_sizes
from kembench.catalog.importers.names import (
    IMPLEMENTATION_WORD,
    architectures_in,
    implementation_name,
    plain,
)
from kembench.catalog.importers.sources import (
    OUR_HEADERS,
    Survey,
    api_folders,
    common_for,
    target_for,
    text_of,
    top_level_sources,
)
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.features import architecture_named, feature_named
from kembench.host.files import MIB, read_text
from kembench.host.paths import shown
from kembench.host.targets import Target

CHECKSUMS = {"small": "checksumsmall", "big": "checksumbig"}
OPERATIONS = {"crypto_kem": "kem", "crypto_encrypt": "encrypt"}  # those that are imported
MESSAGE_BYTES = 59  # that encryption is measured on, as in SUPERCOP's tables
GOALS = ("goal-constbranch", "goal-constindex")

_SUBROUTINE = re.compile(r"crypto_([a-z]+)_([a-z0-9]+)(?:_publicinputs)?\.h")
_INTEGERS = re.compile(r"crypto_(u?int\d+)\.h")
_OUTSIDE_LIBRARY = re.compile(r"(cryptopp|libkeccak\.a\.headers|openssl|NTL)/|gmp|s2n")
# Code may name this header of XKCP only to have the library linked, and declare what it calls.
_FOUR_WAY_HEADER = "libkeccak.a.headers/KeccakP-1600-times4-SnP.h"
_FOUR_WAY_KECCAK = SourceGroup(
    (OUR_HEADERS.parent / "permutations.c",),
    ("-Dour_keccak_x4=KeccakP1600times4_PermuteAll_24rounds", "-Dour_keccak=our_single_keccak"),
)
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
        (up for up in folder.parents if up.parent.name in OPERATIONS or has_checksums(up)), None
    )


def recognises(folder: Path) -> bool:
    if _primitive_of(folder) or has_checksums(folder):
        return True
    survey = Survey.of(folder)
    return any(f"{name}.h" in survey.foreign for name in OPERATIONS) or any(
        "CRYPTO_NAMESPACE" in text and not re.search(r"define\s+CRYPTO_NAMESPACE", text)
        for text in ["\n".join(map(text_of, survey.files))]
    )


@dataclass(frozen=True)
class Implementation:
    operation: str
    primitive: str
    name: str
    folder: Path
    target: Target

    @functools.cached_property
    def survey(self) -> Survey:
        return Survey.of(self.folder)

    @property
    def claims_constant_time(self) -> bool:
        return all(
            (self.folder / goal).is_symlink() or (self.folder / goal).exists() for goal in GOALS
        )

    @property
    def path(self) -> str:
        return f"crypto_{self.operation}/{self.primitive}/{self.name}"

    @property
    def prefix(self) -> str:
        kind = "constbranchindex" if self.claims_constant_time else "timingleaks"
        return re.sub(r"\W", "_", f"{self.path}/{kind}")

    @functools.cached_property
    def _platforms(self) -> dict[str, list[str]]:
        """Each line is an architecture, which instruction sets may follow."""
        lines = map(str.split, text_of(self.folder / "architectures").lower().splitlines())
        platforms: dict[str, list[str]] = {}
        for architecture, *words in filter(None, lines):
            platforms.setdefault(architecture_named(architecture), words)
        return platforms

    @property
    def architectures(self) -> tuple[str, ...]:
        return tuple(self._platforms) or architectures_in(self.name)

    @functools.cached_property
    def features(self) -> list[str]:
        target = target_for(self.architectures, self.target)
        words = self._platforms.get(target.architecture, ())
        stated = (feature_named(word, target.architecture) for word in words)
        return self.survey.features(self.name, target, filter(None, stated))

    @property
    def obstacle(self) -> str | None:
        if (self.folder / "Cargo.toml").exists():
            return "it is written in Rust"
        return None if top_level_sources(self.folder) else "it has no source file"

    def headers_for_callers(self) -> dict[str, str]:
        api = text_of(self.folder / "api.h")
        return generated.for_callers(self.operation, self.primitive, self.prefix, api, self.path)

    def unit(self, tree: Path | None, headers: dict[str, str]) -> SourceGroup:
        api = text_of(self.folder / "api.h")
        integers = _cryptoint(tree)
        shared = [*filter(None, [integers]), OUR_HEADERS, *([tree / "include"] if tree else [])]
        sources = top_level_sources(self.folder)
        return SourceGroup(
            sources=sources,
            c_as_cxx=any(file.suffix in (".cc", ".cpp") for file in sources),
            flags=("-fwrapv", *generated.namespace_flags(self.prefix)),
            include=(self.folder, *shared),
            headers=({} if integers else generated.integer_headers())
            | headers
            | self.headers_for_callers()
            | generated.for_itself(self.operation, self.primitive, api),
        )


def _cryptoint(tree: Path | None) -> Path | None:
    return tree / "cryptoint" if tree and (tree / "cryptoint/crypto_int16.h").is_file() else None


class _Linker:
    """Chooses an implementation of each subroutine that `top` includes, and of theirs in turn."""

    def __init__(self, top: Implementation, tree: Path | None, architecture: str) -> None:
        self._top, self._tree, self._architecture = top, tree, architecture
        self._chosen: dict[tuple[str, ...], Implementation | None] = {}

    def _rank(self, candidate: Implementation) -> tuple[bool, bool, int, str]:
        outside = any(map(_OUTSIDE_LIBRARY.match, candidate.survey.foreign))
        place = (*_PREFERRED, candidate.name).index(candidate.name)
        return not candidate.claims_constant_time, outside, place, candidate.name

    def _fits(self, candidate: Implementation) -> bool:
        """Portable code gets portable subroutines, so that its row is what it says."""
        headers = filter(_OUTSIDE_LIBRARY.match, candidate.survey.foreign)
        return (
            not candidate.obstacle
            and (not candidate.architectures or self._architecture in candidate.architectures)
            and set(candidate.features) <= set(self._top.features)
            and all(machine.has_header(h) or (OUR_HEADERS / h).is_file() for h in headers)
        )

    def _subroutine(self, header: str) -> Implementation | None:
        match = _SUBROUTINE.fullmatch(header)
        if not match or not self._tree or match[1] not in generated.FUNCTIONS:
            return None
        if (key := (match[1], match[2])) not in self._chosen:
            home = self._tree / f"crypto_{key[0]}" / key[1]
            candidates = []
            for folder in api_folders(home):
                name = implementation_name(folder.relative_to(home).parts)
                candidates.append(Implementation(*key, name, folder, self._top.target))
            self._chosen[key] = min(filter(self._fits, candidates), key=self._rank, default=None)
        return self._chosen[key]

    def plan(self) -> BuildPlan:
        top = self._top
        self._chosen[top.operation, top.primitive] = top
        members, units, unmet = [top], [], set[str]()
        for member in members:  # it grows
            headers: dict[str, str] = {}
            for header in member.survey.foreign:
                if subroutine := self._subroutine(header):
                    headers |= subroutine.headers_for_callers()
                    if subroutine not in members:
                        members.append(subroutine)
                else:
                    unmet.add(header)
            units.append(member.unit(self._tree, headers))
        integers = _cryptoint(self._tree)
        if integers and any(map(_INTEGERS.fullmatch, unmet)):
            blockers = sorted(integers.glob("*int[0-9]*_optblocker.c"))
            units.append(SourceGroup(tuple(blockers), include=(integers,)))

        common = common_for(unmet)
        if _FOUR_WAY_HEADER in unmet and "avx2" in top.features:
            units.append(_FOUR_WAY_KECCAK)
            common = tuple(dict.fromkeys([*common, "keccak_f1600.c", "avx2/keccak_f1600_x4.c"]))
        symmetric = ("hash", "hashblocks", "xof", "stream", "rng", "aead")
        borrowed = [m.path for m in members if m.operation in symmetric]
        borrowed += [f"kembench's {Path(file).stem}" for file in common]
        libraries = dict.fromkeys(name for m in members for name in m.survey.libraries)
        words = ", ".join(["its own code", *borrowed])
        return BuildPlan(tuple(units), words, common, tuple(libraries), archived=True)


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


def _sizes(code: Implementation, tree: Path | None) -> dict[str, int]:
    if code.operation == "kem" and (sizes := plain_sizes(code.folder)):
        return sizes
    target, unit = target_for(code.architectures, code.target), code.unit(tree, {})
    if code.operation == "kem":
        return ask_compiler(code.folder, unit, target, ["api.h"]).sizes
    # Here CRYPTO_BYTES bounds what a ciphertext adds to its message. A build tells the true length.
    unit = replace(unit, flags=(*unit.flags, "-DCRYPTO_CIPHERTEXTBYTES=0"))
    sizes = ask_compiler(code.folder, unit, target, ["api.h"]).sizes
    expansion = sizes.pop("ss")
    return sizes | {"ct": MESSAGE_BYTES + expansion, "m": MESSAGE_BYTES}


def _operation(folder: Path, home: Path) -> str:
    if home.parent.name in OPERATIONS:
        return OPERATIONS[home.parent.name]
    headers = Survey.of(folder).foreign
    return "encrypt" if "crypto_encrypt.h" in headers and "crypto_kem.h" not in headers else "kem"


def read(folder: Path, top: Path, target: Target) -> FolderContents:
    within_one = folder.parent == top or IMPLEMENTATION_WORD.fullmatch(folder.name)
    lone = folder.parent if within_one and not has_checksums(folder) else folder
    home = _primitive_of(folder) or lone
    tree = home.parent.parent if home.parent.name in OPERATIONS else None
    name = implementation_name(folder.relative_to(home).parts)
    code = Implementation(_operation(folder, home), plain(home.name), name, folder, target)
    symbols = (code.prefix + suffix for suffix in generated.FUNCTIONS[code.operation])

    goals = [kind for kind in ("cca2", "cpa") if (home / f"goal-ind{kind}").exists()]
    return FolderContents(
        layout="supercop",
        folder=folder,
        home=home,
        scheme=code.primitive,
        implementation=name,
        scheme_keys={
            "kind": code.operation,
            "sizes": _sizes(code, tree),
            "security": goals[0][:3] if goals else None,
        },
        implementation_keys={
            "features": code.features,
            # Without the goal files nobody has declared a leak, so that one is a finding.
            "constant_time": True if code.claims_constant_time else None,
            "symbols": dict(zip(("keypair", "enc", "dec"), symbols, strict=True)),
        },
        planner=lambda architecture: _Linker(code, tree, architecture).plan(),
        architectures=code.architectures,
        answers=_answers(home),
        obstacle=code.obstacle,
    )
