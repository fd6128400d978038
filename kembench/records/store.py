"""Writing runs, and reading them back."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from kembench.errors import InputError
from kembench.host.files import MIB, parse_json, read_text, write_atomically
from kembench.host.paths import shown
from kembench.host.schema import named_steps
from kembench.records import migration
from kembench.records.run import FORMAT, Run

LIMIT = 256 * MIB
NO_RUNS = ("simulations", "unfinished")  # the folders of results/ that hold work in progress


def save_run(run: Run, folder: Path) -> Path:
    path = folder / f"{run.id}.json"
    write_atomically(path, json.dumps(run.model_dump(mode="json"), separators=(",", ":")) + "\n")
    return path


def load_run(path: Path) -> Run:
    return _validate(parse_json(read_text(path, LIMIT), path), path)


def outline(path: Path, mentioning: Collection[str] = ()) -> Run | None:
    """The run without its readings, which are most of it. None if it has none of the words."""
    text = read_text(path, LIMIT)
    if mentioning and not any(word in text for word in mentioning):
        return None
    return _validate(parse_json(text, path, _without_readings), path)


def _without_readings(table: dict[str, Any]) -> dict[str, Any]:
    return table | {"readings": []} if isinstance(table.get("readings"), list) else table


def _validate(content: Any, path: Path) -> Run:
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{shown(path)}: not a kembench run")
    if version > FORMAT:
        cause = f"its format is {version}, and this kembench reads up to {FORMAT}"
        raise InputError(f"{shown(path)}: {cause}; use a newer release")
    try:
        run = Run.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(named_steps(first["loc"]))
        raise InputError(
            f"{shown(path)}: a damaged run: {place or 'top level'}: {first['msg']}"
        ) from None
    return run if "request" in content else migration.with_request(run)


def run_files(places: Iterable[Path]) -> list[Path]:
    """The files named, and those in and below the folders named, as their names sort."""
    return [file for place in places for file in (_below(place) if place.is_dir() else [place])]


def _below(folder: Path) -> list[Path]:
    files = (file for pattern in ("*.json", "*.json.gz") for file in folder.rglob(pattern))
    return sorted(file for file in files if file.relative_to(folder).parts[0] not in NO_RUNS)
