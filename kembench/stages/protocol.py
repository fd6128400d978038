"""What the pipeline asks of a stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from kembench.build import Binary, Builder, Built, Toolchain
from kembench.catalog import Plugin
from kembench.host.workspace import Workspace
from kembench.records.measurements import Measurements, Race
from kembench.records.verdict import Verdict


@dataclass(frozen=True)
class Needs:
    """What must be built beside the selected plug-ins."""

    programs: Sequence[str] = ()  # of build.recipes.PROGRAMS
    plugins: Sequence[Plugin] = ()  # such as references and controls
    kernels: bool = False  # the libraries with a kernel table


@dataclass(frozen=True)
class Context:
    workspace: Workspace
    builder: Builder
    built: Built
    toolchain: Toolchain  # the job's first; it builds what a prebuilt library is compared with


@dataclass
class StageResult:
    """Each table is keyed as the binaries were."""

    verdicts: dict[int, list[Verdict]] = field(default_factory=dict)
    partial: dict[int, str] = field(default_factory=dict)  # what ran, if not the whole stage
    measurements: dict[int, Measurements] = field(default_factory=dict)
    race: Race | None = None


class Stage(Protocol):
    """It turns binaries into verdicts, and knows of no other stage."""

    name: str

    def needs(self, plugins: Sequence[Plugin]) -> Needs: ...

    def run(self, context: Context, binaries: Mapping[int, Binary]) -> StageResult:
        """The keys are places in the run, where 0 is the baseline. ToolError means no verdict."""

    def replay_options(self, verdict: Verdict) -> list[str] | None:
        """Those that make the stage's command repeat this check. None if it has no replay."""
