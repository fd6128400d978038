"""`kat --vectors`: reading a file of any known format, and finding the plug-ins it is for."""

from collections.abc import Sequence
from pathlib import Path

from kembench.catalog import Plugin
from kembench.errors import InputError
from kembench.host.files import MIB, read_text
from kembench.host.paths import shown
from kembench.stages.kat.boringssl_vectors import is_boringssl, read_boringssl_vectors
from kembench.stages.kat.cases import VectorFile
from kembench.stages.kat.json_vectors import read_json_vectors
from kembench.stages.kat.text_vectors import read_text_vectors

LIMIT = 64 * MIB


def read_vectors(path: Path) -> VectorFile:
    text = read_text(path, LIMIT, errors="replace")
    if is_boringssl(text):
        file = read_boringssl_vectors(text, path)
    elif text.lstrip().startswith(("{", "[")):
        file = read_json_vectors(text, path, LIMIT)
    else:
        file = read_text_vectors(text, path)
    if not file.groups:
        raise InputError(f"{shown(path)}: holds no test case")
    return file


def plugins_for(file: VectorFile, candidates: Sequence[Plugin], *, chosen: bool) -> list[Plugin]:
    """Plug-ins that the user chose need only the right sizes; others, the name in the file."""
    named = [plugin for plugin in candidates if file.named_for(plugin.scheme)]
    sized = [plugin for plugin in candidates if plugin in named or file.sized_for(plugin.scheme)]
    if not sized:
        names = ", ".join(filter(None, file.groups)) or "its scheme"
        raise InputError(f"{shown(file.path)}: no selected plug-in has the sizes of {names}")
    schemes = list(dict.fromkeys(plugin.scheme.name for plugin in sized))
    if chosen or (not named and len(schemes) == 1):
        return sized
    if not named:
        cause = f"names no known scheme, and its sizes fit {' and '.join(schemes)}"
        raise InputError(f"{shown(file.path)}: {cause}; say which, as in `kat {schemes[0]} ...`")
    return named
