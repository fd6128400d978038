"""The command that repeats one finding."""

import shlex
import shutil
from collections.abc import Iterator, Sequence

from kembench.build import Binary
from kembench.build.toolchain import DEFAULT_COMPILER
from kembench.host.paths import data_root
from kembench.host.workspace import DEFAULT_DEADLINE, Workspace
from kembench.records.verdict import Status, Verdict


def _sources(command: Sequence[str]) -> Iterator[str]:
    """The options that bring plug-ins about."""
    for before, word in zip(["", *command], command, strict=False):
        for flag in ("--from", "--symmetric"):
            if before == flag or word.startswith(f"{flag}="):
                yield from (flag, word.removeprefix(f"{flag}="))


def add_replay(
    verdict: Verdict,
    stage: Sequence[str],
    binary: Binary,
    workspace: Workspace,
    command: Sequence[str],
) -> None:
    """`stage` is the command and the options that run this check; `command` made the run."""
    if verdict.status is not Status.FAIL:
        return
    program = "./run.py" if (data_root() / "run.py").exists() else "kembench"
    words = [program, stage[0], binary.plugin.id, *stage[1:], *_sources(command)]
    if toolchain := binary.toolchain:
        on_path = shutil.which(toolchain.compiler) == toolchain.path
        compiler = toolchain.compiler if on_path else toolchain.path
        words += ["--cc", compiler] * (compiler != DEFAULT_COMPILER)
        words += [f"--cflags={shlex.join(toolchain.extra_flags)}"] * bool(toolchain.extra_flags)
    words += ["--deadline", f"{workspace.deadline:.0f}"] * (workspace.deadline != DEFAULT_DEADLINE)
    line = shlex.join([*words, "--seed", str(workspace.seed)])
    line = line.encode(errors="replace").decode()  # a file name need not be UTF-8, but JSON must
    verdict.data["replay"] = line
    verdict.details.insert(0, f"replay: {line}")
