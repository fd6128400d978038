"""Where plug-ins run. Standard library only: the launcher uses it first.

A target names its compiler, its recipe in `build`, and its way of measuring in `stages.bench`. The
recipe gives a runner of the byte protocol, so no stage needs to know which target is in use.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from kembench.host import machine, system
from kembench.host.features import FEATURES


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    compiler: str
    recipe: str
    measuring: str
    language: str = "c"
    flags: tuple[str, ...] | None = None  # in place of those of a shared library
    most_cases: int | None = None  # in one comparison, where an emulator is too slow for more

    def __reduce__(self) -> tuple[Callable[[str], "Target"], tuple[str]]:
        """Targets are compared by identity, which must hold in a cluster's job too."""
        return _named, (self.name,)

    @property
    def architecture(self) -> str:
        return machine.architecture() if self is NATIVE else self.name

    @property
    def features(self) -> list[str]:
        """An emulator has every feature of its architecture."""
        if self is NATIVE:
            return machine.features()
        return [name for name, feature in FEATURES.items() if feature.architecture == self.name]

    @functools.cached_property
    def missing_packages(self) -> list[str]:
        return [package.name for package in system.missing(system.packages_of(self.name))]

    @property
    def why_unavailable(self) -> str:
        return f"needs apt-get install {' '.join(self.missing_packages)}"


NATIVE = Target("native", "this machine", "gcc", "shared library", "paired race")
CORTEX_M4 = Target(
    "cortex-m4",
    "an emulated Cortex-M4 (QEMU's mps2-an386)",
    "arm-none-eabi-gcc",
    "firmware",
    "board count",
    flags=("-O3", "-mcpu=cortex-m4", "-mthumb", "-ffunction-sections", "-fdata-sections"),
    most_cases=100,
)
AARCH64 = Target(
    "aarch64",
    "emulated 64-bit Arm Linux (qemu-user)",
    "aarch64-linux-gnu-gcc",
    "emulated library",
    "emulator count",
    most_cases=100,
)
JVM = Target(
    "jvm", "the Java virtual machine", "javac", "jar", "jmh", "java", flags=("--release", "17")
)

TARGETS = {target.name: target for target in (NATIVE, CORTEX_M4, AARCH64, JVM)}
OTHER_TARGETS = {name: target for name, target in TARGETS.items() if target is not NATIVE}

# The STM32F4DISCOVERY of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI", section 7.2.
BOARD_RAM = 196 * 1024
BOARD_FLASH = 1024 * 1024


def _named(name: str) -> Target:
    return TARGETS[name]
