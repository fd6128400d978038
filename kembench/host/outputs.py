"""Folders that kembench shares with its user, where it replaces and removes only what it wrote."""

import contextlib
import fcntl
import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kembench.errors import InputError
from kembench.host.files import as_bytes, file_sha256, prepare_folder, replacing, write_atomically
from kembench.host.paths import shown

LEDGER = ".kembench-files.json"

# For each file its digest; while it is being replaced, the old one and the new.
Ledger = dict[str, list[str]]


class OutputFolder:
    """A file is ours if the ledger has its digest, so one that the user has edited is theirs."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Writes all of them, or none if one would replace a file that is not ours."""
        with self._ledger() as ledger:
            self._write(files, ledger)

    def replace_all(self, files: Mapping[str, str | bytes]) -> None:
        """Also removes what else we once wrote here."""
        with self._ledger() as ledger:
            self._write(files, ledger)
            inside = self._folder.resolve()
            for name in ledger.keys() - files.keys():
                path = self._folder / name
                if self._is_ours(name, ledger) and path.resolve().is_relative_to(inside):
                    path.unlink()
                del ledger[name]

    def write_stream(self, name: str, chunks: Iterable[bytes]) -> None:
        """For a file that may not fit into memory."""
        with self._ledger() as ledger:
            digest = hashlib.sha256()
            with replacing(self._folder / name) as file:
                for chunk in chunks:
                    file.write(chunk)
                    digest.update(chunk)
                self._claim({name: digest.hexdigest()}, ledger)
            ledger[name] = [digest.hexdigest()]

    def adopt(self, files: Iterable[Path]) -> None:
        """Takes files as ours that are known to be so by other means."""
        with self._ledger() as ledger:
            for file in files:
                ledger[file.relative_to(self._folder).as_posix()] = [file_sha256(file)]

    def _write(self, files: Mapping[str, str | bytes], ledger: Ledger) -> None:
        digests = {name: hashlib.sha256(as_bytes(files[name])).hexdigest() for name in files}
        self._claim(digests, ledger)
        for name, content in files.items():
            write_atomically(self._folder / name, content)
            ledger[name] = [digests[name]]

    def _claim(self, digests: Mapping[str, str], ledger: Ledger) -> None:
        """The ledger is saved first, so that an interruption leaves no file of ours unlisted."""
        claimed = {name: [*ledger.get(name, []), digest] for name, digest in digests.items()}
        for name in digests:
            path = self._folder / name
            if os.path.lexists(path) and not self._is_ours(name, claimed):
                cause = (
                    "was changed since kembench wrote it" if name in ledger else "is not kembench's"
                )
                raise InputError(
                    f"{shown(path)} {cause}, and is left as it is. Move it, or write elsewhere."
                )
        ledger |= claimed
        self._save(ledger)

    def _is_ours(self, name: str, ledger: Ledger) -> bool:
        path = self._folder / name
        return path.is_file() and file_sha256(path) in ledger.get(name, [])

    @contextlib.contextmanager
    def _ledger(self) -> Iterator[Ledger]:
        """Two commands that write to one folder take turns."""
        prepare_folder(self._folder)
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            with contextlib.suppress(OSError):  # NFS cannot lock a folder
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            try:
                ledger = TypeAdapter(Ledger).validate_json((self._folder / LEDGER).read_bytes())
            except (OSError, ValidationError):
                ledger = {}
            yield ledger
            self._save(ledger)
        finally:
            os.close(descriptor)

    def _save(self, ledger: Ledger) -> None:
        write_atomically(self._folder / LEDGER, json.dumps(ledger, indent=1) + "\n")


def require_free(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and (not folder.is_dir() or any(folder.iterdir()))):
        raise InputError(f"{shown(folder)} exists already, and is left as it is")


def write_new_folder(folder: Path, files: Mapping[str, str]) -> None:
    """All of it or nothing. An empty folder is filled in place, as a shell may be in it."""
    require_free(folder)
    partial = folder if folder.exists() else folder.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        for name, text in files.items():
            write_atomically(partial / name, text)
        if partial != folder:
            partial.rename(folder)
    finally:
        if partial != folder:
            shutil.rmtree(partial, ignore_errors=True)
