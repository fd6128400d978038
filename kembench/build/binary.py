"""The outcome of building one plug-in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build import recipes
from kembench.build.toolchain import Toolchain
from kembench.catalog import Plugin
from kembench.host.children import Command
from kembench.host.files import file_sha256
from kembench.host.paths import short_digest


@dataclass(frozen=True)
class Dependency:
    """A further library that a plug-in loads."""

    path: Path  # as the loader found it
    version: str | None
    sha256: str


@dataclass(frozen=True, eq=False)
class Binary:
    """A plug-in ready to load. A prebuilt one has no toolchain and no sources."""

    plugin: Plugin
    toolchain: Toolchain | None
    library: Path
    kernel_library: Path | None
    source_sha256: str | None
    launch: Callable[[Path], Command] | None = None  # starts its runner on another target
    sources: tuple[Path, ...] = ()  # with their headers, apart from the system's
    dependencies: tuple[Dependency, ...] = ()
    archives: tuple[Path, ...] = ()  # and objects, that were built elsewhere and linked in
    adapter: Path | None = None  # a further library, through which a prebuilt one is called
    parts: tuple["Binary", ...] = ()  # of a hybrid, each built alone

    def arguments(self, library: Path | None = None) -> list[str | int | Path]:
        """The arguments that name it to a harness program."""
        named = recipes.arguments(self.plugin, library or self.library)
        return ["adapter", self.adapter, *named] if self.adapter else named

    def with_kernels(self) -> "Binary":
        """The same code, as the library that has the kernel table too."""
        assert self.kernel_library is not None
        return replace(self, library=self.kernel_library)

    @property
    def binary_sha256(self) -> str:
        return file_sha256(self.library)

    @property
    def code_digest(self) -> str:
        """Of all that is loaded for it."""
        others = [each.sha256 for each in self.dependencies]
        if self.adapter:
            others.append(file_sha256(self.adapter))
        return short_digest(self.binary_sha256, *others)


@dataclass(frozen=True, eq=False)
class BuildFailure:
    plugin: Plugin
    toolchain: Toolchain | None
    message: str
