"""What this machine is, and which instruction sets it has."""

import contextlib
import ctypes
import functools
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

from kembench.host.features import ARCHITECTURES, FEATURES


def _read(path: str) -> str:
    try:
        return Path(path).read_text().strip()
    except OSError:
        return ""


@functools.cache
def _cpuinfo() -> dict[str, str]:
    lines = (line.partition(":") for line in _read("/proc/cpuinfo").split("\n\n")[0].splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def architecture() -> str:
    return platform.machine()


def features() -> list[str]:
    here = architecture()
    if here not in ARCHITECTURES:
        return []
    return list(_features_in(here, _cpuinfo().get(ARCHITECTURES[here].cpuinfo, "")))


def all_features() -> str:
    """As the kernel lists them, with those that no manifest can ask for."""
    known = ARCHITECTURES.get(architecture())
    return _cpuinfo().get(known.cpuinfo, "") if known else ""


@functools.cache
def _features_in(here: str, line: str) -> list[str]:
    words = line.split()
    return [name for name, f in FEATURES.items() if f.architecture == here and f.cpuinfo in words]


def has_header(name: str) -> bool:
    """Looks where the compiler would, without the wait for running it."""
    added = f"{os.environ.get('CPATH', '')}:{os.environ.get('C_INCLUDE_PATH', '')}".split(":")
    usual = ("/usr/local/include", f"/usr/include/{platform.machine()}-linux-gnu", "/usr/include")
    return any(Path(folder, name).is_file() for folder in (*added, *usual) if folder)


def cores() -> int:
    """Not every cluster confines a job to the cores that it was given."""
    allowed = len(os.sched_getaffinity(0))
    return min(allowed, int(os.environ.get("SLURM_CPUS_ON_NODE", allowed)))


def has_idle_core() -> bool:
    """At this moment. The fourth field of the file starts with the number of runnable tasks."""
    runnable = re.search(r"(\d+)/", _read("/proc/loadavg"))
    return runnable is not None and int(runnable[1]) < (os.cpu_count() or 1)


@contextlib.contextmanager
def on_one_core() -> Iterator[None]:
    """Keeps this thread where it is, with the children that it starts. That suits processes that
    take turns, since waking an idle core of a virtual machine takes longer than a KEM's call."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {ctypes.CDLL(None).sched_getcpu()})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def cpu() -> str:
    info = _cpuinfo()
    name = info.get("model name") or platform.machine()
    # Virtual machines often hide the product name; these two numbers still give the core.
    if "cpu family" in info and "model" in info:
        name += f" (family {info['cpu family']}, model {info['model']})"
    elif "CPU implementer" in info and "CPU part" in info:  # Arm's counterparts
        name += f" (implementer {info['CPU implementer']}, part {info['CPU part']})"
    return name


def is_virtual() -> bool:
    return "hypervisor" in _cpuinfo().get("flags", "").split()


def governor() -> str | None:
    return _read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor") or None


def operating_system() -> str:
    try:
        name = platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        name = platform.system()
    return f"{name}, kernel {platform.release()}"
