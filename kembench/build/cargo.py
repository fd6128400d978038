"""Keeping cargo's compiled crates from one command to the next, with contents as the judge.

cargo goes by time stamps, and so misses a file that was changed and looks old. Beside each crate,
rustc lists the files that it read. A crate is deleted before the build unless all of those are as
they were, and cargo then compiles it and its dependents again. A build script may read anything, so
it always runs again.
"""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from kembench.host.files import file_sha256, write_atomically
from kembench.host.paths import short_digest

# Other commands may compile in another folder, where rustc's relative paths would mean other files.
_PLAIN_COMMAND = re.compile(r"cargo( \+\S+)? (build|rustc)(?!.*--manifest-path)[\w .,=+/-]*")
_WORD = re.compile(r"(?:\\ |[^ ])+")


@contextlib.contextmanager
def cached(command: str, folder: Path, copy: Path) -> Iterator[list[str]]:
    """Gives the variables for a command that runs in `folder`, within the fresh `copy`."""
    cache = copy.with_name(f"{copy.name}-cargo")
    if not _PLAIN_COMMAND.fullmatch(command) or set("{}") & set(str(cache)):  # cargo expands those
        yield []
        return
    bases = [each for each in (folder, *folder.parents) if each.is_relative_to(copy)]
    record = cache / "kembench-digests.json"
    try:
        known = json.loads(record.read_text())
        record.unlink()  # after an interrupted build, nothing is known
    except (OSError, ValueError):
        known = {}
    if not known:
        shutil.rmtree(cache, ignore_errors=True)
    for listing, outputs, digest in _crates(cache, bases):
        if known.get(str(listing)) != digest:
            for output in outputs:
                output.unlink(missing_ok=True)
    for marker in list(cache.rglob("root-output")):
        shutil.rmtree(marker.parent)
    yield [f"CARGO_BUILD_BUILD_DIR={cache}"]  # a cargo before 1.91 ignores it, and starts anew
    digests = {str(listing): digest for listing, _, digest in _crates(cache, bases)}
    write_atomically(record, json.dumps(digests))


def _crates(cache: Path, bases: list[Path]) -> Iterator[tuple[Path, list[Path], str]]:
    """Each list of rustc's, the files that were made, and a digest of those that were read.

    A relative path starts at the root of cargo's workspace, which is one of `bases`.
    """
    for listing in sorted(filter(Path.is_file, cache.rglob("*.d"))):
        outputs, sources = [], set()
        for line in os.fsdecode(listing.read_bytes()).splitlines():
            output, separator, names = line.partition(": ")
            if separator and Path(output).is_relative_to(cache):
                outputs.append(Path(output))
                sources |= {word.replace("\\ ", " ") for word in _WORD.findall(names)}
        files = sorted({base / name for base in bases for name in sources})
        digests = (f"{file} {file_sha256(file)}" for file in files if file.is_file())
        yield listing, outputs, short_digest(*digests)
