"""Exact instruction counts, by valgrind's callgrind."""

import re
from collections import Counter
from pathlib import Path

from kembench.build import Binary
from kembench.errors import PluginFault, ToolError
from kembench.host import system
from kembench.host.features import FEATURES
from kembench.host.prefixes import under_valgrind
from kembench.host.workspace import Workspace
from kembench.records.measurements import OPERATIONS
from kembench.stages.bench.profile import Profile

PROGRAM = "count"
TRIPS = 4
_SLOWEST_TRIP = 0.02  # seconds; callgrind multiplies it by about 50
_DUMP = re.compile(r"Client Request: (\w+)$.*?^totals: (\d+)", re.MULTILINE | re.DOTALL)


def programs() -> list[str]:
    """Without valgrind there are no counts, and all else works."""
    return [] if system.missing(system.packages_for("count")) else [PROGRAM]


def count(
    workspace: Workspace, program: Path | None, binary: Binary, profile: Profile
) -> dict[str, int] | None:
    """The mean of each operation over the same few inputs. None where it would not be exact."""
    replayable = all(profile.footprint.coin_bytes[op] for op in ("keypair", "enc"))
    runs = all(FEATURES[name].in_valgrind for name in binary.plugin.entry.features)
    if not (program and replayable and runs and profile.round_trip_seconds < _SLOWEST_TRIP):
        return None
    with workspace.children.new_folder() as folder:
        options = ["--command-line-only=yes", "--tool=callgrind", "--dump-line=no"]
        # Relative, as valgrind would expand a % in the path.
        options.append(f"--callgrind-out-file={Path(folder).name}/dump")
        command = under_valgrind([*options, program, TRIPS, *binary.arguments()])
        try:
            workspace.children.run(command, workspace.deadline).require_success()
        except (PluginFault, ToolError):
            return None
        dumps = [_DUMP.search(file.read_text(errors="replace")) for file in Path(folder).iterdir()]
    totals: Counter[str] = Counter()
    for dump in filter(None, dumps):
        totals[dump[1]] += int(dump[2])
    return (
        {op: round(totals[op] / TRIPS) for op in OPERATIONS}
        if all(map(totals.get, OPERATIONS))
        else None
    )
