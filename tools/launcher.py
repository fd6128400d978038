"""The work of run.py. Standard library only: it runs before anything is installed."""

import compileall
import fcntl
import hashlib
import importlib.util
import itertools
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from kembench import system

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
LOCKS = {"run": ROOT / "requirements.lock", "develop": ROOT / "requirements-dev.lock"}
OWN_COMMANDS = {"test": ["-m", "pytest"], "lint": ["-m", "tools.lint"]}


def stop(message: str) -> NoReturn:
    print(f"run.py: {message}", file=sys.stderr)
    sys.exit(2)


def command_of(arguments: list[str]) -> str:
    """Enough of the command line to know which packages are needed; kembench parses it in full."""
    if {"-h", "--help", "--version"} & set(arguments) and not OWN_COMMANDS.keys() & set(arguments):
        return "list"
    for before, word in zip(["", *arguments], arguments, strict=False):
        is_switch = before in (
            "--yes",
            "--json",
            "--simulate",
            "--docker",
            "--history",
        ) or before.startswith("--no-")
        is_value = before.startswith("--") and "=" not in before and not is_switch
        if not word.startswith("-") and not is_value:
            return word.lower()
    return ""


def target_of(arguments: list[str]) -> str:
    words = [part for word in arguments for part in word.split("=", 1)]
    named = [word for before, word in itertools.pairwise(words) if before == "--target"]
    return named[-1].lower() if named else ""


def stamp(lock: Path) -> Path:
    """The file that marks this lock as installed, here and for this Python."""
    content = lock.read_bytes() + os.fsencode(f"{ROOT} {sys.version_info[:2]}")
    return VENV / f"installed-{lock.stem}-{hashlib.sha256(content).hexdigest()[:16]}"


def system_steps(packages: list[system.Package], *, creates_venv: bool) -> list[list[str]]:
    absent = system.missing(packages)
    if creates_venv and importlib.util.find_spec("ensurepip") is None:
        absent.append(system.Package("python3-venv", "the virtual environment", ""))
    if not absent:
        return []
    names = [package.name for package in absent]
    if not shutil.which("apt-get"):
        stop(f"install these, as Debian calls them, and run again: {system.describe(absent)}")
    if os.geteuid() != 0 and not shutil.which("sudo"):
        stop(f"missing: {system.describe(absent)}. As root: apt-get install {' '.join(names)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q"]
    apt = apt if os.geteuid() == 0 else ["sudo", *apt]
    return [[*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", *names]]


def confirm() -> None:
    print("Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print(file=sys.stderr)
        stop("nothing was installed. Run again with --yes to install without being asked.")


def set_up(command: str, target: str = "", *, yes: bool) -> None:
    wanted = list(LOCKS.values()) if command in OWN_COMMANDS else [LOCKS["run"]]
    creates_venv = not (PYTHON.exists() and stamp(LOCKS["run"]).exists())
    locks = [lock for lock in wanted if creates_venv or not stamp(lock).exists()]

    times_java = command == "test" or (command, target) == ("bench", "jvm")
    fetches = times_java and system.jmh_is_missing()
    needed = system.packages_for(command, target, sys.argv[1:]) + [system.MAVEN] * fetches
    steps = system_steps(needed, creates_venv=creates_venv) + [system.jmh_command()] * fetches
    if creates_venv:
        steps.append([sys.executable, "-m", "venv", "--clear", str(VENV)])
    if locks:
        pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        steps.append([*pip, "--no-deps", *(f"--requirement={lock}" for lock in locks)])
    if not steps:
        return

    print("To set up, kembench runs:", *map(shlex.join, steps), sep="\n  ", file=sys.stderr)
    if not yes:
        confirm()
    for step in steps:
        done = subprocess.run(step, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)
        # One unreachable source fails the update, though the others may have all we need.
        # Without JMH, its one test is skipped.
        optional = step[-1] == "update" or (command == "test" and step == system.jmh_command())
        if done.returncode != 0 and not optional:
            stop(f"could not set up: this failed with status {done.returncode}: {shlex.join(step)}")
    if locks:
        # Puts the checkout on the path, for kembench and for users' own scripts.
        for packages in VENV.glob("lib/python*/site-packages"):
            (packages / "kembench.pth").write_bytes(os.fsencode(f"{ROOT}\n"))
        # As pip would. Under PYTHONDONTWRITEBYTECODE each start would compile it, for 0.4 s.
        compileall.compile_dir(ROOT / "kembench", quiet=2)
    for lock in locks:
        stamp(lock).touch()


def main(arguments: list[str]) -> NoReturn:
    command = command_of(arguments)
    if "--docker" in arguments:
        from tools import container

        sys.exit(container.main(arguments, command))
    try:
        with LOCKS["run"].open() as guard:  # two first runs must not build one environment at once
            fcntl.flock(guard, fcntl.LOCK_EX)
            set_up(command, target_of(arguments), yes="--yes" in arguments)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        stop(f"could not set up: {error}")

    if command in OWN_COMMANDS:
        rest = [word for word in arguments if word != "--yes"]
        rest.remove(next(word for word in rest if word.lower() == command))
        if command == "test" and not rest:
            rest = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadgroup"]
        os.chdir(ROOT)
        os.execv(PYTHON, [str(PYTHON), *OWN_COMMANDS[command], *rest])
    # -P keeps the current folder, which may hold anything, off the module path.
    os.execv(PYTHON, [str(PYTHON), "-P", "-m", "kembench", *arguments])
