"""The launcher, the locks and the wheel."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from conftest import ROOT

from tools.launcher import command_of


@pytest.fixture
def fresh(tmp_path):
    """Runs the launcher in a checkout that has not been set up, with the programs given on PATH."""
    for name in ("kembench", "tools"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for file in (ROOT / "run.py", *ROOT.glob("*.lock")):
        shutil.copy(file, tmp_path)
    (tmp_path / "bin").mkdir()

    def run(*arguments, programs=(), answer=""):
        for name in programs:
            script = (
                'exec "$@"' if name == "sudo" else f'echo "$@" >> {tmp_path}/{name}.log; exit 1'
            )
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        (tmp_path / "bin" / "env").symlink_to(shutil.which("env"))
        command = [sys.executable, "-S", tmp_path / "run.py", *arguments]
        environment = {"PATH": str(tmp_path / "bin")}
        return subprocess.run(
            command, input=answer, env=environment, capture_output=True, text=True, check=False
        )

    return run


@pytest.mark.parametrize("answer", ["", "n\n"])
def test_without_consent_nothing_is_installed(fresh, tmp_path, answer):
    done = fresh(programs=["apt-get", "sudo"], answer=answer)
    assert done.returncode == 2
    assert re.search("apt-get .*install .*gcc .*valgrind", done.stderr)
    assert "--yes" in done.stderr
    assert not (tmp_path / ".venv").exists()
    assert not (tmp_path / "apt-get.log").exists()


@pytest.mark.parametrize(("arguments", "answer"), [(["kat"], "Y\n"), (["--yes", "kat"], "")])
def test_with_consent_it_installs_and_a_failure_is_named(fresh, tmp_path, arguments, answer):
    done = fresh(*arguments, programs=["apt-get", "sudo"], answer=answer)
    log = (tmp_path / "apt-get.log").read_text()
    assert ("ninja-build" in log, "valgrind" in log) == (True, False)
    assert (done.returncode, "could not set up" in done.stderr) == (2, True)


def test_without_apt_it_names_what_is_missing(fresh):
    done = fresh("--yes")
    assert done.returncode == 2
    assert "valgrind (the taint check)" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ("--yes", ""),
        ("--yes test -k list", "test"),
        ("--out test kat", "kat"),
        ("--no-dudect ct", "ct"),
        ("bench --help", "list"),
    ],
)
def test_the_launcher_finds_the_command(arguments, command):
    assert command_of(arguments.split()) == command


def test_every_dependency_is_locked():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = {
        "requirements.lock": project["dependencies"],
        "requirements-dev.lock": project["optional-dependencies"]["dev"],
    }
    for lock, requirements in wanted.items():
        pinned = re.findall(r"^([\w-]+)==", (ROOT / lock).read_text(), re.MULTILINE)
        assert {re.match(r"[\w-]+", requirement)[0] for requirement in requirements} <= set(pinned)


def test_the_wheel_runs_from_an_empty_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    site, empty = tmp_path / "site", tmp_path / "empty"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"kembench"}
    shipped = set(site.rglob("*"))
    empty.mkdir()
    environment = os.environ | {
        "PYTHONPATH": str(site),
        "PYTHONDONTWRITEBYTECODE": "1",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "KEMBENCH_BUILD": "",
    }
    command = [sys.executable, "-m", "kembench", "kat", "kyber512/ref"]
    subprocess.run(command, cwd=empty, env=environment, check=True)
    assert [len(list(empty.glob(f"{folder}/*"))) for folder in ("results", "reports")] == [1, 1]
    assert list((tmp_path / "cache").rglob("plugin.so"))
    assert set(site.rglob("*")) == shipped
