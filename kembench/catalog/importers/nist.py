"""NIST's layout: a folder with api.h for each parameter set, and .rsp files somewhere nearby."""

import contextlib
import re
from pathlib import Path

from kembench.catalog.build_plan import BuildPlan, SourceGroup
from kembench.catalog.found import FolderContents
from kembench.catalog.importers import supercop_headers
from kembench.catalog.importers.api import Api, ask_compiler
from kembench.catalog.importers.makefiles import Makefile
from kembench.catalog.importers.names import (
    IMPLEMENTATION_WORD,
    architectures_in,
    implementation_name,
    plain,
)
from kembench.catalog.importers.sources import (
    COMPILED,
    OUR_HEADERS,
    Survey,
    code_of,
    common_for,
    target_for,
    walk,
)
from kembench.errors import InputError
from kembench.host.features import feature_named
from kembench.host.targets import Target

_PART = re.compile(r"(reference|optimi[sz]ed|additional|alternat\w+)[_ -]implementations?", re.I)
_PART_NAMES = {"ref": "ref", "opt": "opt"}
_FILLER = ("crypto_kem", "kem", "src")
_MAIN = re.compile(r"^\s*(?:int\s+|void\s+)?main\s*\([^;{]*\{", re.MULTILINE)


def package_of(folder: Path) -> Path | None:
    return next((up.parent for up in (folder, *folder.parents) if _PART.fullmatch(up.name)), None)


def _named(files: list[Path], makefile: str) -> list[Path]:
    """Of several files with one stem, those whose folder is named too, if there are any."""
    paths = re.findall(r"([\w+/-]+)\.(?:c|cc|cpp|s|S|o)\b", makefile)
    mentions = {(Path(path).parent.name, Path(path).name) for path in paths}
    exact = [file for file in files if (file.parent.name, file.stem) in mentions]
    stems = {stem for _, stem in mentions} - {file.stem for file in exact}
    bare = {stem for folder, stem in mentions if not folder}
    return [file for file in files if file in exact or file.stem in stems | bare]


def _sources(folder: Path, survey: Survey, makefile: str) -> list[Path]:
    """What the Makefile names, or else everything; but no program, and no generator."""
    included = {Path(name).name for name in survey.included}
    files = [f for f in survey.files if f.suffix in COMPILED and f.name not in included]
    files = [file for file in files if not _MAIN.search(code_of(file))]
    if not re.search(r"\*\.c|wildcard|\bfind\b", makefile):
        files = _named(files, makefile) or files
    kept = [file for file in files if file.name not in ("rng.c", "randombytes.c")]
    # NIST's rng.c also holds the seed expander, which is part of some schemes.
    expands = any(re.search(r"\bseedexpander\w*\s*\(", code_of(file)) for file in kept)
    return kept + [file for file in files if file.name == "rng.c" and expands]


def _flags(makefile: Makefile) -> list[str]:
    lines = re.findall(r"(?m)^\s*(?:CFLAGS|CPPFLAGS)\s*[+:?]?=(.*)", makefile.certain)
    return " ".join(lines).split()


def _extensions(makefile: Makefile, target: Target) -> list[str]:
    """The features that a flag such as -march=armv8.2-a+sha3 names."""
    marches = (flag for flag in _flags(makefile) if flag.startswith("-march="))
    words = (word for flag in marches for word in flag.split("+")[1:])
    return list(filter(None, (feature_named(word, target.architecture) for word in words)))


def _unit(folder: Path, survey: Survey, makefile: Makefile) -> SourceGroup:
    searched = [folder / name for name in re.findall(r"(?<!\S)-I ?([\w./+-]+)", makefile.possible)]
    below = sorted({file.parent for file in survey.files if file.suffix == ".h"} - {folder})
    return SourceGroup(
        sources=tuple(_sources(folder, survey, makefile.possible)),
        flags=tuple(f for f in _flags(makefile) if re.fullmatch(r"-D\w+(=\w+)?|-fwrapv", f)),
        include=(folder, *(path for path in searched if path.is_dir()), *below, OUR_HEADERS),
        headers={
            name: text
            for name, text in supercop_headers.integer_headers().items()
            if name in survey.foreign
        }
        | ({"crypto_kem.h": '#include "api.h"\n'} if "crypto_kem.h" in survey.foreign else {}),
    )


def _api(folder: Path, unit: SourceGroup, target: Target) -> Api:
    if (folder / "kem.h").is_file():  # some rename their functions there
        with contextlib.suppress(InputError):
            return ask_compiler(folder, unit, target, ["api.h", "kem.h"])
    return ask_compiler(folder, unit, target, ["api.h"])


def _names(folder: Path, package: Path | None) -> tuple[str | None, str]:
    """Of the scheme, if a folder gives it, and of the implementation."""
    part, *parts = folder.relative_to(package).parts if package else ("", folder.name)
    parts = [name for name in parts if name.lower() not in _FILLER]
    how = [name for name in parts if IMPLEMENTATION_WORD.fullmatch(name)]
    which = [name for name in parts if name not in how]
    kind = _PART_NAMES.get(part[:3].lower())
    words = [kind, *(w for w in how if not w.lower().startswith(kind))] if kind else how
    words += which[:-1]
    if part and not words:
        words = ["additional"]
    return which[-1] if which else None, implementation_name(words)


def _title(file: Path) -> str:
    with contextlib.suppress(OSError), file.open("rb") as opened:
        return plain(opened.readline(200).decode(errors="ignore"))
    return ""


def _vector_files(folder: Path, package: Path | None, scheme: str, api: Api) -> list[Path]:
    """Variants often share their sizes, so a file's folder or title has to name the scheme."""
    files = [
        at / name
        for at, names in walk(package or folder)
        for name in names
        if name.lower().endswith(".rsp")
    ]
    sized = [f for f in files if re.search(rf"(?<!\d){api.sizes['sk']}(?!\d)", f.stem)] or [
        f for f in files if not re.search(r"KAT_\d+$", f.stem, re.I)
    ]
    names = {scheme, plain(api.title or scheme)}
    choices = (
        [f for f in sized if plain(f.parent.name) == scheme or f.is_relative_to(folder)],
        [f for f in sized if _title(f) in names],
        [f for f in sized if len(sized) == 1 and str(api.sizes["sk"]) in f.stem],
    )
    chosen = next(filter(None, choices), [])
    # Another implementation's copy is that one's business, if there is any other.
    apart = [f for f in chosen if f.is_relative_to(folder) or not package_of(f.parent)]
    return apart or chosen[:1]


def read(folder: Path, target: Target) -> FolderContents:
    package, survey, makefile = package_of(folder), Survey.of(folder), Makefile.of(folder)
    unit = _unit(folder, survey, makefile)
    named, name = _names(folder, package)
    architectures = architectures_in(name)
    target = target_for(architectures, target)
    api = _api(folder, unit, target)
    scheme = plain(named or api.title or (package or folder.parent).name)
    features = survey.features(name, target, _extensions(makefile, target))
    common = common_for(survey.foreign)
    words = ", ".join(["its own code", *(f"kembench's {Path(file).stem}" for file in common)])
    return FolderContents(
        layout="nist",
        folder=folder,
        home=package or folder.parent,
        scheme=scheme,
        implementation=name,
        scheme_keys={"sizes": api.sizes, "title": api.title},
        implementation_keys={"features": features, "symbols": api.symbols},
        planner=lambda _: BuildPlan((unit,), words, common, tuple(survey.libraries)),
        architectures=architectures,
        vector_files=_vector_files(folder, package, scheme, api),
        obstacle=None if unit.sources else "it has no source file",
    )
