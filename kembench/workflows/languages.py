"""The files that `new --language` starts a folder with."""

import json
from pathlib import Path

from kembench.catalog import Catalog
from kembench.catalog.catalog import MANIFEST_NAME
from kembench.errors import InputError

_SOURCES = {
    "rust": ("Cargo.toml", "Cargo.lock", "src/lib.rs"),
    "go": ("go.mod", "wrapper.go", "coins.go"),
}
LANGUAGES = tuple(_SOURCES)
_SCHEME = "mlkem768-seed"


def start(name: str, catalog: Catalog, language: str) -> tuple[dict[str, str], list[str]]:
    """The files, and the plug-ins to compare first."""
    if (id := f"{_SCHEME}/{name}") in catalog.plugins:
        raise InputError(f"there is a plug-in {id} already")
    folder = Path(__file__).with_name("wrappers") / language
    names = (MANIFEST_NAME, *_SOURCES[language])
    files = {file: (folder / file).read_text("utf-8") for file in names}
    table = f"[implementations.{json.dumps(name)}"
    files[MANIFEST_NAME] = files[MANIFEST_NAME].replace("[implementations.NAME", table)
    baseline = next(p for p in catalog.sets["headline"] if p.available)
    return files, [baseline.id, id]
