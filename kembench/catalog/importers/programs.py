"""Which of a Makefile's programs hold the KEM, and which of their sources belong to it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kembench.catalog.importers.commands import Options, Program
from kembench.catalog.importers.sources import COMPILED, Survey, code_of
from kembench.host.features import FEATURES, feature_named

GENERATOR_FILES = ("rng.c", "randombytes.c")

_MAIN = re.compile(r"^\s*(?:int\s+|void\s+)?main\s*\([^;{]*\{", re.MULTILINE)
_DECAPSULATION = re.compile(r"(kem_?dec|decaps)\w*\)?\s*\([^;{]*\{", re.IGNORECASE)
_INCLUDED_SOURCE = re.compile(r'#\s*include\s*"([^"]+\.(?:c|cc|cpp|inc))"')
_KEYWORDS = ("if", "for", "while", "switch")


class SourceTexts(dict[Path, str]):
    """A Makefile's programs name the same files over and over."""

    def __missing__(self, file: Path) -> str:
        self[file] = code_of(file)
        return self[file]

    def has_main(self, file: Path) -> bool:
        return "main" in self[file] and _MAIN.search(self[file]) is not None

    def decapsulates(self, file: Path) -> bool:
        files = (file, *self.included_sources(file))
        return any(_DECAPSULATION.search(self[each]) for each in files)

    def included_sources(self, file: Path) -> list[Path]:
        names = _INCLUDED_SOURCE.findall(self[file])
        files = (Path(os.path.normpath(file.parent / name)) for name in names)
        return [each for each in files if os.path.isfile(each)]


def holding_a_kem(programs: Iterable[Program], texts: SourceTexts) -> list[Program]:
    """Without main and the generator, and with the KEM's own file first.

    The programs that write known answers lead, since the package's files are of their macros.
    """
    holding = []
    for program in sorted(programs, key=lambda each: not _writes_answers(each)):
        sources = _without_harness(program.sources, texts)
        if kems := [file for file in sources if texts.decapsulates(file)]:
            # NIST's function may be inline in a header, so that its file only names it.
            naming = (file for file in (*kems, *sources) if "crypto_kem_dec" in texts[file])
            first = next(naming, kems[0])
            holding.append(replace(program, sources={first: sources[first], **sources}))
    return holding


def of_whole_folder(survey: Survey, options: Options, texts: SourceTexts) -> Program:
    """For want of a Makefile: every file that no other includes."""
    included = {Path(name).name for name in survey.included}
    files = [f for f in survey.files if f.suffix in COMPILED and f.name not in included]
    return Program("", _without_harness(dict.fromkeys(files, options), texts))


def _writes_answers(program: Program) -> bool:
    return "kat" in program.name.lower() or any("genKAT" in file.name for file in program.sources)


def _without_harness(sources: Mapping[Path, Options], texts: SourceTexts) -> dict[Path, Options]:
    """A part of the harness stays if the KEM calls it, as some do the seed expander of rng.c."""
    kept: dict[Path, Options] = {}
    spare: dict[Path, Options] = {}
    for file, options in sources.items():
        if texts.has_main(file):
            spare |= dict.fromkeys(texts.included_sources(file), options)
        elif file.name in GENERATOR_FILES:
            spare[file] = options
        else:
            kept[file] = options
    whole = {each for file in kept for each in (file, *texts.included_sources(file))}
    code = "\n".join(texts[file] for file in whole)
    for file, options in spare.items():
        functions = {name for name in defined_in(texts[file]) if "randombytes" not in name}
        called = (name for name in functions if name in code and re.search(rf"\b{name}\b", code))
        if file not in whole and any(not has_body(name, code) for name in called):
            kept[file] = options
    return kept


def has_body(function: str, code: str) -> bool:
    return re.search(rf"\b{function}\s*\([^;{{}}()]*\)\s*\{{", code) is not None


def defined_in(code: str) -> list[str]:
    """The functions with a body, other than static ones."""
    definition = r"(?m)^(?!static\b)(?:\w[\w \t*]*[ \t*])?(\w+)\s*\([^;{}]*\)\s*\{"
    return [name for name in re.findall(definition, code) if name not in _KEYWORDS]


def stated_features(flags: Sequence[str], architecture: str) -> list[str]:
    """Those that flags such as -mavx2 and -march=armv8.2-a+sha3 name."""
    features = [
        name
        for name, feature in FEATURES.items()
        if feature.architecture == architecture
        and feature.flag in flags
        and "+" not in feature.flag
    ]
    marches = (flag for flag in flags if flag.startswith("-march="))
    words = (word for flag in marches for word in flag.split("+")[1:])
    return [*features, *filter(None, (feature_named(word, architecture) for word in words))]
