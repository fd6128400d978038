"""Installing system packages, and never at the cost of one that the user has."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence

from kembench.errors import ToolError
from kembench.host.system import Package, describe


def _install(packages: Sequence[Package]) -> list[str]:
    return ["install", "--no-install-recommends", *(package.name for package in packages)]


def _would_remove(packages: Sequence[Package]) -> list[str]:
    command = ["apt-get", "--simulate", *_install(packages)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return re.findall(r"^Remv (\S+)", done.stdout, re.MULTILINE)


def _without_conflicts(absent: list[Package], optional: Sequence[Package]) -> list[Package]:
    if not _would_remove(absent):
        return absent
    left_out: list[Package] = []
    for package in absent:
        if removed := _would_remove([package]):
            cause = f"installing {describe([package])} would remove {', '.join(removed)}"
            if package not in optional:
                raise ToolError(f"{cause}. Nothing was installed; --docker needs neither.")
            print(f"run.py: {cause}, so the tests that need it are skipped.", file=sys.stderr)
            left_out.append(package)
    # A compiler's library cannot be found without the compiler, so it would stay missing.
    programs = {package.program for package in left_out if package.program}
    return [p for p in absent if p not in left_out and p.compiler not in programs]


def commands(absent: list[Package], optional: Sequence[Package]) -> list[list[str]]:
    """Those that install the packages. One that is `optional` gives way to an installed one."""
    if not absent:
        return []
    if not shutil.which("apt-get"):
        raise ToolError(f"install these, as Debian calls them, and run again: {describe(absent)}")
    wanted = _without_conflicts(absent, optional)
    if not wanted:
        return []
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    if os.geteuid() != 0:
        if not shutil.which("sudo"):
            names = " ".join(package.name for package in wanted)
            raise ToolError(f"missing: {describe(wanted)}. As root: apt-get install {names}")
        apt = ["sudo", *apt]
    # The simulation knew only the package lists from before the update.
    return [[*apt, "update"], [*apt, "-y", "--no-remove", *_install(wanted)]]
