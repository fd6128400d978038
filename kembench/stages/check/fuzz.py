"""libFuzzer on enc and dec."""

import re
from pathlib import Path

from kembench.build import Binary
from kembench.errors import ToolError
from kembench.host.children import Command
from kembench.host.files import prepare_folder
from kembench.host.paths import short_digest, shown
from kembench.host.places import locate
from kembench.host.workspace import Workspace
from kembench.records.verdict import Status
from kembench.stages.check import sanitizers
from kembench.stages.check.conformance import rejection_of
from kembench.stages.check.start import run_harness

FLAGS = (*sanitizers.FLAGS, "-fsanitize=fuzzer-no-link")

_OPERATIONS = ("dec", "enc", "dec", "dec")  # by an input's first byte, as in harness/fuzz.c


def fuzz(workspace: Workspace, program: Path, binary: Binary, seconds: int) -> tuple[Status, str]:
    """A failing input joins the corpus, so every later run starts by trying it again."""
    plugin = binary.plugin
    corpus = workspace.root / "fuzz" / short_digest(str(plugin.manifest)) / plugin.id
    prepare_folder(corpus)
    command: Command = [
        *sanitizers.configured(program),
        *(rejection_of(plugin.scheme), *binary.arguments()),
        f"-seed={workspace.seed_for('fuzz', plugin.id) % (2**31 - 1) + 1}",
        f"-max_total_time={seconds}",
        f"-timeout={workspace.deadline:.0f}",
        f"-report_slow_units={workspace.deadline:.0f}",
        f"-max_len={1 + max(plugin.scheme.lengths.values())}",
        "-len_control=0",
        "-print_funcs=0",
        f"-artifact_prefix={corpus}/",
        corpus,
    ]
    finished = run_harness(workspace, command, seconds + 3 * workspace.deadline)
    output = finished.output
    if stored := re.search(r"Test unit written to (.+)", output):
        path = Path(stored[1])
        operation = _OPERATIONS[int.from_bytes(path.read_bytes()[:1]) % len(_OPERATIONS)]
        finding = re.search("^finding: (.*)", output, re.MULTILINE)
        what = (
            finding[1] if finding else f"{operation} {sanitizers.read_report(output) or 'crashed'}"
        )
        # Without llvm-symbolizer, clang's report gives a frame as an offset.
        if frame := re.search(rf"\({re.escape(str(binary.library))}\+(0x\w+)\)", output):
            what += f", in {locate(workspace.children, binary.library, int(frame[1], 16))}"
        return Status.FAIL, f"{what}; the input is {shown(path)}"
    if report := sanitizers.read_report(output):
        return Status.FAIL, f"a round trip {report}"
    finished.require_success()
    if not (done := re.search(r"^Done (\d+) runs in (\d+) second", output, re.MULTILINE)):
        raise ToolError("libFuzzer stopped without a report")
    return Status.PASS, f"{int(done[1]):,} inputs in {done[2]} s, with no finding"
