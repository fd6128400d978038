"""Rust and Go for the tests. Standard library only: the launcher uses it first."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from kembench.host.paths import cache_root

# By language: the command that prints its version, the least one, and its conda-forge package.
_TOOLCHAINS = {
    "rust": (("cargo", "--version"), (1, 91), "rust"),
    "go": (("go", "version"), (1, 26), "go-nocgo"),
}


def _folder(language: str) -> Path:
    return cache_root() / language


def search_path(language: str) -> str | None:
    """A PATH with a toolchain that is recent enough: the system's, or else the installed one."""
    (program, *arguments), least, _ = _TOOLCHAINS[language]
    usual = os.environ.get("PATH", os.defpath)
    for path in (usual, f"{_folder(language) / 'bin'}{os.pathsep}{usual}"):
        if found := shutil.which(program, path=path):
            said = subprocess.run([found, *arguments], capture_output=True, text=True, check=False)
            version = re.search(r"(\d+)\.(\d+)", said.stdout)
            if version and tuple(map(int, version.groups())) >= least:
                return path
    return None


def install_commands() -> list[list[str]]:
    """For those that are missing. Debian 12's are too old, so they come from conda-forge."""
    options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
    commands = []
    for language, (_, (major, minor), name) in _TOOLCHAINS.items():
        if search_path(language) is None:
            wanted = [f"--prefix={_folder(language)}", f"{name}>={major}.{minor}"]
            commands.append(["micromamba", "create", *options, *wanted])
    return commands
