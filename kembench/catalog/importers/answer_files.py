"""Which of a package's .rsp files belong to an implementation."""

import contextlib
import filecmp
import itertools
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.catalog.importers.api import Api
from kembench.catalog.importers.names import plain
from kembench.catalog.importers.nist_names import Names, package_of
from kembench.catalog.importers.sources import walk

_ANSWER_FOLDER = re.compile(
    r"kats?([_ -].*)?|.*[_ -]kats?|test[_ -]?vectors|known[_ -]?answer.*", re.I
)
_OF_NO_KEM = re.compile(r"PQC(sign|encrypt)KAT", re.IGNORECASE)
_FILLER = re.compile(r"kats?|kem|crypto|pqckemkat|rsp|implemen\w+|additional|tests?|vectors?")
_LEVELS_UP = 4


@dataclass(frozen=True)
class Answers:
    files: Sequence[Path] = ()
    # Where the names leave the variant open: the first file, or one of these.
    instead: Sequence[Path] = ()


def files_in(top: Path) -> list[Path]:
    files = (at / name for at, names in walk(top) for name in names)
    return [file for file in files if is_answer_file(file.name)]


def is_answer_file(name: str) -> bool:
    return name.lower().endswith(".rsp") and not _OF_NO_KEM.match(name)


def files_near(folder: Path) -> tuple[Path, list[Path]]:
    """The top of the package and its files: all of NIST's layout, or the nearest KAT/ above."""
    if package := package_of(folder):
        return package, files_in(package)
    inside = files_in(folder)
    for below, above in zip((folder, *folder.parents), folder.parents[:_LEVELS_UP], strict=False):
        if (below / ".git").exists():
            break
        with contextlib.suppress(OSError):
            named = (above / name for name in sorted(os.listdir(above)))
            places = (place for place in named if _ANSWER_FOLDER.fullmatch(place.name))
            if files := [file for place in places for file in files_in(place)]:
                return above, list(dict.fromkeys([*inside, *files]))
    return folder, inside


def choose(
    folder: Path, near: tuple[Path, list[Path]], names: Names, scheme: str, api: Api, *, alone: bool
) -> Answers:
    """Variants often share their sizes, so a file's folder or title has to name the scheme.

    `alone` says that the folder builds no other parameter set.
    """
    top, files = near
    size = api.sizes["sk"]
    sized = [file for file in files if re.search(rf"(?<!\d){size}(?!\d)", file.stem)] or [
        file
        for file in files
        if not re.search(r"KAT_\d+$", file.stem, re.I) and _lengths(file).get("sk", size) == size
    ]
    if not sized:  # If only sk differs, api.h is wrong about it, and `kat` says so.
        rest = {part: api.sizes[part] for part in ("pk", "ct")}
        sized = [file for file in files if rest.items() <= _lengths(file).items()]
    titles = {scheme, plain(scheme), plain(api.title or scheme)}
    ours = _words(folder.relative_to(top), names.implementation, scheme, api.title or "")

    def words(file: Path) -> set[str]:
        stem = re.sub(r"(?i)(?<=KAT)_\d+", "", file.stem)
        return _words(file.parent.relative_to(top), stem)

    def is_titled(file: Path) -> bool:
        return _title(file) in titles

    inside = [file for file in sized if file.is_relative_to(folder)]
    if not alone and len(inside) > 1:
        inside = list(filter(is_titled, inside)) or inside
    inside.sort(key=lambda file: (not is_titled(file), len(words(file) - ours)))
    if _are_of_variants(inside):
        return Answers(inside[:1], inside[1:])
    others = [file for file in sized if not file.is_relative_to(folder)]
    for qualifier in names.qualifiers:
        others = [f for f in others if qualifier in plain(f"{f.relative_to(top)}") + _title(f)]
    chosen = [file for file in others if plain(scheme) in map(plain, (file.parent.name, file.stem))]
    if not chosen and not inside:
        chosen = list(filter(is_titled, others))
    if not chosen and len(sized) == 1 and _may_be_untitled_for(sized[0], folder, titles, size):
        chosen = others
    # Another implementation's copy is that one's business, if there is any other.
    fewest = min((len(words(file) - ours) for file in chosen), default=0)
    chosen = [file for file in chosen if len(words(file) - ours) == fewest]
    apart = [file for file in chosen if not package_of(file.parent)]
    if len(taken := [*inside, *apart] or chosen[:1]) != 1:
        return Answers(taken)
    return Answers(taken, [file for file in others if words(taken[0]) < words(file) <= ours])


def _are_of_variants(files: Sequence[Path]) -> bool:
    """Files that answer one seed differently cannot all be of one scheme."""
    records = [b"".join(_first_lines(file, 9)).partition(b"seed = ")[2].split() for file in files]
    return any(record[:1] == records[0][:1] and record != records[0] for record in records)


def _may_be_untitled_for(file: Path, folder: Path, titles: set[str], size: int) -> bool:
    """Outside NIST's layout, a KAT/ further up may be that of another scheme."""
    if str(size) not in file.stem:
        return False
    title = _title(file)
    return bool(package_of(folder)) or any(title in each or each in title for each in titles)


def unused(files: Iterable[Path], used: Iterable[Path]) -> list[Path]:
    """A copy of a file that is used counts as used."""
    taken = set(used)

    def is_copy(file: Path) -> bool:
        with contextlib.suppress(OSError):
            return any(filecmp.cmp(file, each) for each in taken if each.name == file.name)
        return False

    return [file for file in files if file not in taken and not is_copy(file)]


def _words(*texts: str | Path) -> set[str]:
    words = re.findall("[a-z0-9+]+", " ".join(map(str, texts)).lower())
    short = (re.sub("^(ref)erence$|^(opt)imi[sz]ed$", r"\1\2", word) for word in words)
    return {word for word in short if not _FILLER.fullmatch(word)}


def _first_lines(file: Path, count: int) -> list[bytes]:
    with contextlib.suppress(OSError), file.open("rb") as opened:
        return list(itertools.islice(opened, count))
    return []


def _title(file: Path) -> str:
    line = b"".join(_first_lines(file, 1))
    return plain(line.decode(errors="ignore")) if re.match(rb"#\s*\w", line) else ""


def _lengths(file: Path) -> dict[str, int]:
    """Of the fields of its first record."""
    fields = re.findall(rb"(?m)^(\w+) = (\w+)", b"".join(_first_lines(file, 9)))
    return {name.decode(): len(digits) // 2 for name, digits in fields}
