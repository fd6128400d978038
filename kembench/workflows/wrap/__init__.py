"""`new NAME --wrap PATH`: a manifest drafted for somebody's sources or shared library."""

import contextlib
import tempfile
from pathlib import Path

from kembench.catalog import Catalog
from kembench.catalog.catalog import MANIFEST_NAME
from kembench.errors import InputError
from kembench.host.children import Children
from kembench.host.paths import as_text, shown
from kembench.host.progress import say
from kembench.workflows.wrap import draft, library, tree


def start(
    name: str, catalog: Catalog, path: Path, folder: Path
) -> tuple[dict[str, str], list[str]]:
    """The files for `folder`, and the plug-ins that they declare."""
    if not path.exists():
        raise InputError(f"--wrap: {shown(path)} does not exist")
    place = path.resolve()
    source = draft.path_from(folder, place)
    if as_text(source) != source or not source.isprintable() or set("*?{").intersection(source):
        raise InputError(f"--wrap: a manifest cannot name the path {source!r}; rename it")
    with contextlib.closing(Children(Path(tempfile.gettempdir()))) as children:
        if place.is_dir():
            parts = tree.wrap(place, folder, children)
        else:
            parts = library.wrap(place, folder, children, catalog)
    text, ids = draft.manifest(name, source, parts, catalog)
    if taken := [id for id in ids if id in catalog.plugins]:
        raise InputError(f"there is a plug-in {taken[0]} already")
    for line in dict.fromkeys(text.splitlines()):
        if line.startswith(draft.GUESS):
            say(f"Guess:{line.removeprefix(draft.GUESS)}")
    return {MANIFEST_NAME: text}, ids
