"""Where the shipped sources are, and where output goes."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_INSTALLED = (_PACKAGE / "_data").is_dir()


def data_root() -> Path:
    """The read-only folder that holds schemes, harness, ctcheck, kat and reports."""
    return _PACKAGE / "_data" if _INSTALLED else _PACKAGE.parent


def can_write(folder: Path) -> bool:
    """Whether the caller may write in it, or create it."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))
    return os.access(nearest, os.W_OK | os.X_OK)


def build_root() -> Path:
    if override := os.environ.get("KEMBENCH_BUILD"):
        return Path(override).resolve()
    if not _INSTALLED and can_write(data_root() / "build"):
        return data_root() / "build"
    return cache_root() / short_digest(str(_PACKAGE))


def reusable_builds() -> list[Path]:
    """Other build folders, whose objects and analyses need not be made again."""
    names = os.environ.get("KEMBENCH_REUSE", "").split(os.pathsep)
    return [Path(name).resolve() for name in names if name]


def here_or_reused(file: Path) -> Path:
    """Where to read a file of the build folder that is named after all that decides it."""
    others = (folder / file.relative_to(build_root()) for folder in reusable_builds())
    return next((each for each in (file, *others) if os.path.exists(each)), file)


def cache_root() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "kembench"


def short_digest(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join(parts))).hexdigest()[:12]


def as_text(name: str | Path) -> str:
    """A file name need not be UTF-8, but JSON must."""
    return str(name).encode(errors="replace").decode()


def shown(path: Path) -> str:
    """A path as short as the current directory allows."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


@dataclass(frozen=True)
class Output:
    results: Path
    reports: Path

    @classmethod
    def under(cls, out: Path | None) -> "Output":
        if out is None and not _INSTALLED:
            return cls(data_root() / "results", data_root() / "reports" / "out")
        base = (out or Path.cwd()).resolve()
        return cls(base / "results", base / "reports")
