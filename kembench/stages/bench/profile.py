"""The pass before the race: whether a plug-in works at all, and its footprint."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from kembench.build import Binary
from kembench.errors import MAY_BE_SLOW, PluginFault, ToolError
from kembench.host.children import Command, Finished
from kembench.host.workspace import Workspace
from kembench.records.measurements import Footprint
from kembench.runner.runtime import has_go_runtime
from kembench.stages.bench import elf
from kembench.stages.bench.attribution import SampledLibrary, attribute

SAMPLING_MILLISECONDS = 300
_ALIVE = "kembench alive\n"  # as in harness/profile.c


@dataclass(frozen=True)
class Profile:
    footprint: Footprint
    round_trip_seconds: float  # rough: it only sizes the race


def _run(workspace: Workspace, command: Command, binary: Binary) -> Finished:
    """The deadline holds for each call, since slow code could not make them all within it."""
    child = workspace.children.start(command)

    def renew(chunk: bytes) -> None:
        if _ALIVE.encode() in chunk:
            child.allow(workspace.deadline)

    child.allow(workspace.deadline)
    child.on_output = renew
    finished = child.finish()
    if finished.hung and binary.plugin.imported:
        raise ToolError(f"a call {finished.limit}. {MAY_BE_SLOW}")
    return replace(finished, output=finished.output.replace(_ALIVE, ""))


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
        finished = _run(workspace, command, binary)
        finished.require_success()
        try:
            result = json.loads(out.read_text())
        except (OSError, ValueError):
            raise finished.fault("ended the process") from None
    if "fault" in result:
        raise PluginFault(result["fault"])
    libraries = [
        SampledLibrary(Path(os.fsdecode(bytes.fromhex(each["path"]))), each["offsets"])
        for each in result["libraries"]
    ]
    patterns = binary.plugin.entry.hash_symbols
    where = attribute(workspace.children, libraries, result["sampled"], patterns)
    # Where a library does part of the work, the figures would be a wrapper's.
    whole = not binary.plugin.entry.libraries and not binary.dependencies
    if binary.plugin.adapter and binary.plugin.adapter.shares_library:
        whole = False
    footprint = Footprint(
        stack_bytes={op: values["stack"] for op, values in result["operations"].items()},
        coin_bytes={op: values["coins"] for op, values in result["operations"].items()},
        code_bytes=elf.code_bytes(binary.library) if whole else None,
        hash_share=where.hash_share if whole else None,
        profile=where,
    )
    if has_go_runtime(binary):  # its stacks are its own, and most of its code is the run time's
        footprint.stack_bytes = dict.fromkeys(footprint.stack_bytes, 0)
        footprint.stack_measured, footprint.code_bytes = False, None
    return Profile(footprint, result["round_trip_seconds"])
