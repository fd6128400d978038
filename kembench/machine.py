"""What this machine is, and which instruction sets it has."""

import functools
import os
import platform
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Feature:
    flag: str  # for the compiler
    cpuinfo: str
    in_valgrind: bool = True


FEATURES = {
    "ssse3": Feature("-mssse3", "ssse3"),
    "sse4.1": Feature("-msse4.1", "sse4_1"),
    "sse4.2": Feature("-msse4.2", "sse4_2"),
    "popcnt": Feature("-mpopcnt", "popcnt"),
    "avx": Feature("-mavx", "avx"),
    "avx2": Feature("-mavx2", "avx2"),
    "fma": Feature("-mfma", "fma"),
    "bmi1": Feature("-mbmi", "bmi1"),
    "bmi2": Feature("-mbmi2", "bmi2"),
    "aes": Feature("-maes", "aes"),
    "pclmul": Feature("-mpclmul", "pclmulqdq"),
    "sha": Feature("-msha", "sha_ni", in_valgrind=False),
    "vaes": Feature("-mvaes", "vaes", in_valgrind=False),
    "vpclmulqdq": Feature("-mvpclmulqdq", "vpclmulqdq", in_valgrind=False),
    "avx512f": Feature("-mavx512f", "avx512f", in_valgrind=False),
    "avx512bw": Feature("-mavx512bw", "avx512bw", in_valgrind=False),
    "avx512vl": Feature("-mavx512vl", "avx512vl", in_valgrind=False),
}


def _read(path: str) -> str:
    try:
        return Path(path).read_text().strip()
    except OSError:
        return ""


@functools.cache
def _cpuinfo() -> dict[str, str]:
    lines = (line.partition(":") for line in _read("/proc/cpuinfo").split("\n\n")[0].splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def features() -> list[str]:
    flags = _cpuinfo().get("flags", "").split() if platform.machine() == "x86_64" else []
    return [name for name, feature in FEATURES.items() if feature.cpuinfo in flags]


def has_header(name: str) -> bool:
    """Looks where the compiler would, without the wait for running it."""
    added = f"{os.environ.get('CPATH', '')}:{os.environ.get('C_INCLUDE_PATH', '')}".split(":")
    usual = ("/usr/local/include", f"/usr/include/{platform.machine()}-linux-gnu", "/usr/include")
    return any(Path(folder, name).is_file() for folder in (*added, *usual) if folder)


def cores() -> int:
    return len(os.sched_getaffinity(0))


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
