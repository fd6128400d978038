"""The launcher, the locks and the wheel."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT

from kembench.host import system
from tools.launcher import command_of

MOCKS = {
    "sudo": 'exec "$@"',
    # As on Debian, the cross compilers for 64-bit Arm conflict with gcc-multilib.
    "apt-get": """
        case "$*" in
        --simulate*-aarch64-linux-gnu*) echo "Remv gcc-multilib [4:12.2.0-3]" ;;
        --simulate*) ;;
        *) echo "$@" >> {folder}/apt-get.log; exit 1 ;;
        esac""",
    "micromamba": "exit 1",
}


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def fresh(tmp_path):
    """Runs the launcher in a checkout that has not been set up, with the programs given on PATH."""
    for name in ("kembench", "tools"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for file in (ROOT / "run.py", *ROOT.glob("*.lock")):
        shutil.copy(file, tmp_path)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "env").symlink_to(shutil.which("env"))

    def run(*arguments, programs=(), answer=""):
        for name in programs:
            write_program(tmp_path / "bin" / name, MOCKS[name].format(folder=tmp_path))
        command = [sys.executable, "-S", tmp_path / "run.py", *arguments]
        environment = {"PATH": str(tmp_path / "bin"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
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


def test_the_tests_do_without_a_package_that_would_remove_another(fresh, tmp_path):
    done = fresh("--yes", "test", programs=["apt-get", "sudo"])
    assert "would remove gcc-multilib, so the tests that need it are skipped" in done.stderr
    installing = (tmp_path / "apt-get.log").read_text().splitlines()[-1].split()
    assert {"--no-remove", "valgrind", "gcc-arm-none-eabi"} <= set(installing)
    assert not [word for word in installing if "aarch64" in word or "arm64" in word]


def test_a_command_that_needs_such_a_package_stops(fresh, tmp_path):
    done = fresh("--yes", "kat", "--target=aarch64", programs=["apt-get", "sudo"])
    assert (done.returncode, "would remove gcc-multilib" in done.stderr) == (2, True)
    assert not (tmp_path / "apt-get.log").exists()


def test_only_the_tests_install_a_current_gcc_and_only_with_micromamba(fresh):
    assert "gcc=15" not in fresh("test", programs=["apt-get", "sudo"]).stderr
    assert "gcc=15" in fresh("test", programs=["micromamba"]).stderr
    assert "gcc=15" not in fresh("bench").stderr


@pytest.mark.parametrize(
    "name", ["libclang-rt-19-dev", "libnewlib-arm-none-eabi", "libc6-dev-arm64-cross"]
)
def test_the_compiler_says_where_its_libraries_are(tmp_path, monkeypatch, name):
    (package,) = (package for package in system.PACKAGES if package.name == name)
    finder = f"name=${{1#*=}}; [ -f {tmp_path}/$name ] && echo {tmp_path}/$name || echo $name"
    write_program(tmp_path / package.compiler, finder)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert system.missing([package]) == [package]
    (tmp_path / package.libraries[-1]).touch()
    assert system.missing([package]) == []


def test_the_compiler_says_where_the_arm_sysroot_is(tmp_path, monkeypatch):
    loader = tmp_path / "sysroot" / "lib64" / "ld-linux-aarch64.so.1"
    loader.parent.mkdir(parents=True)
    loader.touch()
    write_program(
        tmp_path / "aarch64-linux-gnu-gcc", f"echo {loader.parent}/../lib64/{loader.name}"
    )
    monkeypatch.setenv("PATH", str(tmp_path))
    assert system.aarch64_sysroot.__wrapped__() == tmp_path / "sysroot"


@pytest.mark.parametrize("command", ["list", "bench", ""])
def test_everyday_commands_do_not_wait_for_such_questions(command):
    assert not [package for package in system.packages_for(command) if package.libraries]


@pytest.mark.parametrize(
    ("file", "text", "arguments"),
    [
        ("tools/launcher.py", "def (", []),
        ("kembench/host/system.py", "packages_for = None", []),
        ("tools/container.py", "run = None", ["--docker"]),
    ],
)
def test_an_internal_error_is_no_finding(fresh, tmp_path, file, text, arguments):
    with (tmp_path / file).open("a") as source:
        source.write(text)
    done = fresh(*arguments)
    assert (done.returncode, "run.py: internal error" in done.stderr) == (2, True)


def test_a_damaged_environment_is_no_finding():
    command = [sys.executable, "-S", "-m", "kembench", "list"]  # -S hides the dependencies
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)


@pytest.fixture
def open_folder():
    """Unlike tmp_path, one that every user can enter."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        yield Path(name)


def test_a_read_only_checkout_works(open_folder):
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    python = "/usr/bin/python3" if user else sys._base_executable  # root's may be private
    same = f"import sys; assert sys.version_info[:2] == {sys.version_info[:2]}"
    if not os.path.exists(python) or subprocess.call([python, "-c", same], **user) != 0:
        pytest.skip("an ordinary user cannot run this version of Python")
    checkout = open_folder / "checkout"
    unwanted = shutil.ignore_patterns(".*", "__pycache__", "reference", "out")
    for name in ("kembench", "tools", "schemes", "harness", "kat", "reports"):
        shutil.copytree(ROOT / name, checkout / name, ignore=unwanted)
    shutil.copy(ROOT / "run.py", checkout)
    # In place of downloads, pip installs nothing and the packages are lent by a path.
    (checkout / "requirements.lock").touch()
    packages = open_folder / "packages"
    installed = sysconfig.get_path("purelib")
    if subprocess.call(["test", "-r", installed], **user) == 0:
        packages.symlink_to(installed)
    else:
        shutil.copytree(installed, packages)
    subprocess.run(["chmod", "-R", "a+rX,a-w", checkout], check=True)
    before = set(checkout.rglob("*"))

    def run(*arguments, **variables):
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(checkout), "PYTHONPATH": str(packages)}
        environment |= {"PYTHONDONTWRITEBYTECODE": "1", **variables}
        command = [python, checkout / "run.py", *arguments]
        options = {"cwd": checkout, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(command, **options, **user, check=False)

    refused = run("--yes", "list")
    assert (refused.returncode, "KEMBENCH_BUILD" in refused.stderr) == (2, True), refused.stderr
    build, out = str(open_folder / "build"), open_folder / "out"
    done = run("--yes", "kat", "kyber512/ref", "--out", out, KEMBENCH_BUILD=build)
    assert done.returncode == 0, done.stderr
    assert len(list(out.glob("results/*.json"))) == 1
    assert set(checkout.rglob("*")) == before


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
        ("--sanitize check", "check"),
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


def test_the_image_copies_all_that_the_launcher_imports(tmp_path):
    image = (ROOT / "docker/Dockerfile").read_text()
    for names, folder in re.findall(r"^COPY (.*) (kembench/\S*)$", image, re.M):
        (tmp_path / folder).mkdir()
        for name in names.split():
            shutil.copy(ROOT / name, tmp_path / folder)
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    subprocess.run([sys.executable, "-S", "-c", "import tools.launcher"], cwd=tmp_path, check=True)


def test_what_only_some_code_needs_is_asked_of_the_commands_that_may_meet_it():
    assert system.helpful_for("list", "", ["list"]) == []
    assert system.helpful_for("kat", "", ["kat", "--from=theirs"]) == [system.MAKE]
    traces = system.ZYDIS in system.helpful_for("ct", "", ["ct"])
    assert traces == (os.uname().machine == "x86_64")
