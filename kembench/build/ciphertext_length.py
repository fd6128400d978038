"""The length of an imported encryption scheme's ciphertext, which only its code knows."""

from pathlib import Path

from kembench.build.binary import Binary
from kembench.host.workspace import Workspace

PROGRAM = "ciphertext-length"


def is_unknown(binary: Binary) -> bool:
    scheme = binary.plugin.scheme
    return scheme.takes_any_length and not scheme.measured_sizes and not binary.launch


def measure(workspace: Workspace, program: Path, binary: Binary) -> None:
    """For code that fails here or exceeds its bound, the bound stays, and the stages say why."""
    scheme = binary.plugin.scheme
    with workspace.children.new_folder() as folder:
        out = Path(folder, "length")
        workspace.children.run([program, out, *binary.arguments()], workspace.deadline)
        length = int(out.read_text() or 0)
    if 0 < length <= scheme.entry.sizes.ct:
        scheme.measured_sizes["ct"] = length
