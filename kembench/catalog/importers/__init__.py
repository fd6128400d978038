"""Folders in SUPERCOP's, PQClean's and NIST's layouts; docs/importing.md is the manual."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kembench.catalog.found import FolderContents, Unreadable
from kembench.catalog.imported import entries_of
from kembench.catalog.importers import nist, pqclean, supercop
from kembench.catalog.importers.names import plain
from kembench.catalog.importers.sources import text_of, walk
from kembench.errors import InputError
from kembench.host import machine
from kembench.host.paths import shown
from kembench.host.targets import Target


def find(path: Path, target: Target) -> tuple[list[FolderContents], list[Unreadable]]:
    """The KEM implementations in and below a folder, and what could not be read there."""
    # A link within a tree keeps its place there; one from outside leads into the tree.
    in_tree = supercop.OPERATIONS.keys() & path.absolute().parts
    top = Path(os.path.abspath(path)) if in_tree else path.resolve()
    unreadable: list[Unreadable] = []

    def leave_out(folder: Path, message: str) -> Unreadable:
        parts = (top.parent.name, top.name, *folder.relative_to(top).parts)
        return Unreadable(folder, message, frozenset(map(plain, parts)))

    def note(folder: Path, error: OSError) -> None:
        unreadable.append(leave_out(folder, f"{shown(folder)}: {error.strerror}"))

    def attempt(folder: Path) -> FolderContents | Unreadable:
        try:
            (folder / "api.h").read_bytes()
            found = _read(folder, top, target)
            entries_of(found)  # a size out of range concerns this folder alone
        except OSError as error:
            return leave_out(folder, f"{shown(Path(error.filename or folder))}: {error.strerror}")
        except InputError as error:
            return leave_out(folder, str(error))
        return found

    walked = (folder for start in _starts(top) for folder, _ in walk(start, note))
    folders = [folder for folder in walked if os.path.lexists(folder / "api.h")]
    folders = [folder for folder in folders if not _is_signature(folder)]
    with ThreadPoolExecutor(machine.cores()) as pool:  # some need the compiler for their sizes
        outcomes = list(pool.map(attempt, folders))
    unreadable += [each for each in outcomes if isinstance(each, Unreadable)]
    if found := [each for each in outcomes if isinstance(each, FolderContents)]:
        return found, unreadable
    if unreadable:
        raise InputError(unreadable[0].message)
    raise InputError(
        f"{shown(path)}: there is no scheme.toml in this folder, and no api.h of a KEM in or "
        "below it, as SUPERCOP, PQClean and NIST packages have. For other code, write a scheme.toml"
    )


def _starts(top: Path) -> list[Path]:
    """A tree holds many other operations. Encryption is imported from SUPERCOP's alone."""
    names = ["crypto_kem"] if nist.package_of(top / "crypto_encrypt") else supercop.OPERATIONS
    return [top / name for name in names if (top / name).is_dir()] or [top]


def _is_signature(folder: Path) -> bool:
    """Some packages hold a signature scheme beside their KEM."""
    api = text_of(folder / "api.h")
    return "crypto_sign" in api and "crypto_kem" not in api and "CIPHERTEXTBYTES" not in api


def _read(folder: Path, top: Path, target: Target) -> FolderContents:
    if "PQCLEAN_" in text_of(folder / "api.h") and not supercop.has_checksums(folder.parent):
        return pqclean.read(folder, target)
    if nist.package_of(folder) or not supercop.recognises(folder):
        return nist.read(folder, target)
    return supercop.read(folder, top, target)
