"""`./run.py --docker`, against a mock engine that only notes what it is asked."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT
from repositories import git, new_repository

ENGINE = """
import json, os, sys
if sys.argv[1] == "run":
    print(json.dumps(sys.argv[2:]))
elif sys.argv[1] == "image":
    print("sha256:0123")
elif os.environ["INFO"] != "null":
    print(os.environ["INFO"])
else:
    sys.exit(1)
"""
CALLER = f"--user={os.getuid()}:{os.getgid()}"


@pytest.fixture
def docker(tmp_path):
    (tmp_path / "engine.py").write_text(ENGINE)

    def run(info, *arguments):
        environment = os.environ | {
            "KEMBENCH_DOCKER": f"{sys.executable} {tmp_path / 'engine.py'}",
            "KEMBENCH_BUILD": str(tmp_path / "build"),
            "INFO": json.dumps(info),
        }
        command = [sys.executable, ROOT / "run.py", "--docker", "kat", "--out", tmp_path / "out"]
        return subprocess.run(
            [*command, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    return run


@pytest.mark.parametrize(
    ("info", "identity"),
    [
        ({"SecurityOptions": ["name=seccomp,profile=builtin"]}, [CALLER]),
        ({"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"]}, ["--user=0:0"]),
        ({"SecurityOptions": ["name=userns"]}, [CALLER, "--userns=host"]),
        ({"host": {"security": {"rootless": True}}}, [CALLER, "--userns=keep-id"]),
        ({"host": {"security": {"rootless": False}}}, [CALLER]),
    ],
)
def test_the_container_writes_as_the_caller(docker, info, identity):
    options = json.loads(docker(info).stdout)
    assert [option for option in options if option.startswith("--user")] == identity


def test_selinux_allows_the_mounts_and_no_file_is_relabelled(docker):
    options = json.loads(docker({"SecurityOptions": ["name=selinux"]}).stdout)
    assert "--security-opt=label=disable" in options
    assert {o.rpartition(":")[2] for o in options if o.startswith("--volume")} == {"ro", "rw"}


def test_an_engine_that_does_not_answer_is_no_finding(docker):
    done = docker(None)
    assert (done.returncode, "the engine does not answer" in done.stderr) == (2, True)


@pytest.mark.parametrize("kind", ["worktree", "submodule", "shared clone"])
def test_the_mounts_hold_the_whole_repository(docker, tmp_path, kind):
    host = tmp_path / "host"
    origin, folder = new_repository(host / "origin"), host / "kem"
    commit = git(origin, "rev-parse", "HEAD")
    if kind == "worktree":
        git(origin, "worktree", "add", folder)
    elif kind == "submodule":
        folder = new_repository(host / "outer") / "kem"
        git(folder.parent, "-c", "protocol.file.allow=always", "submodule", "add", origin, "kem")
    else:
        git(host, "clone", "--shared", origin, folder)
    options = json.loads(docker({}, "--from", folder).stdout)

    # As in the container: only what is mounted is there.
    hidden = host.rename(tmp_path / "hidden")
    for option in options:
        place = Path(option.removeprefix("--volume=").partition(":")[0])
        if option.startswith("--volume=") and place.is_relative_to(host):
            assert option.endswith(":ro")
            shutil.copytree(hidden / place.relative_to(host), place, dirs_exist_ok=True)
    assert git(folder, "log", "-1", "--format=%H") == commit
    assert git(folder, "status", "--porcelain") == ""
