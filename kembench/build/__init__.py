"""Building plug-ins and harness programs through one generated Ninja file."""

from kembench.build.binary import Binary, BuildFailure
from kembench.build.builder import Builder, Built
from kembench.build.toolchain import Toolchain, toolchains

__all__ = ["Binary", "BuildFailure", "Builder", "Built", "Toolchain", "toolchains"]
