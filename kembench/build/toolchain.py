"""A compiler with its flags."""

import functools
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kembench.errors import InputError
from kembench.host.children import Children
from kembench.host.files import file_sha256
from kembench.host.paths import short_digest
from kembench.host.targets import NATIVE, Target

DEFAULT_COMPILER = NATIVE.compiler

BASE_FLAGS = (
    "-O3",
    "-falign-functions=64",  # without it, link order alone moves portable code by several percent
    "-gdwarf-4",  # valgrind 3.19 aborts on clang's DWARF 5
    "-g1",  # findings need only lines and inlining; tracking variables is a fifth of the build
    "-fPIC",
    "-fno-semantic-interposition",
    "-ffunction-sections",
    "-fdata-sections",
)


@dataclass(frozen=True)
class Toolchain:
    compiler: str  # as the user named it
    path: str
    version: str
    extra_flags: tuple[str, ...]  # after the base flags, so they override them
    target: Target = NATIVE

    @classmethod
    def find(
        cls, children: Children, compiler: str, cflags: str = "", target: Target = NATIVE
    ) -> "Toolchain":
        path = shutil.which(compiler)
        if path is None:
            raise InputError(f"the compiler '{compiler}' was not found")
        try:
            flags = tuple(shlex.split(cflags))
        except ValueError as error:
            raise InputError(f"--cflags {cflags!r}: {error}") from None
        path = os.path.abspath(path)
        version = children.output_of([path, "--version"]).partition("\n")[0]
        return cls(Path(compiler).name, path, version, flags, target)

    @property
    def base_flags(self) -> tuple[str, ...]:
        return self.target.flags or BASE_FLAGS

    @property
    def precompiles(self) -> bool:
        """gcc and g++ from 12 on, which ignores a precompiled header that it cannot use."""
        match = re.match(r"\S*(?:cc|\+\+)\S* \(.*\) (\d+)\.", self.version)
        return match is not None and int(match[1]) >= 12

    @property
    def label(self) -> str:
        return shlex.join([self.compiler, *self.extra_flags])

    @functools.cached_property
    def key(self) -> str:
        """Changes with anything that could change the code."""
        program = file_sha256(Path(self.path))  # a wrapper may change, and print the same version
        return short_digest(self.path, program, self.version, *self.base_flags, *self.extra_flags)


def toolchains(
    children: Children,
    compilers: Sequence[str] = (),
    flag_sets: Sequence[str] = (),
    target: Target = NATIVE,
) -> list[Toolchain]:
    """Every compiler with every set of flags."""
    found = (
        Toolchain.find(children, compiler, flags, target)
        for compiler in compilers or [target.compiler]
        for flags in flag_sets or [""]
    )
    return list(dict.fromkeys(found))
