"""PQClean's layout: crypto_kem/SCHEME/IMPLEMENTATION/, with META.yml and a shared common/."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from kembench.catalog.build_plan import BuildPlan, SourceGroup
from kembench.catalog.found import FolderContents
from kembench.catalog.importers.api import ask_compiler, plain_sizes
from kembench.catalog.importers.names import architectures_in, implementation_name, plain
from kembench.catalog.importers.pqclean_meta import Meta, read_meta
from kembench.catalog.importers.sources import (
    OUR_HEADERS,
    Survey,
    code_of,
    target_for,
    text_of,
    top_level_sources,
)
from kembench.catalog.manifest import STANDARD_SYMBOLS
from kembench.errors import InputError, suggest
from kembench.host.features import FEATURES, architecture_named, feature_named
from kembench.host.paths import shown
from kembench.host.targets import Target

_OUR_FIPS202 = OUR_HEADERS.with_name("fips202")
_FOUR_WAY = "KeccakP1600times4_PermuteAll_24rounds"
_SECURITY = {"ind-cca2": "cca", "ind-cca": "cca", "ind-cpa": "cpa"}


@dataclass(frozen=True)
class _Requirements:
    architectures: tuple[str, ...] = ()
    features: list[str] = field(default_factory=list)
    obstacle: str | None = None


def _requirements(folder: Path, meta: Meta | None, target: Target) -> _Requirements:
    """As META.yml and the Makefile state them."""
    name = folder.name.lower()
    entries = [entry for entry in meta.implementations if entry.name == name] if meta else []
    if meta and not entries:
        hint = suggest(folder.name, (entry.name for entry in meta.implementations))
        return _Requirements(obstacle=f"META.yml does not list it.{hint}".rstrip("."))
    platforms = [platform for entry in entries for platform in entry.supported_platforms]
    required = {
        architecture_named(platform.architecture): platform.required_flags
        for platform in platforms
        if "linux" in (platform.operating_systems or ["linux"])
    }
    if platforms and not required:
        named = (" ".join([p.architecture, *(p.operating_systems or [])]) for p in platforms)
        return _Requirements(obstacle=f"it is for {', '.join(named)}")

    architectures = tuple(required) or architectures_in(name)
    architecture = target_for(architectures, target).architecture
    if architectures and architecture not in architectures:
        return _Requirements(architectures)
    by_flag = {known.flag: feature for feature, known in FEATURES.items()}
    flags = re.findall(r"(?<!\S)-m[\w.]+", text_of(folder / "Makefile"))
    features = [by_flag[flag] for flag in flags if flag in by_flag]
    for word in required.get(architecture, ()):
        if (feature := feature_named(word, architecture)) is None:
            obstacle = f"it needs {word}, which kembench does not know"
            return _Requirements(architectures, obstacle=obstacle)
        features.append(feature)
    return _Requirements(architectures, list(dict.fromkeys(features)))


def _shared_sources(survey: Survey, common: Path) -> list[Path]:
    """The files of common/ whose headers are included, and those that they need in turn."""
    sources: list[Path] = []
    wanted = survey.foreign
    for header in wanted:  # it grows
        source = (common / header).with_suffix(".c")
        if source.is_file() and source not in sources and source.name != "randombytes.c":
            sources.append(source)
            wanted += sorted(Survey.of_files([source, common / header]).included)
    if any(_FOUR_WAY in text_of(file) for file in survey.files):
        sources += sorted(common.glob("keccak4x/*.c"))
    return sources


def _plan(folder: Path, unit: SourceGroup, common: Path | None) -> BuildPlan:
    survey = Survey.of(folder)
    shared = _shared_sources(survey, common) if common else []

    def plan(sources: list[Path], first: tuple[Path, ...], words: str, *files: str) -> BuildPlan:
        units = (
            replace(unit, include=(*first, *unit.include)),
            SourceGroup(tuple(sources), unit.flags),
        )
        return BuildPlan(units, words, files)

    others = [source for source in shared if source.name != "fips202.c"]
    words = "kembench's Keccak behind the fips202 interface"
    ours = plan(others, (_OUR_FIPS202,), words, "keccak_f1600.c")
    if "fips202.h" not in survey.foreign:
        return plan(shared, (), "PQClean's common/" if shared else "its own code")
    if others == shared:
        return ours
    # A file of common/ that includes fips202.h would get the header beside it, not ours.
    exchangeable = "fips202.h" not in Survey.of_files(others).included
    theirs = plan(shared, (), "PQClean's common/")
    return replace(theirs, with_our_fips202=ours if exchangeable else None)


def read(folder: Path, target: Target) -> FolderContents:
    meta_file = next((f for f in folder.parent.glob("*") if f.name.lower() == "meta.yml"), None)
    meta = read_meta(meta_file) if meta_file else None
    named = re.search(r"\b(PQCLEAN_\w+_)CRYPTO_PUBLICKEYBYTES", code_of(folder / "api.h"))
    if not named:
        raise InputError(f"{shown(folder / 'api.h')}: has no PQCLEAN_..._CRYPTO_PUBLICKEYBYTES")
    prefix = named[1]
    commons = (up / "common" for up in folder.parents[1:3])
    common = next((c for c in commons if (c / "randombytes.h").is_file()), None)
    unit = SourceGroup(
        top_level_sources(folder),
        ("-DPQCLEAN_randombytes=randombytes",),
        (folder, OUR_HEADERS, *filter(None, [common]), OUR_HEADERS.with_name("pqclean")),
    )
    needs = _requirements(folder, meta, target)
    target = target_for(needs.architectures, target)
    sizes = (
        plain_sizes(folder, prefix) or ask_compiler(folder, unit, target, ["api.h"], prefix).sizes
    )

    keys: dict[str, object] = {"sizes": sizes}
    answers: list[dict[str, object]] = []
    scheme, name = prefix.lower().split("_")[1], implementation_name([folder.name])
    if meta and meta_file:
        for part, size in sizes.items():
            if (stated := getattr(meta, part)) != size:
                cause = f"is {stated}, but {size} in {folder.name}/api.h"
                raise InputError(f"{shown(meta_file)}: {Meta.model_fields[part].alias}: {cause}")
        keys |= {"title": meta.name, "level": meta.level}
        keys["security"] = _SECURITY.get(meta.security or "")
        answers.append(
            {"method": "nist", "origin": "folder", "source": "nistkat-sha256 of META.yml"}
            | {"records": 1, "generator": meta.generator, "digests": {"first_record": meta.digest}}
        )
    symbols = zip(("keypair", "enc", "dec"), STANDARD_SYMBOLS["kem"], strict=True)
    return FolderContents(
        layout="pqclean",
        folder=folder,
        home=folder.parent,
        scheme=plain(scheme),
        implementation=name,
        scheme_keys=keys,
        implementation_keys={
            "features": needs.features,
            "symbols": {op: prefix + symbol for op, symbol in symbols},
        },
        planner=lambda _: _plan(folder, unit, common),
        architectures=needs.architectures,
        answers=answers,
        obstacle=needs.obstacle,
    )
