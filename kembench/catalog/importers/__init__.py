"""Folders in SUPERCOP's, PQClean's and NIST's layouts; docs/importing.md is the manual."""

import os
import re
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kembench.catalog.found import FolderContents, NothingRead, Unreadable
from kembench.catalog.imported import entries_of
from kembench.catalog.importers import answer_files, nist, pqclean, supercop
from kembench.catalog.importers.makefiles import makefile_in
from kembench.catalog.importers.names import plain
from kembench.catalog.importers.nist_names import package_of
from kembench.catalog.importers.sources import BESIDE_THE_CODE, Survey, text_of, walk
from kembench.errors import InputError, KembenchError
from kembench.host import machine
from kembench.host.paths import shown
from kembench.host.progress import say
from kembench.host.targets import Target

_OF_A_KEM = re.compile(r"crypto_kem|CRYPTO_[A-Z]*BYTES|PUBLICKEYBYTES")
_NIST_SIZE = re.compile(r"#\s*define\s+CRYPTO_CIPHERTEXTBYTES\b")
_FILES_NAMED = 4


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

    def attempt(folder: Path) -> Sequence[FolderContents | Unreadable]:
        try:
            if os.path.lexists(folder / "api.h"):
                (folder / "api.h").read_bytes()
            found = _read(folder, top, target)
            for each in found:
                entries_of(each)  # a size out of range concerns this folder alone
        except OSError as error:
            return [leave_out(folder, f"{shown(Path(error.filename or folder))}: {error.strerror}")]
        except KembenchError as error:
            return [leave_out(folder, str(error))] if _may_hold_a_kem(folder) else []
        return found

    walked = (folder for start in _starts(top) for folder, _ in walk(start, note))
    folders = [folder for folder in walked if os.path.lexists(folder / "api.h")]
    folders = [folder for folder in folders if not _is_signature(folder)]
    folders = folders or _without_api_h(top)
    with ThreadPoolExecutor(machine.cores()) as pool:  # some need the compiler for their sizes
        outcomes = [each for outcome in pool.map(attempt, folders) for each in outcome]
    unreadable += [each for each in outcomes if isinstance(each, Unreadable)]
    if found := [each for each in outcomes if isinstance(each, FolderContents)]:
        if any(each.layout == "nist" for each in found):
            _mention_unused_answers(top, found)
        return found, unreadable
    if unreadable:
        others = f"\n{len(unreadable) - 1} more cannot be read either." if unreadable[1:] else ""
        raise NothingRead(unreadable[0].message + others, unreadable)
    message = (
        f"{shown(path)}: there is no scheme.toml in this folder, and no api.h of a KEM in or "
        f"below it, as SUPERCOP, PQClean and NIST packages have.\n{_next_step(path)}"
    )
    raise NothingRead(message, [leave_out(top, message)])


def _without_api_h(top: Path) -> list[Path]:
    """The innermost folders that have a Makefile, and NIST's sizes in a header of another name."""
    roots = set()
    for folder, names in walk(top):
        if any(map(BESIDE_THE_CODE.fullmatch, folder.relative_to(top).parts)):
            continue
        if any(_NIST_SIZE.search(text_of(folder / n)) for n in names if n.endswith(".h")):
            near = (up for up in (folder, *folder.parents[:2]) if up.is_relative_to(top))
            roots.update([up for up in near if makefile_in(up)][:1])
    return sorted(roots)


def _next_step(folder: Path) -> str:
    return f"To draft a manifest for it: kembench new NAME --wrap {shlex.quote(shown(folder))}"


def _mention_unused_answers(top: Path, found: Sequence[FolderContents]) -> None:
    used = [file for each in found for file in (*each.vector_files, *each.other_vector_files)]
    if unused := answer_files.unused(answer_files.files_in(top), used):
        names = ", ".join(str(file.relative_to(top)) for file in unused[:_FILES_NAMED])
        more = f" and {len(unused) - _FILES_NAMED} more" if unused[_FILES_NAMED:] else ""
        say(
            f"{shown(top)}: no plug-in is checked against {names}{more}. A header may have to be "
            "edited to build that parameter set; `kat --vectors FILE` uses any file."
        )


def _starts(top: Path) -> list[Path]:
    """A tree holds many other operations. Encryption is imported from SUPERCOP's alone."""
    names = ["crypto_kem"] if package_of(top / "crypto_encrypt") else supercop.OPERATIONS
    return [top / name for name in names if (top / name).is_dir()] or [top]


def _is_signature(folder: Path) -> bool:
    """Some packages hold a signature scheme beside their KEM."""
    api = text_of(folder / "api.h")
    return "crypto_sign" in api and "crypto_kem" not in api and "CIPHERTEXTBYTES" not in api


def _may_hold_a_kem(folder: Path) -> bool:
    """api.h is also a common name for the header of something else."""
    if not os.path.lexists(folder / "api.h"):  # it was chosen for its sizes
        return True
    if "crypto_kem" in folder.parts or package_of(folder) or supercop.has_checksums(folder.parent):
        return True
    files = (file for file in Survey.of(folder).files if file.parent == folder)
    return any(_OF_A_KEM.search(text_of(file)) for file in files)


def _builds_by_itself(folder: Path) -> bool:
    """Some collections borrow SUPERCOP's folders, but neither its headers nor its checksums."""
    if not makefile_in(folder) or any(map(supercop.has_checksums, (folder, *folder.parents))):
        return False
    survey = Survey.of(folder)
    code = "\n".join(map(text_of, (*survey.files, makefile_in(folder) or folder)))
    named = "CRYPTO_NAMESPACE" not in code or re.search(r"(define\s+|-D\W*)CRYPTO_NAMESPACE", code)
    return bool(named) and not any(name.startswith("crypto_") for name in survey.foreign)


def _read(folder: Path, top: Path, target: Target) -> list[FolderContents]:
    if "PQCLEAN_" in text_of(folder / "api.h") and not supercop.has_checksums(folder.parent):
        return [pqclean.read(folder, target)]
    root, is_nist = nist.root_of(folder), package_of(folder) or not (folder / "api.h").exists()
    if not is_nist and supercop.recognises(folder) and not _builds_by_itself(root):
        return [supercop.read(folder, top, target)]
    try:
        return nist.read(folder, target)
    except InputError as error:
        raise InputError(f"{error}\n{_next_step(root)}") from None
