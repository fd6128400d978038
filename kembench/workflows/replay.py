"""The command that repeats one finding."""

import shlex
import shutil
from collections.abc import Sequence

from kembench.build import Binary
from kembench.build.toolchain import DEFAULT_COMPILER
from kembench.host.paths import as_text, data_root
from kembench.records.request import Request
from kembench.records.verdict import Verdict


def add_replay(
    verdict: Verdict,
    command: str,
    options: Sequence[str],
    binary: Binary,
    request: Request,
    seed: int,
) -> None:
    program = "./run.py" if (data_root() / "run.py").exists() else "kembench"
    words, usual = [program, command, binary.plugin.id, *options], Request()
    for source in request.sources:
        words += ["--from", str(source)]
    if request.symmetric != usual.symmetric:
        words += ["--symmetric", request.symmetric]
    if toolchain := binary.toolchain:
        on_path = shutil.which(toolchain.compiler) == toolchain.path
        compiler = toolchain.compiler if on_path else toolchain.path
        if compiler != DEFAULT_COMPILER:
            words += ["--cc", compiler]
        if toolchain.extra_flags:
            words.append(f"--cflags={shlex.join(toolchain.extra_flags)}")
    if request.deadline != usual.deadline:
        words += ["--deadline", f"{request.deadline:.0f}"]
    line = as_text(shlex.join([*words, "--seed", str(seed)]))
    verdict.evidence.replay = line
    verdict.details.insert(0, f"replay: {line}")
