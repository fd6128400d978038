"""Reading files as people save them, and writing them atomically."""

import contextlib
import errno
import functools
import gzip
import hashlib
import io
import json
import os
import secrets
import shutil
import stat
import tempfile
import tomllib
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from kembench.errors import InputError
from kembench.host.paths import shown

MIB = 1 << 20


def read_text(path: Path, limit: int, *, errors: str = "strict") -> str:
    """The text of a UTF-8 file of at most `limit` bytes, gzipped or not, with LF line ends.

    `errors="replace"` is for other people's files, whose comments may hold a stray byte.
    """
    try:
        with path.open("rb") as file:
            compressed = file.peek(2)[:2] == b"\x1f\x8b"
            raw = (gzip.GzipFile(fileobj=file) if compressed else file).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{shown(path)}: {getattr(error, 'strerror', None) or error}") from None
    if len(raw) > limit:
        raise InputError(f"{shown(path)}: larger than the limit of {limit // MIB} MiB")
    if b"\0" in raw:
        raise InputError(f"{shown(path)}: has zero bytes, as UTF-16 has; save it as UTF-8 text")
    try:
        return io.TextIOWrapper(io.BytesIO(raw), "utf-8-sig", errors).read()
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        cause = f"the byte {error.object[error.start]:#04x} is not UTF-8; save the file as UTF-8"
        raise InputError(f"{shown(path)}:{line}: {cause}") from None


class Printed(float):
    """A number that remembers its digits, so that a quoted 4.10 stays 4.10."""

    def __init__(self, text: str) -> None:
        self.decimals = len(text.partition(".")[2]) if "e" not in text.lower() else None


def read_toml(path: Path, limit: int = MIB) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, limit), parse_float=Printed)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown(path)}: not valid TOML: {error}") from None


def parse_json(
    text: str, path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None
) -> Any:
    try:
        return json.loads(text, object_hook=object_hook)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown(path)}: not valid JSON: {error}") from None


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def folder_digest(folder: Path) -> str:
    """Of the Python in and just below the folder. Once in a process, as is the import."""
    digest = hashlib.sha256()
    for file in sorted([*folder.glob("*.py"), *folder.glob("*/*.py")]):
        if file.is_file():
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def prepare_folder(folder: Path) -> None:
    """Fails now, and not after the work, if nothing can be written there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{shown(folder)}: cannot create the folder: {error.strerror}") from None
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{shown(folder)}: cannot write to the folder")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to fill, which takes the place of `path` only if all goes well.

    It writes through links, and keeps the permissions of an existing file.
    """
    prepare_folder(path.parent)
    try:
        old = path.stat() if path.exists() else None
        if old and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        if old and (old.st_nlink > 1 or not stat.S_ISREG(old.st_mode)):
            yield from _through_copy(path)
        else:
            yield from _through_rename(Path(os.path.realpath(path)), old)
    except OSError as error:
        raise InputError(f"{shown(path)}: cannot write: {error.strerror}") from None


def _through_rename(path: Path, old: os.stat_result | None) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _through_copy(path: Path) -> Iterator[BinaryIO]:
    """A rename would cut a hard link, and would replace a device such as /dev/stdout."""
    with tempfile.TemporaryFile() as file:
        yield file
        file.seek(0)
        with path.open("wb") as target:
            shutil.copyfileobj(file, target)


def as_bytes(content: str | bytes) -> bytes:
    return content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(as_bytes(content))


def write_if_changed(path: Path, text: str) -> None:
    """Keeps the modification time of a file that already has this text."""
    if not path.is_file() or path.read_text("utf-8", "surrogateescape") != text:
        write_atomically(path, text)
