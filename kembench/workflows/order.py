"""All that a user has said about the runs to make."""

import contextlib
import functools
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.host import system
from kembench.host.files import prepare_folder
from kembench.host.paths import Output
from kembench.host.slurm import Cluster
from kembench.host.workspace import Workspace
from kembench.records.request import Request
from kembench.workflows.selection import Selection


@dataclass(frozen=True)
class Order:
    name: str  # of the command; empty for the main job
    command_line: Sequence[str]
    selection: Selection
    request: Request
    output: Output
    compilers: Sequence[str] = ()
    flag_sets: Sequence[str] = ()
    given_seed: int | None = None
    files: Sequence[Path] = ()  # that will be written beside the run
    cluster: Cluster | None = None

    @functools.cached_property
    def seed(self) -> int:
        return secrets.randbits(32) if self.given_seed is None else self.given_seed

    def for_a_node(self, seed: int | None) -> "Order":
        """With its seed fixed, and without the catalog, which depends on the machine."""
        fixed = self.seed if seed is None else seed
        return replace(self, selection=replace(self.selection), given_seed=fixed)

    def prepare(self) -> None:
        """Fails now, and not after the work, if a tool or a folder is missing."""
        costly = {"--fuzz": self.request.fuzz, "--sanitize": self.request.sanitize}
        costly["--best"] = self.request.best
        flags = [flag for flag, given in costly.items() if given]
        system.require(system.packages_for(self.name, self.selection.target.name, flags))
        self.prepare_folders()

    def prepare_folders(self) -> None:
        folders = [self.output.results, self.output.reports, *(file.parent for file in self.files)]
        if self.request.write_rsp:
            folders.append(self.request.write_rsp)
        for folder in folders:
            prepare_folder(folder)

    @contextlib.contextmanager
    def workspace(self, seed: int | None = None) -> Iterator[Workspace]:
        """With the build folder to itself."""
        opened = Workspace(self.seed if seed is None else seed, self.request.deadline)
        with opened, opened.exclusive():
            yield opened
