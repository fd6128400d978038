"""PQClean's layout: crypto_kem/SCHEME/IMPLEMENTATION/, with META.yml and a shared common/."""

import re
from dataclasses import replace
from pathlib import Path

from kembench import machine
from kembench.catalog.importers.api import ask_compiler, plain_sizes
from kembench.catalog.importers.found import Found, implementation_name, is_this_architecture, plain
from kembench.catalog.importers.pqclean_meta import Meta, read_meta
from kembench.catalog.importers.sources import (
    OUR_HEADERS,
    Survey,
    code_of,
    text_of,
    top_level_sources,
)
from kembench.catalog.manifest import STANDARD_SYMBOLS
from kembench.catalog.port import Port, Unit
from kembench.errors import InputError, suggest
from kembench.paths import shown

_OUR_FIPS202 = OUR_HEADERS.with_name("fips202")
_FLAG_NAMES = {"bmi": "bmi1", "pclmulqdq": "pclmul", "sse4_1": "sse4.1", "sse4_2": "sse4.2"}
_FOUR_WAY = "KeccakP1600times4_PermuteAll_24rounds"
_SECURITY = {"ind-cca2": "cca", "ind-cca": "cca", "ind-cpa": "cpa"}


def _requirements(folder: Path, meta: Meta | None) -> tuple[list[str], str | None]:
    """The instruction sets of META.yml and the Makefile, and why it cannot run here."""
    words = re.findall(r"(?<!\S)-m([\w.]+)", text_of(folder / "Makefile"))
    words = [word for word in words if _FLAG_NAMES.get(word, word) in machine.FEATURES]
    entries = [e for e in meta.implementations if e.name == folder.name.lower()] if meta else []
    if meta and not entries:
        hint = suggest(folder.name, (entry.name for entry in meta.implementations))
        return [], f"META.yml does not list it.{hint}".rstrip(".")
    if platforms := [platform for entry in entries for platform in entry.supported_platforms]:
        here = [
            platform
            for platform in platforms
            if is_this_architecture(platform.architecture)
            and "linux" in (platform.operating_systems or ["linux"])
        ]
        if not here:
            named = (" ".join([p.architecture, *(p.operating_systems or [])]) for p in platforms)
            return [], f"it is for {', '.join(named)}"
        words += here[0].required_flags
    features = list(dict.fromkeys(_FLAG_NAMES.get(word, word) for word in words))
    if unknown := [feature for feature in features if feature not in machine.FEATURES]:
        return [], f"it needs {', '.join(unknown)}, which kembench does not know"
    return features, None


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


def _port(folder: Path, own: Unit, common: Path | None) -> Port:
    survey = Survey.of(folder)
    shared = _shared_sources(survey, common) if common else []

    def port(sources: list[Path], first: tuple[Path, ...], words: str, *files: str) -> Port:
        units = (replace(own, include=(*first, *own.include)), Unit(tuple(sources), own.flags))
        return Port(units, words, files)

    others = [source for source in shared if source.name != "fips202.c"]
    words = "kembench's Keccak behind the fips202 interface"
    ours = port(others, (_OUR_FIPS202,), words, "keccak_f1600.c")
    if "fips202.h" not in survey.foreign:
        return port(shared, (), "PQClean's common/" if shared else "its own code")
    if others == shared:
        return ours
    # A file of common/ that includes fips202.h would get the header beside it, not ours.
    exchangeable = "fips202.h" not in Survey.of_files(others).included
    theirs = port(shared, (), "PQClean's common/")
    return replace(theirs, with_our_fips202=ours if exchangeable else None)


def read(folder: Path) -> Found:
    meta_file = next((f for f in folder.parent.glob("*") if f.name.lower() == "meta.yml"), None)
    meta = read_meta(meta_file) if meta_file else None
    named = re.search(r"\b(PQCLEAN_\w+_)CRYPTO_PUBLICKEYBYTES", code_of(folder / "api.h"))
    if not named:
        raise InputError(f"{shown(folder / 'api.h')}: has no PQCLEAN_..._CRYPTO_PUBLICKEYBYTES")
    prefix = named[1]
    commons = (up / "common" for up in folder.parents[1:3])
    common = next((c for c in commons if (c / "randombytes.h").is_file()), None)
    own = Unit(
        top_level_sources(folder),
        ("-DPQCLEAN_randombytes=randombytes",),
        (folder, OUR_HEADERS, *filter(None, [common]), OUR_HEADERS.with_name("pqclean")),
    )
    sizes = plain_sizes(folder, prefix) or ask_compiler(folder, own, ["api.h"], prefix).sizes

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
    features, obstacle = _requirements(folder, meta)
    symbols = zip(("keypair", "enc", "dec"), STANDARD_SYMBOLS["kem"], strict=True)
    return Found(
        layout="pqclean",
        folder=folder,
        home=folder.parent,
        scheme=plain(scheme),
        implementation=name,
        scheme_keys=keys,
        implementation_keys={
            "features": features,
            "symbols": {op: prefix + symbol for op, symbol in symbols},
        },
        port=lambda: _port(folder, own, common),
        answers=answers,
        obstacle=obstacle,
    )
