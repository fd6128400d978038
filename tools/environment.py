"""The virtual environment: where it is, what it lacks, and the variables that it runs with."""

import hashlib
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.host.paths import build_root, can_write, short_digest

ROOT = Path(__file__).resolve().parent.parent
RUN_LOCK = ROOT / "requirements.lock"
DEVELOPMENT_LOCK = ROOT / "requirements-dev.lock"


@dataclass(frozen=True)
class Environment:
    folder: Path

    @classmethod
    def for_locks(cls, locks: Sequence[Path]) -> "Environment":
        """The checkout's own, unless that lacks something and is read-only."""
        usual = cls(ROOT / ".venv")
        if can_write(usual.folder) or not usual.lacking(locks):
            return usual
        return cls(build_root() / f"venv-{short_digest(str(ROOT))}")

    @property
    def python(self) -> Path:
        return self.folder / "bin" / "python"

    def _stamp(self, lock: Path) -> Path:
        """The file that marks this lock as installed, for this checkout and this Python."""
        content = lock.read_bytes() + os.fsencode(f"{ROOT} {sys.version_info[:2]}")
        return self.folder / f"installed-{lock.stem}-{hashlib.sha256(content).hexdigest()[:16]}"

    def exists(self) -> bool:
        """False also if it is another user's, whose Python the caller may not run."""
        return os.access(self.python, os.X_OK) and os.path.exists(self._stamp(RUN_LOCK))

    def lacking(self, locks: Sequence[Path]) -> list[Path]:
        if not self.exists():
            return list(locks)
        return [lock for lock in locks if not self._stamp(lock).exists()]

    def commands(self, locks: Sequence[Path]) -> list[list[str]]:
        """Those that install these lacking locks. `finish` must follow."""
        if not locks:
            return []
        pip = [str(self.python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        pip += ["--no-compile", "--no-deps", *(f"--requirement={lock}" for lock in locks)]
        if self.exists():
            return [pip]
        return [[sys.executable, "-m", "venv", "--clear", str(self.folder)], pip]

    def finish(self, locks: Sequence[Path]) -> None:
        import compileall

        # Puts the checkout on the path, for kembench and for users' own scripts.
        for packages in self.folder.glob("lib/python*/site-packages"):
            (packages / "kembench.pth").write_bytes(os.fsencode(f"{ROOT}\n"))
            # pip would use one core, and compile the packages' own tests too.
            tests = re.compile(re.escape(str(packages)) + "/.*/tests/")
            compileall.compile_dir(packages, rx=tests, quiet=2, workers=0)
        # Under PYTHONDONTWRITEBYTECODE each start would compile them, for 0.4 s.
        for package in ("kembench", "tools"):
            if can_write(ROOT / package):
                compileall.compile_dir(ROOT / package, quiet=2)
        for lock in locks:
            self._stamp(lock).touch()


def variables() -> dict[str, str]:
    """The caller's, and in a read-only checkout those that move each cache to the build folder."""
    if can_write(ROOT):
        return dict(os.environ)
    caches = build_root() / "caches"
    moved = {
        "HYPOTHESIS_STORAGE_DIRECTORY": str(caches / "hypothesis"),
        "MPLCONFIGDIR": str(caches / "matplotlib"),
        "MYPY_CACHE_DIR": str(caches / "mypy"),
        "RUFF_CACHE_DIR": str(caches / "ruff"),
        "PYTEST_ADDOPTS": "-p no:cacheprovider",
    }
    # Python then looks for all bytecode there, which pays only if it may also write it.
    if not sys.dont_write_bytecode and not (ROOT / "kembench" / "__pycache__").is_dir():
        moved["PYTHONPYCACHEPREFIX"] = str(caches / "python")
    return moved | dict(os.environ)
