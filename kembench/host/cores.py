"""The kind of core that timing runs on, where a CPU has several. Standard library only."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path

SYSFS = Path("/sys")
VARIABLE = "KEMBENCH_CPUS"  # as in harness/counter.c

_INTEL_NAMES = {"cpu_core": "P-cores", "cpu_atom": "E-cores", "cpu_lowpower": "low-power E-cores"}
# The favoured cores of one kind boost a few percent higher than the others. Compact and low-power
# cores, which share a design with larger ones, are a quarter or more slower.
_SAME_SPEED = 0.85


@dataclass(frozen=True)
class CoreKind:
    name: str
    cpus: tuple[int, ...]

    @property
    def cpu_list(self) -> str:
        return ",".join(map(str, self.cpus))


@dataclass(frozen=True)
class _Core:
    design: str  # empty if the kernel does not tell
    capacity: int  # the scheduler's measure of its speed, or 0
    top_khz: int  # or 0

    def is_like(self, other: "_Core") -> bool:
        slower, faster = sorted((self.top_khz, other.top_khz))
        return self.design == other.design and slower >= _SAME_SPEED * faster


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def parse_cpu_list(text: str) -> list[int]:
    """The kernel's form, as in "0-3,8"."""
    cpus: list[int] = []
    for span in filter(None, text.split(",")):
        first, _, last = span.partition("-")
        cpus += range(int(first), int(last or first) + 1)
    return cpus


def _online_cores() -> dict[int, _Core]:
    intel_designs = {
        cpu: name
        for unit, name in _INTEL_NAMES.items()
        for cpu in parse_cpu_list(_read(SYSFS / "bus/event_source/devices" / unit / "cpus"))
    }
    cores = {}
    for cpu in parse_cpu_list(_read(SYSFS / "devices/system/cpu/online")):
        folder = SYSFS / f"devices/system/cpu/cpu{cpu}"
        design = intel_designs.get(cpu, "")
        if midr := _read(folder / "regs/identification/midr_el1"):
            design = f"cores of part {int(midr, 16) >> 4 & 0xFFF:#05x}"
        capacity = int(_read(folder / "cpu_capacity") or 0)
        cores[cpu] = _Core(design, capacity, int(_read(folder / "cpufreq/cpuinfo_max_freq") or 0))
    return cores


@functools.cache
def timing_cores() -> CoreKind | None:
    """The fastest kind among the CPUs that this process may use. None if all cores are alike."""
    cores = _online_cores()
    allowed = {cpu: cores[cpu] for cpu in sorted(os.sched_getaffinity(0)) if cpu in cores}
    if not allowed:
        return None
    fastest = max(
        allowed.values(), key=lambda core: (core.design == "P-cores", core.capacity, core.top_khz)
    )
    unlike = [core for core in cores.values() if not core.is_like(fastest)]
    if not unlike:
        return None
    name = fastest.design or "cores"
    if any(core.design == fastest.design for core in unlike):
        top_khz = max(core.top_khz for core in cores.values() if core.is_like(fastest))
        name += f" of up to {top_khz / 1e6:.1f} GHz"
    return CoreKind(name, tuple(cpu for cpu, core in allowed.items() if core.is_like(fastest)))


def kind_name() -> str | None:
    kind = timing_cores()
    return kind.name if kind else None


def environment() -> dict[str, str]:
    """Tells each timing program of the harness where it may pin itself."""
    kind = timing_cores()
    return {VARIABLE: kind.cpu_list if kind else ""}


def confinement() -> list[str]:
    """Put before a timing command that is not the harness's."""
    kind = timing_cores()
    return ["taskset", "--cpu-list", kind.cpu_list] if kind else []
