"""Schemes and plug-ins as the later stages see them."""

import functools
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kembench.catalog.backends import Backend
from kembench.catalog.build_plan import BuildPlan
from kembench.catalog.calls import Adapter
from kembench.catalog.manifest import (
    ClaimsEntry,
    CodeLabel,
    ImplementationEntry,
    SchemeEntry,
    Sizes,
    Waiver,
)
from kembench.catalog.problems import ProblemEntry
from kembench.host import machine
from kembench.host.targets import NATIVE, TARGETS, Target


@dataclass(frozen=True, eq=False)
class Scheme:
    name: str
    family: str
    manifest: Path
    entry: SchemeEntry
    model: Path | None
    parent: "Scheme | None"
    root: Path  # of the kembench tree whose common code and known answers it uses
    home: Path | None = None  # the folder of an imported scheme
    answers: tuple[Mapping[str, object], ...] = ()  # those of that folder, as in kat.toml
    problems: list[ProblemEntry] = field(default_factory=list)  # those that a manifest states
    expanded: "Scheme | None" = None  # where sk is a seed: the same scheme with whole keys
    parts: tuple["Scheme", ...] = ()  # of a hybrid
    measured_sizes: dict[str, int] = field(default_factory=dict)  # what only a build can tell

    @functools.cached_property  # each imported plug-in asks this of every scheme
    def built_in(self) -> bool:
        return self.manifest.parent.parent == self.root / "schemes"

    @property
    def title(self) -> str:
        return self.entry.title or self.name

    @property
    def sizes(self) -> Sizes:
        sizes = self.entry.sizes
        return sizes.model_copy(update=self.measured_sizes) if self.measured_sizes else sizes

    @property
    def lengths(self) -> dict[str, int]:
        """pk, sk, ct, and then ss or m."""
        return self.sizes.model_dump(exclude_none=True)

    @property
    def declared_lengths(self) -> dict[str, int]:
        """The same before and after a build."""
        return self.entry.sizes.model_dump(exclude_none=True)

    @property
    def encrypts(self) -> bool:
        return self.entry.kind == "encrypt"

    @property
    def takes_any_length(self) -> bool:
        """As SUPERCOP's encryption does. Then sizes.m is only the message that is measured."""
        return self.encrypts and self.home is not None

    @property
    def parameters(self) -> Mapping[str, int | str]:
        return self.entry.parameters


@dataclass(frozen=True)
class CheckWaiver:
    test: str
    reason: str
    manifest: Path
    key: str  # its place there


@dataclass(frozen=True, eq=False)
class Plugin:
    scheme: Scheme
    implementation: str
    entry: ImplementationEntry
    manifest: Path  # the one that declares the implementation
    origin: Path  # the one that brings this plug-in about
    claims: ClaimsEntry
    symbols: tuple[str, ...]  # of keypair, enc and dec
    symmetric: str | None
    library: Path | None
    sources: tuple[Path, ...]
    common: tuple[Path, ...]
    kernels: Path | None
    target: Target = NATIVE  # where it is to run
    include: tuple[Path, ...] = ()
    replaced: Mapping[Path, Path] = field(default_factory=dict)  # each new file's original
    backend: Backend | None = None
    architectures: tuple[str, ...] = ()  # those that it is for; none for portable code
    planner: Callable[[str], BuildPlan] | None = None  # of imported code, in place of `sources`
    vector_files: tuple[Path, ...] = ()  # those that came with it
    other_vector_files: tuple[Path, ...] = ()  # it may pass one of these in place of the first
    obstacle: str | None = None
    our_keccak: bool = False
    adapter: Adapter | None = None  # of code that does not have the usual three functions
    parts: tuple["Plugin", ...] = ()  # of a hybrid
    # These lists grow as further manifests are read.
    waivers: list[Waiver] = field(default_factory=list)
    check_waivers: list[CheckWaiver] = field(default_factory=list)
    other_rejection_declared_in: list[Path] = field(default_factory=list)
    leak_declared_in: list[Path] = field(default_factory=list)
    code_labels: list[CodeLabel] = field(default_factory=list)  # by the manifests that import it

    @property
    def code_label(self) -> CodeLabel:
        """With our Keccak in it, it is no longer the code that its label names."""
        if self.our_keccak:
            return CodeLabel()
        return self.code_labels[-1] if self.code_labels else self.entry

    @property
    def built_in(self) -> bool:
        return self.origin.parent.parent == self.scheme.root / "schemes"

    @property
    def imported(self) -> bool:
        return self.planner is not None

    @property
    def build_plan(self) -> BuildPlan | None:
        """Of imported code. This chooses the subroutines, which a mere listing need not."""
        return self.planner(self.target.architecture) if self.planner else None

    @property
    def symmetric_code(self) -> str | None:
        if self.symmetric:
            return self.symmetric
        plan = self.build_plan
        return plan.symmetric if plan else None

    @property
    def constant_time(self) -> bool | None:
        """What somebody has declared. Only False makes a leak expected."""
        return False if self.leak_declared_in else self.entry.constant_time

    @property
    def id(self) -> str:
        return f"{self.scheme.name}/{self.implementation}"

    @property
    def portable(self) -> bool:
        """C that asks nothing of the CPU or the system."""
        if self.adapter:  # it needs a loader
            return False
        return not (self.library or self.obstacle or self.architectures or self.entry.libraries)

    @property
    def foreign(self) -> bool:
        """For another architecture than its target's."""
        return bool(self.architectures) and self.target.architecture not in self.architectures

    @property
    def home(self) -> Target:
        """The target that runs it: this machine, unless it is for the architecture of another."""
        if NATIVE.architecture in self.architectures or self.library or self.entry.libraries:
            return NATIVE
        return next((TARGETS[name] for name in self.architectures if name in TARGETS), NATIVE)

    def runs_on(self, target: Target) -> bool:
        """Whether it can be selected there. It may still be unavailable."""
        if self.parts:  # a board has neither threads' own variables nor a loader
            has_system = target is NATIVE or target.name == "aarch64"
            return has_system and all(part.runs_on(target) for part in self.parts)
        if target is NATIVE:
            # The listing of an imported tree accounts for each of its folders.
            return self.home is NATIVE or self.imported
        if self.architectures:
            needs_host = self.library or self.entry.libraries
            return target.architecture in self.architectures and not needs_host
        return self.portable and target.language == "c"

    @property
    def missing_features(self) -> list[str]:
        if not self.entry.features:
            return []
        present = self.target.features
        return [feature for feature in self.entry.features if feature not in present]

    @property
    def missing_headers(self) -> list[str]:
        return [header for header in self.entry.headers if not machine.has_header(header)]

    @property
    def available(self) -> bool:
        lacking = self.missing_features or self.missing_headers or self.target.missing_packages
        return not (self.obstacle or self.foreign or lacking)

    @property
    def why_unavailable(self) -> str:
        if self.foreign and self.home is not NATIVE:
            return f"it is for --target {self.home.name}"
        if self.foreign:
            return f"it is for {', '.join(self.architectures)}"
        if self.obstacle:
            return self.obstacle
        if self.target.missing_packages:
            return self.target.why_unavailable
        if self.missing_features:
            return f"this CPU lacks {', '.join(self.missing_features)}"
        return f"this system lacks {', '.join(self.missing_headers)}"


def source_name(plugin: Plugin, source: Path) -> str:
    """As the plug-in's manifest would write it."""
    return os.path.relpath(source, plugin.manifest.parent)
