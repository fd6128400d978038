"""Validation of the TOML files that users write, with errors that name the file and the key."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from kembench.errors import InputError, suggest
from kembench.host.files import read_toml
from kembench.host.paths import shown

T = TypeVar("T")
Caseless = Annotated[T, BeforeValidator(lambda v: v.strip().lower() if isinstance(v, str) else v)]


class TomlTable(BaseModel):
    """A TOML table in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)


Model = TypeVar("Model", bound=BaseModel)


def load_toml(model: type[Model], path: Path, newest_format: int) -> Model:
    content = _lower_keys(read_toml(path), path)
    version = content.get("format")
    if isinstance(version, str):
        raise InputError(f"{shown(path)}: format: should be a number, without quotes")
    if isinstance(version, int) and version > newest_format:
        raise InputError(
            f"{shown(path)}: format {version} is newer than this kembench reads ({newest_format})"
        )
    return validate(model, content, path)


def named_steps(location: Iterable[int | str]) -> list[str]:
    """The way to a value in a file. The items of a list count from 1, as its lines do."""
    return [str(step + 1) if isinstance(step, int) else step for step in location]


def validate(model: type[Model], content: object, path: Path, within: str = "") -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        # A misspelt key also makes the right one missing, so unknown keys come first.
        first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
        steps = named_steps(step for step in (within, *first["loc"]) if step not in ("", "[key]"))
        if first["type"] == "extra_forbidden":
            cause = "unknown key." + suggest(steps[-1], _keys(model.model_json_schema()))
        elif first["type"] == "missing":
            cause = "this key is required"
        elif first["type"] in ("model_type", "dict_type"):
            cause = "should be a table"
        else:
            cause = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise InputError(f"{shown(path)}: {'.'.join(steps) or 'top level'}: {cause}") from None


def _lower_keys(value: Any, path: Path) -> Any:
    if isinstance(value, list):
        return [_lower_keys(item, path) for item in value]
    if not isinstance(value, dict):
        return value
    lowered: dict[str, Any] = {}
    for key, item in value.items():
        if key.lower() in lowered:
            raise InputError(f"{shown(path)}: '{key}' is given twice, in different letter case")
        lowered[key.lower()] = _lower_keys(item, path)
    return lowered


def _keys(schema: dict[str, Any]) -> Iterator[str]:
    for table in (schema, *schema.get("$defs", {}).values()):
        yield from table.get("properties", {})
