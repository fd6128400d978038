"""Where plug-ins run. Standard library only: the launcher uses it first.

A target is described here. Its recipe is in `build` and its way of measuring in `bench`; every
other stage sees one more runner of the byte protocol.
"""

import functools
from dataclasses import dataclass

from kembench.host import machine, system
from kembench.host.features import FEATURES


@dataclass(frozen=True)
class Target:
    name: str
    title: str
    compiler: str
    language: str = "c"
    flags: tuple[str, ...] | None = None  # in place of those of a shared library
    commands: tuple[str, ...] = ("list", "build", "kat", "bench")
    emulated: bool = False  # and so too slow for the longest comparisons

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


NATIVE = Target("native", "this machine", "gcc")
CORTEX_M4 = Target(
    "cortex-m4",
    "an emulated Cortex-M4 (QEMU's mps2-an386)",
    "arm-none-eabi-gcc",
    flags=("-O3", "-mcpu=cortex-m4", "-mthumb", "-ffunction-sections", "-fdata-sections"),
    emulated=True,
)
AARCH64 = Target(
    "aarch64",
    "emulated 64-bit Arm Linux (qemu-user)",
    "aarch64-linux-gnu-gcc",
    commands=("list", "build", "kat"),
    emulated=True,
)
JVM = Target("jvm", "the Java virtual machine", "javac", "java", flags=("--release", "17"))

TARGETS = {target.name: target for target in (NATIVE, CORTEX_M4, AARCH64, JVM)}

# The STM32F4DISCOVERY of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI", section 7.2.
BOARD_RAM = 196 * 1024
BOARD_FLASH = 1024 * 1024
