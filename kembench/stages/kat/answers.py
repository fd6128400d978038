"""The expected digests in kat/, and in a kat.toml beside an outside manifest."""

import functools
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kembench.catalog import Scheme
from kembench.catalog.manifest import Line, Name
from kembench.host.files import file_sha256
from kembench.host.schema import Caseless, TomlTable, load_toml, validate
from kembench.stages.kat.generators import GENERATORS, NIST_RECORDS, nist_seeds

FORMAT = 1
MAX_ACCUMULATED_CASES = 100_000

ORIGINS = {
    "official": "official",
    "authors": "from the authors' code",
    "independent": "from an independent implementation",
    "folder": "stored with the code",
    "model": "from a model, not from the authors",
    "self": "recorded by this code itself",
}
_DIGEST_NAMES = {
    "nist": "first_record|all_records|rsp_file|rejections",
    "supercop": "small|big",
    "accumulated": r"[1-9]\d{0,5}",
    "stream": r"[1-9]\d{0,5}",
}


class Answers(TomlTable):
    method: Caseless[Literal["nist", "supercop", "accumulated", "stream"]]
    origin: Caseless[Literal["official", "authors", "independent", "folder", "model", "self"]]
    source: Line
    explains: Line | None = None  # set on digests that must not match
    records: Annotated[int, Field(ge=1, le=1000)] = NIST_RECORDS
    generator: Caseless[Literal["nist", "hqc"]] = "nist"
    seeds: list[Annotated[str, Field(pattern="^[0-9A-Fa-f]{96}$")]] | None = None
    digests: dict[Name, dict[str, Caseless[str]]]

    @property
    def drbg_seeds(self) -> list[bytes]:
        """For the method "nist": chosen seeds, or else the first of NIST's."""
        chosen = list(map(bytes.fromhex, self.seeds or []))
        return chosen or nist_seeds(self.records, GENERATORS[self.generator])

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        for scheme, digests in self.digests.items():
            if not digests:
                raise ValueError(f"digests.{scheme} is empty")
            for name, digest in digests.items():
                place = f"digests.{scheme}.{name}"
                if not re.fullmatch(_DIGEST_NAMES[self.method], name):
                    raise ValueError(f"{place} is not a digest of the method '{self.method}'")
                if name.isdigit() and int(name) > MAX_ACCUMULATED_CASES:
                    raise ValueError(f"{place} is past the limit of {MAX_ACCUMULATED_CASES} cases")
                if not re.fullmatch("[0-9a-f]{64}", digest):
                    raise ValueError(f"{place} should be 64 hexadecimal digits")
        return self


class AnswerFile(TomlTable):
    format: Literal[1] = 1
    answers: list[Answers] = Field(default_factory=list)


@functools.cache
def _read(path: Path, _sha256: str) -> list[Answers]:
    return load_toml(AnswerFile, path, FORMAT).answers


def answer_file(scheme: Scheme) -> Path:
    return scheme.manifest.with_name("kat.toml")


def answers_for(scheme: Scheme) -> list[Answers]:
    if scheme.home:
        return [validate(Answers, dict(answers), scheme.manifest) for answers in scheme.answers]
    shipped = sorted(scheme.root.glob("kat/*.toml"))
    files = [file for file in shipped if scheme.name.encode() in file.read_bytes().lower()]
    if answer_file(scheme).exists():
        files.append(answer_file(scheme))
    stored = (answers for file in files for answers in _read(file, file_sha256(file)))
    return [answers for answers in stored if scheme.name in answers.digests]
