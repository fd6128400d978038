"""Exact instruction counts, by valgrind's callgrind or, where that cannot vouch, on this CPU."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host import system
from kembench.host.children import Command
from kembench.host.prefixes import under_valgrind
from kembench.host.workspace import Workspace
from kembench.records.measurements import OPERATIONS
from kembench.runner import tracer
from kembench.runner.dispatch import why_valgrind_differs
from kembench.runner.runtime import has_go_runtime
from kembench.stages.bench.profile import Profile

PROGRAM = "count"
TRIPS = 4
_SLOWEST_TRIP = 0.02  # seconds; counting multiplies it by about 50
_DUMP = re.compile(r"Client Request: (\w+)$.*?^totals: (\d+)", re.MULTILINE | re.DOTALL)


def programs() -> list[str]:
    """Without valgrind or Zydis there are fewer counts, and all else works."""
    names = []
    if not system.missing(system.packages_for("count")):
        names.append(PROGRAM)
    if tracer.why_unavailable() is None:
        names.append(tracer.COUNT)
    return names


def count(
    workspace: Workspace, built: Mapping[str, Path], binary: Binary, profile: Profile
) -> dict[str, int] | None:
    """The mean of each operation over the same few inputs. None where it would not be exact."""
    replayable = all(profile.footprint.coin_bytes[op] for op in ("keypair", "enc"))
    if not replayable or profile.round_trip_seconds >= _SLOWEST_TRIP:
        return None
    if has_go_runtime(binary):  # the collector runs when it pleases
        return None
    counters = {PROGRAM: _by_callgrind, tracer.COUNT: _on_this_cpu}
    if why_valgrind_differs(workspace.children, binary):
        del counters[PROGRAM]
    for name, counter in counters.items():
        if name not in built:
            continue
        try:
            totals = counter(workspace, built[name], binary)
        except (PluginFault, ToolError):  # as when valgrind meets an instruction that it lacks
            continue
        if all(map(totals.get, OPERATIONS)):
            return {op: round(totals[op] / TRIPS) for op in OPERATIONS}
    return None


def _by_callgrind(workspace: Workspace, program: Path, binary: Binary) -> Mapping[str, int]:
    with workspace.children.new_folder() as folder:
        options = ["--command-line-only=yes", "--tool=callgrind", "--dump-line=no"]
        # Relative, as valgrind would expand a % in the path.
        options.append(f"--callgrind-out-file={Path(folder).name}/dump")
        command = under_valgrind([*options, program, TRIPS, *binary.arguments()])
        workspace.children.run(command, workspace.deadline).require_success()
        dumps = [_DUMP.search(file.read_text(errors="replace")) for file in Path(folder).iterdir()]
    totals: Counter[str] = Counter()
    for dump in filter(None, dumps):
        totals[dump[1]] += int(dump[2])
    return totals


def _on_this_cpu(workspace: Workspace, program: Path, binary: Binary) -> Mapping[str, int]:
    with workspace.children.new_folder() as folder:
        report = Path(folder, "counts")
        command: Command = [program, report, TRIPS, *binary.arguments()]
        workspace.children.run(command, workspace.deadline).require_success()
        lines = report.read_text().splitlines()
    return {operation: int(total) for operation, total in map(str.split, lines)}
