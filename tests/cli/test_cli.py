"""The command line as a whole: the main job, usage errors, terminals and signals."""

import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT

from kembench.cli.group import COMMANDS


def test_the_main_job_ends_with_the_table(kembench, tmp_path):
    result = kembench("kyber512/ref", "--samples", 10_000, "--processes", 8)
    assert result.status == 0, result.stdout
    table = result.stdout.split("\n\n")[-1]
    assert re.search(r"^kyber512/ref .* 1\.000 +baseline .* pass +pass +pass$", table, re.MULTILINE)
    assert "\x1b" not in result.stdout + result.stderr
    page = tmp_path / "out/reports/headline/report.html"
    assert table.endswith(f"Report: {page}\n")
    assert "no difference seen in 10,000 samples" in page.read_text()
    assert table.partition("Report: ")[0] in kembench("report").stdout


def test_list_has_the_promised_fields(kembench):
    listed = {entry["id"]: entry for entry in kembench("list", "--json").json}
    expected = {"scheme": "mlkem768", "implementation": "ref", "available": True, "ss_bytes": 32}
    expected |= {"pk_bytes": 1184, "sk_bytes": 2400, "ct_bytes": 1088}
    assert expected.items() <= listed["mlkem768/ref"].items()


def test_doctor(kembench):
    result = kembench("doctor", "--json")
    assert (result.status, result.json["missing_packages"]) == (0, [])
    assert result.json["counters"]["clock"].startswith("works")
    bare = kembench("doctor", env={"PATH": "/nonexistent"})
    assert bare.status == 2
    assert re.search("apt-get install gcc .*valgrind", bare.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bnech"], "Did you mean 'bench'?"),
        (["bench", "mlkem786"], "Did you mean 'mlkem768'?"),
        (["kat", "--vector", "x"], "'--vectors'?"),
        (["bench", "--vectors", "x"], "--vectors is an option of kat"),
        (["bench", "--processes", "2"], "should be from 8 to 1,000"),
        (["kat", "--vectors", "absent.rsp"], "absent.rsp: No such file or directory"),
        (["list", "--from", "docs"], "docs: there is no scheme.toml in this folder"),
        (["build", "--cc", "nonesuch"], "the compiler 'nonesuch' was not found"),
        (["build", "--cflags", "'"], "No closing quotation"),
        (["check", "--junit", "README.md/x.xml"], "README.md: cannot create the folder"),
        (["report"], "holds no run"),
        (["--cflags", "-O0", "list"], "--cflags is an option of all, build"),
        (["--seed", "list"], "'list' is not a valid integer"),
    ],
)
def test_bad_usage(kembench, arguments, message):
    result = kembench(*arguments)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_options_may_stand_before_the_command(kembench):
    usual = kembench("list", "kyber512/ref", "--json", "--target", "native")
    assert kembench("--json", "--target", "Native", "LIST", "kyber512/ref").json == usual.json


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_of_its_own(kembench, name):
    result = kembench(*name.split(), "--help")
    assert (result.status, "Example" in result.stdout) == (0, True)
    assert ("--vectors FILE" in result.stdout) == (name == "kat")


def test_json_stays_json_on_an_error(kembench):
    assert "no plug-in matches" in kembench("kat", "nonesuch", "--json").json["error"]


def test_a_seed_replays_a_finding(kembench, toy):
    def finding(seed):
        result = kembench("kat", "--from", toy("rare_wrong_key"), "--json", "--seed", seed)
        return result.verdicts()["against the model"]["summary"]

    assert finding(1) == finding(1) != finding(2)


def command(tmp_path, *arguments):
    return [sys.executable, "-m", "kembench", *map(str, arguments), "--out", str(tmp_path / "out")]


def test_a_terminal_gets_a_progress_bar(toy, tmp_path):
    master, slave = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "CI": ""}
    arguments = command(tmp_path, "check", "--from", toy("no_fault"))
    with subprocess.Popen(arguments, cwd=ROOT, stdout=slave, stderr=slave, env=environment):
        os.close(slave)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                shown += os.read(master, 4096)
    os.close(master)
    assert re.search(rb"Conformance.*\x1b\[.*1/1", shown)


def marked_processes(mark):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if mark.encode() in (process / "environ").read_bytes():
                found.append((process / "cmdline").read_bytes().replace(b"\0", b" ").decode())
        except OSError:
            continue
    return found


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    ("stage", "busy"),
    [("kat", "bin/runner kem"), ("check", "--gtest_filter"), ("build", "sleep 999")],
)
def test_a_signal_leaves_no_child_and_no_run(toy, tmp_path, number, stage, busy):
    arguments = command(tmp_path, stage, "--from", toy("hangs"))
    if stage == "build":
        compiler = tmp_path / "slowcc"
        compiler.write_text('#!/bin/sh\n[ "$1" = --version ] || sleep 999\n')
        compiler.chmod(0o755)
        arguments += ["--cc", str(compiler)]
    mark = f"mark-{os.getpid()}-{number}-{stage}"
    with subprocess.Popen(
        arguments,
        cwd=ROOT,
        env=os.environ | {"KEMBENCH_TEST": mark},
        stderr=subprocess.PIPE,
        text=True,
    ) as driver:
        wait_for(
            lambda: any(busy in line and "kembench " not in line for line in marked_processes(mark))
        )
        reaper = next(line for line in marked_processes(mark) if "kembench-reaper" in line)
        driver.send_signal(number)
        assert "Traceback" not in driver.communicate()[1]
    assert driver.returncode == (-number if number == signal.SIGKILL else 128 + number)
    wait_for(lambda: not marked_processes(mark))
    assert not list(tmp_path.glob("out/*/*"))
    assert not Path(reaper.partition("kembench-reaper ")[2].strip()).exists()
