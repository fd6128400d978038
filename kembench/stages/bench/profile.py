"""The pass before the race: whether a plug-in works at all, and its footprint."""

import json
from dataclasses import dataclass
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault
from kembench.host.children import Command
from kembench.host.workspace import Workspace
from kembench.records.measurements import Footprint
from kembench.runner.runtime import has_go_runtime
from kembench.stages.bench import elf

SAMPLING_MILLISECONDS = 300


@dataclass(frozen=True)
class Profile:
    footprint: Footprint
    round_trip_seconds: float  # rough: it only sizes the race


def profile(
    workspace: Workspace,
    program: Path,
    binary: Binary,
    emulator: Command = (),
    milliseconds: int = SAMPLING_MILLISECONDS,
) -> Profile:
    with workspace.children.new_folder() as folder:
        out = Path(folder, "profile.json")
        seed = workspace.seed_for("profile")
        command = [*emulator, program, out, seed, milliseconds, *binary.arguments()]
        finished = workspace.children.run(command, workspace.deadline)
        finished.require_success()
        try:
            result = json.loads(out.read_text())
        except (OSError, ValueError):
            raise finished.fault("ended the process") from None
    if "fault" in result:
        raise PluginFault(result["fault"])
    patterns = binary.plugin.entry.hash_symbols or elf.HASH_SYMBOLS
    # Where a library does part of the work, the figures would be a wrapper's.
    whole = not binary.plugin.entry.libraries and not binary.dependencies
    footprint = Footprint(
        stack_bytes={op: values["stack"] for op, values in result["operations"].items()},
        coin_bytes={op: values["coins"] for op, values in result["operations"].items()},
        code_bytes=elf.code_bytes(binary.library) if whole else None,
        hash_share=elf.hash_share(binary.library, result["samples"], patterns) if whole else None,
    )
    if has_go_runtime(binary):  # its stacks are its own, and most of its code is the run time's
        footprint.stack_bytes = dict.fromkeys(footprint.stack_bytes, 0)
        footprint.stack_measured, footprint.code_bytes = False, None
    return Profile(footprint, result["round_trip_seconds"])
