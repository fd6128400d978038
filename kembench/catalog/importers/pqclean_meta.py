"""PQClean's META.yml."""

import re
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from kembench.catalog.manifest import Line
from kembench.errors import InputError, suggest
from kembench.host.files import MIB, read_text
from kembench.host.paths import shown
from kembench.host.schema import Caseless, validate

_MAX_NODES = 10_000  # aliases can make a small file a huge tree


def _digest(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", text):
        raise ValueError("should be 64 hexadecimal digits")
    return text


class _Keys(BaseModel):
    """Keys that kembench has no use for are allowed. YAML's words are converted here."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Platform(_Keys):
    architecture: Caseless[Line]
    operating_systems: list[Caseless[Line]] | None = None
    required_flags: list[Caseless[Line]] = Field(default_factory=list)


class MetaImplementation(_Keys):
    name: Caseless[Line]
    supported_platforms: list[Platform] = Field(default_factory=list)


class Meta(_Keys):
    name: Line
    type: Caseless[Literal["kem"]]
    level: Annotated[int, Field(ge=0, le=5)] | None = Field(None, alias="claimed-nist-level")
    security: Caseless[Line] | None = Field(None, alias="claimed-security")
    pk: int = Field(alias="length-public-key")
    sk: int = Field(alias="length-secret-key")
    ct: int = Field(alias="length-ciphertext")
    ss: int = Field(alias="length-shared-secret")
    digest: Annotated[Caseless[str], AfterValidator(_digest)] = Field(alias="nistkat-sha256")
    generator: Caseless[Literal["nist", "hqc"]] = Field("nist", alias="nistkat-rng")
    implementations: list[MetaImplementation]


def _content(root: yaml.Node, path: Path) -> object:
    """Every value as text, so that a digest of digits stays one. A key may be given once."""
    budget = iter(range(_MAX_NODES))

    def convert(node: yaml.Node) -> object:
        place = f"{shown(path)}:{node.start_mark.line + 1}"
        if next(budget, None) is None:
            raise InputError(f"{place}: more than {_MAX_NODES} values")
        if isinstance(node, yaml.SequenceNode):
            return list(map(convert, node.value))
        if not isinstance(node, yaml.MappingNode):
            return node.value.strip()
        table: dict[str, object] = {}
        for key, value in node.value:
            if (name := str(convert(key)).lower()) in table:
                raise InputError(
                    f"{shown(path)}:{key.start_mark.line + 1}: '{name}' is given twice"
                )
            table[name] = convert(value)
        return {name: value for name, value in table.items() if value not in ("", "~", "null")}

    return convert(root)


def read_meta(path: Path) -> Meta:
    try:
        root = yaml.compose(read_text(path, MIB, errors="replace"), yaml.BaseLoader)
        content = _content(root, path) if root else {}
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{shown(path)}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{shown(path)}: not valid YAML: {str(error).splitlines()[0]}") from None
    known = [field.alias or name for name, field in Meta.model_fields.items()]
    for key in content if isinstance(content, dict) else ():
        if key not in known and key.replace("_", "-").replace(" ", "-") in known:
            raise InputError(f"{shown(path)}: {key}: unknown key.{suggest(key, known)}")
    return validate(Meta, content, path)
