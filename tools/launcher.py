"""The work of run.py. Standard library only: it runs before anything is installed."""

import contextlib
import fcntl
import importlib.util
import itertools
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from kembench.errors import KembenchError, ToolError
from kembench.host import system, toolchains
from kembench.host.paths import cache_root, can_write
from tools import apt
from tools.environment import DEVELOPMENT_LOCK, ROOT, RUN_LOCK, Environment, variables

DEVELOPMENT_COMMANDS = {"test": ["-m", "pytest"], "lint": ["-m", "tools.lint"]}
_SWITCHES = (
    "--yes",
    "--json",
    "--simulate",
    "--docker",
    "--history",
    "--sanitize",
    "--matrix",
    "--best",
    "--per-scheme",
    "--slurm",
    "--record",
    "--family",
)


@dataclass(frozen=True)
class SetupStep:
    command: list[str]
    may_fail: bool = False


def command_of(arguments: list[str]) -> str:
    """Enough of the command line to know which packages are needed; kembench parses it in full."""
    words = set(arguments)
    if "_KEMBENCH_COMPLETE" in os.environ:  # the shell asks for completions
        return "completion"
    if {"-h", "--help", "--version"} & words and not DEVELOPMENT_COMMANDS.keys() & words:
        return "list"
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_switch = before in _SWITCHES or before.startswith("--no-")
        is_value = before.startswith("--") and "=" not in before and not is_switch
        if not word.startswith("-") and not is_value:
            return word.lower()
    return ""


def target_of(arguments: list[str]) -> str:
    words = [part for word in arguments for part in word.split("=", 1)]
    named = [word for before, word in itertools.pairwise(words) if before == "--target"]
    return named[-1].lower() if named else ""


def _locks_for(command: str) -> list[Path]:
    return [RUN_LOCK, DEVELOPMENT_LOCK] if command in DEVELOPMENT_COMMANDS else [RUN_LOCK]


def _steps(command: str, arguments: Sequence[str], environment: Environment) -> list[SetupStep]:
    target, testing = target_of(list(arguments)), command == "test"
    packages = system.packages_for(command, target, arguments)
    downloads = []
    # Without JMH, the current gcc, Rust or Go, their tests are skipped.
    if (testing or (command, target) == ("bench", "jvm")) and system.jmh_is_missing():
        packages.append(system.MAVEN)
        downloads.append(SetupStep(system.jmh_command(), may_fail=testing))
    if testing and system.current_gcc_is_missing() and shutil.which("micromamba"):
        downloads.append(SetupStep(system.current_gcc_command(), may_fail=True))
    if testing and shutil.which("micromamba"):
        downloads += [SetupStep(words, may_fail=True) for words in toolchains.install_commands()]
    if testing and not can_write(cache_root()):
        downloads = []

    absent = system.missing(packages)
    if not environment.exists() and importlib.util.find_spec("ensurepip") is None:
        absent.append(system.Package("python3-venv", "the virtual environment", ""))
    essential = system.packages_for("")
    optional = [package for package in packages if testing and package not in essential]
    # One unreachable source fails the update, though the others may have all we need.
    steps = [
        SetupStep(words, may_fail=words[-1] == "update") for words in apt.commands(absent, optional)
    ]
    if "--yes" in arguments and command not in DEVELOPMENT_COMMANDS:
        # Nobody is asked about these, and not every system has them.
        with contextlib.suppress(ToolError):
            helpful = system.missing(system.helpful_for(command, target, arguments))
            steps += [SetupStep(words, may_fail=True) for words in apt.commands(helpful, helpful)]
    locks = environment.lacking(_locks_for(command))
    return [*steps, *downloads, *map(SetupStep, environment.commands(locks))]


def _confirm() -> None:
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print(file=sys.stderr)
        raise ToolError(
            "nothing was installed. Run again with --yes to install without being asked."
        )


def _carry_out(steps: Sequence[SetupStep], *, yes: bool) -> None:
    lines = [shlex.join(step.command) for step in steps]
    print("To set up, kembench runs:", *lines, sep="\n  ", file=sys.stderr)
    if not yes:
        _confirm()
    for step, line in zip(steps, lines, strict=True):
        status = subprocess.call(step.command, stdin=subprocess.DEVNULL, stdout=sys.stderr)
        if status != 0 and not step.may_fail:
            raise ToolError(f"could not set up: this failed with status {status}: {line}")


@contextlib.contextmanager
def _guard() -> Iterator[None]:
    """Two first runs must not install at once. A folder can be locked without writing."""
    folder = os.open(ROOT, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def set_up(command: str, arguments: Sequence[str] = (), *, yes: bool) -> Environment:
    environment = Environment.for_locks(_locks_for(command))
    if not _steps(command, arguments, environment):  # nobody waits for another's set-up then
        return environment
    with _guard():
        locks = environment.lacking(_locks_for(command))
        if locks and not can_write(environment.folder):
            raise ToolError(
                f"neither the checkout nor {environment.folder.parent} can be written. "
                "Name a folder that can in KEMBENCH_BUILD."
            )
        if steps := _steps(command, arguments, environment):
            _carry_out(steps, yes=yes)
        if locks:
            environment.finish(locks)
    return environment


def _hand_over(command: str, arguments: list[str], python: Path) -> NoReturn:
    if command in DEVELOPMENT_COMMANDS:
        rest = [word for word in arguments if word != "--yes"]
        rest.remove(next(word for word in rest if word.lower() == command))
        if command == "test" and not rest:
            rest = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadgroup"]
        words = [*DEVELOPMENT_COMMANDS[command], *rest]
        os.chdir(ROOT)
    else:
        # -P keeps the current folder, which may hold anything, off the module path.
        words = ["-P", "-m", "kembench", *arguments]
    os.execve(python, [str(python), *words], variables())


def main(arguments: list[str]) -> NoReturn:
    command = command_of(arguments)
    try:
        if "--docker" in arguments:
            from tools import container

            sys.exit(container.run([word for word in arguments if word != "--docker"], command))
        environment = set_up(command, arguments, yes="--yes" in arguments)
        _hand_over(command, arguments, environment.python)
    except (KembenchError, OSError) as error:
        print(f"run.py: {error}", file=sys.stderr)
        sys.exit(2)
