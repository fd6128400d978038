"""Writing runs, and reading them back."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from kembench.errors import InputError
from kembench.files import MIB, parse_json, read_text, write_atomically
from kembench.paths import shown
from kembench.results.run import FORMAT, Run

LIMIT = 256 * MIB


def save_run(run: Run, folder: Path) -> Path:
    path = folder / f"{run.id}.json"
    write_atomically(path, json.dumps(run.model_dump(mode="json"), separators=(",", ":")) + "\n")
    return path


def load_run(path: Path) -> Run:
    content = parse_json(read_text(path, LIMIT), path)
    version = content.get("format") if isinstance(content, dict) else None
    if not isinstance(version, int) or version < 1:
        raise InputError(f"{shown(path)}: not a kembench run")
    if version > FORMAT:
        cause = f"its format is {version}, and this kembench reads up to {FORMAT}"
        raise InputError(f"{shown(path)}: {cause}; use a newer release")
    try:
        return Run.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{shown(path)}: a damaged run: {place}: {first['msg']}") from None


def run_files(places: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named, oldest first, as their names sort."""
    return [
        f for place in places for f in (sorted(place.glob("*.json")) if place.is_dir() else [place])
    ]
