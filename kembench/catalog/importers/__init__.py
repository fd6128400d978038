"""Folders in SUPERCOP's, PQClean's and NIST's layouts; docs/importing.md is the manual."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kembench import machine
from kembench.catalog.importers import nist, pqclean, supercop
from kembench.catalog.importers.found import Found
from kembench.catalog.importers.sources import api_folders, text_of
from kembench.errors import InputError
from kembench.paths import shown
from kembench.progress import say

__all__ = ["Found", "find"]


def find(path: Path) -> list[Found]:
    """The KEM implementations in and below a folder."""
    # A link within a tree keeps its place there; one from outside leads into the tree.
    top = Path(os.path.abspath(path)) if "crypto_kem" in path.absolute().parts else path.resolve()
    folders = api_folders(top / "crypto_kem" if (top / "crypto_kem").is_dir() else top)
    if not folders:
        raise InputError(
            f"{shown(path)}: there is no scheme.toml in this folder, and no api.h in or below it, "
            "as SUPERCOP, PQClean and NIST packages have. For other code, write a scheme.toml"
        )

    def attempt(folder: Path) -> Found | InputError:
        try:
            return _read(folder, top)
        except InputError as error:
            return error

    with ThreadPoolExecutor(machine.cores()) as pool:  # some need the compiler for their sizes
        outcomes = list(pool.map(attempt, folders))
    errors = list(dict.fromkeys(str(each) for each in outcomes if isinstance(each, InputError)))
    found = [each for each in outcomes if isinstance(each, Found)]
    if not found:
        raise InputError(errors[0])
    for error in errors:
        say(f"Leaving out {error}")
    return found


def _read(folder: Path, top: Path) -> Found:
    if "PQCLEAN_" in text_of(folder / "api.h") and not supercop.has_checksums(folder.parent):
        return pqclean.read(folder)
    if nist.package_of(folder) or not supercop.recognises(folder):
        return nist.read(folder)
    return supercop.read(folder, top)
