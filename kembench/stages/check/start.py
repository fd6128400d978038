"""Running a program of `check`. Until it has begun to load the plug-in, it alone is to blame."""

from kembench.errors import ToolError
from kembench.host.children import Command, Finished
from kembench.host.workspace import Workspace

_STARTED = b"kembench started"  # as in harness/support.c
_ALIVE = b"kembench alive"  # as in harness/conformance/witness.cc


def run_harness(workspace: Workspace, command: Command, seconds: float) -> Finished:
    """Each sign of life renews the `seconds`, as a test may need several slow key generations."""
    child = workspace.children.start(command)
    started = False

    def on_output(chunk: bytes) -> None:
        nonlocal started
        started = started or _STARTED in chunk
        if _ALIVE in chunk:
            child.allow(seconds)

    child.allow(seconds)
    child.on_output = on_output
    finished = child.finish()
    if not started:
        said = finished.output.strip().partition("\n")[0][:300]
        cause = said or finished.limit or f"status {finished.status}"
        raise ToolError(f"the harness did not start, before any plug-in was loaded: {cause}")
    return finished
