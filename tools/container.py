"""`./run.py --docker`: the same command in the image of docker/. Standard library only."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from kembench.errors import ToolError
from kembench.host.git import Repository
from kembench.host.paths import Output, build_root

ROOT = Path(__file__).resolve().parent.parent
DOCKERFILE = ROOT / "docker" / "Dockerfile"
PYTHON = "/opt/kembench/.venv/bin/python"

# All that decides the image's toolchain. The checkout itself is mounted.
_INGREDIENTS = (
    "docker/Dockerfile",
    "requirements.lock",
    "kembench/host/system.py",
    "tools/launcher.py",
    "tools/apt.py",
    "tools/environment.py",
)
_READ = ("--from", "--vectors", "--table")
_WRITTEN_FOLDERS = ("--out", "--write-rsp")
_WRITTEN_FILES = ("--junit", "--summary", "--estimator-script")
_ON_THE_HOST = ("test", "lint", "new", "export", "completion")


def _setting(name: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(name, ""))
    except ValueError as error:
        raise ToolError(f"{name}: {error}") from None


def _engine() -> list[str]:
    engine = _setting("KEMBENCH_DOCKER") or [n for n in ("docker", "podman") if shutil.which(n)][:1]
    if not engine or not shutil.which(engine[0]):
        raise ToolError("--docker needs Docker or Podman, and neither was found")
    return engine


def _output(command: Sequence[str]) -> str | None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout.strip() if done.returncode == 0 else None


def _image(engine: list[str]) -> tuple[str, str]:
    """Its tag and its ID. It is built if there is none for these ingredients."""
    options = _setting("KEMBENCH_DOCKER_BUILD")
    digest = hashlib.sha256(
        repr([options, *((ROOT / n).read_bytes() for n in _INGREDIENTS)]).encode()
    )
    tag = f"kembench:{digest.hexdigest()[:12]}"
    inspect = [*engine, "image", "inspect", "--format", "{{.Id}}", tag]
    if not _output(inspect):
        print(f"Building the image {tag} ...", file=sys.stderr)
        build = [*engine, "build", *options, "--tag", tag, "--file", str(DOCKERFILE), str(ROOT)]
        if subprocess.run(build, stdout=sys.stderr, check=False).returncode != 0:
            raise ToolError(f"the image could not be built: {shlex.join(build)}")
    return tag, _output(inspect) or "unknown"


def _pairs(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each word with the option of a path that it is the value of, if any."""
    words = iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag in (*_READ, *_WRITTEN_FOLDERS, *_WRITTEN_FILES):
            yield flag, value if equals else next(words, "")
        else:
            yield "", word


def _surroundings(path: Path) -> Path:
    """A manifest may name files anywhere in its repository."""
    repository = Repository.holding(path)
    return repository.root if repository else path if path.is_dir() else path.parent


def _git_folders(place: Path) -> list[Path]:
    """A worktree, a submodule and a shared clone keep their history outside their folder."""
    if not (place / ".git").exists() or not (repository := Repository.holding(place)):
        return []
    folders = repository.git("rev-parse", "--git-dir", "--git-common-dir").splitlines()
    counts = repository.git("-c", "core.quotePath=false", "count-objects", "-v")
    folders += re.findall("^alternate: (.*)", counts, re.MULTILINE)
    resolved = [(place / folder).resolve() for folder in folders]
    return [folder for folder in resolved if not folder.is_relative_to(place)]


def plan(arguments: Sequence[str], command: str) -> tuple[list[str], dict[Path, str]]:
    """The arguments with absolute paths, and each place to mount with its mode."""
    inside: list[str] = []
    read, written = [ROOT], []
    for flag, value in _pairs(arguments):
        path = Path(value).resolve()
        is_run = not flag and command in ("report", "reproduce") and value != command
        if flag in (*_WRITTEN_FOLDERS, *_WRITTEN_FILES):
            written.append(path if flag in _WRITTEN_FOLDERS else path.parent)
        elif (flag or is_run) and value and path.exists():
            read.append(_surroundings(path) if flag in ("--from", "--table") else path)
        else:
            inside += [flag, value] if flag else [value]
            continue
        inside += [flag, str(path)] if flag else [str(path)]
    read += [folder for place in read for folder in _git_folders(place)]
    if "--out" not in inside:
        usual = Output.under(None)
        written += [usual.results, usual.reports]
    return inside, dict.fromkeys(read, "ro") | dict.fromkeys(written, "rw")


def _identity(engine: list[str]) -> list[str]:
    """So that the caller owns what is written."""
    command = [*engine, "info", "--format", "{{json .}}"]
    said = _output(command)
    if said is None:
        raise ToolError(f"the engine does not answer: {shlex.join(command)}")
    info = json.loads(said)
    caller = f"--user={os.getuid()}:{os.getgid()}"
    if info.get("host", {}).get("security", {}).get("rootless"):  # Podman
        return [caller, "--userns=keep-id"]
    docker_features = info.get("SecurityOptions") or []
    if "name=rootless" in docker_features:
        return ["--user=0:0"]  # its root is the caller, and all its other users are strangers
    if "name=userns" in docker_features:
        return [caller, "--userns=host"]
    return [caller]


def run(arguments: Sequence[str], command: str) -> int:
    if command in _ON_THE_HOST:
        raise ToolError(f"`{command}` does not run with --docker")
    engine = _engine()
    inside, mounts = plan(arguments, command)
    cache = build_root() / "docker"
    mounts[cache] = "rw"
    for place, mode in mounts.items():
        if ":" in str(place):
            raise ToolError(f"{place}: a path with ':' cannot be mounted")
        if mode == "rw":
            place.mkdir(parents=True, exist_ok=True)
    identity = _identity(engine)
    tag, image_id = _image(engine)

    here = Path.cwd().resolve()
    settings = {"PYTHONPATH": ROOT, "KEMBENCH_BUILD": cache, "KEMBENCH_IMAGE": f"{tag} {image_id}"}
    options = [
        *("--rm", "--network=none", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
        # SELinux would deny the mounts, and relabelling them would change the user's files.
        "--security-opt=label=disable",
        *identity,
        *(f"--volume={place}:{place}:{mode}" for place, mode in sorted(mounts.items())),
        *(f"--env={name}={value}" for name, value in settings.items()),
        f"--workdir={here if any(map(here.is_relative_to, mounts)) else ROOT}",
        f"--entrypoint={PYTHON}",
    ]
    if sys.stdout.isatty() and sys.stderr.isatty():
        options.append("--tty")
    options += _setting("KEMBENCH_DOCKER_RUN")
    # The host's lock, so that a command outside does not build or time meanwhile.
    with (build_root() / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        line = [*engine, "run", *options, tag, "-P", "-m", "kembench", *inside]
        status = subprocess.run(line, stdin=subprocess.DEVNULL, check=False).returncode
    return 2 if status in (125, 126, 127) else status  # the engine's own failures
