"""Work over several commands: resuming `all`, `reproduce`, the container's mounts, completion."""

import json
import re
import signal
import subprocess
import sys

import pytest
from conftest import FORMAT_1, ROOT

from kembench.catalog import Catalog
from kembench.papers.racing import races
from kembench.workflows.parts import every_part
from tools import container


def command(tmp_path, *arguments):
    return [sys.executable, "-m", "kembench", *map(str, arguments), "--out", tmp_path / "out"]


def test_all_checks_and_times_every_plugin():
    catalog = Catalog.load()
    plugins = [plugin for plugin in catalog.plugins.values() if plugin.available]
    parts = every_part(catalog, plugins, races(catalog))
    assert len({part.name for part in parts}) == len(parts)
    for stage in ("kat", "check", "ct", "bench"):
        done = [
            p for part in parts if stage in part.stages and not part.cflags for p in part.plugins
        ]
        assert set(done) == {plugin.id for plugin in plugins}
        assert stage == "bench" or len(done) == len(plugins)


def test_all_resumes(kembench, toy, tmp_path):
    arguments = ["all", "--from", toy("no_fault"), "--processes", 8, "--no-kernels"]
    with subprocess.Popen(command(tmp_path, *arguments), cwd=ROOT, stderr=subprocess.PIPE) as first:
        next(line for line in first.stderr if line.startswith(b"Part 2 of 2"))
        first.send_signal(signal.SIGKILL)
    (checked,) = (tmp_path / "out/results").glob("*.json")
    result = kembench(*arguments)
    assert (result.status, f"Already done, in run {checked.stem}" in result.stderr) == (0, True)
    runs = [json.loads(file.read_text()) for file in (tmp_path / "out/results").iterdir()]
    assert [run["seed"] for run in runs] == [runs[0]["seed"]] * 2
    assert re.search(r"^toy/no_fault .* pass +pass +partial ", result.stdout, re.MULTILINE)


def test_bench_races_a_users_table(kembench, toy, tmp_path):
    (tmp_path / "mine.toml").write_text('plugins = ["toy/prints", "toy/no_fault"]')
    options = ["--from", toy("no_fault", "prints"), "--table", tmp_path / "mine.toml"]
    result = kembench("bench", *options, "--processes", 8)
    assert (result.status, "not timed" in result.stdout) == (0, False)
    assert result.stdout.count("not checked") == 6
    assert (tmp_path / "out/reports/mine/tables/mine.tex").exists()


def test_two_commands_take_turns(toy, tmp_path):
    arguments = command(tmp_path, "bench", "--from", toy("no_fault"), "--processes", 8)
    pipes = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True, "cwd": ROOT}
    with subprocess.Popen(arguments, **pipes) as first:
        next(line for line in first.stderr if line.startswith("Building"))
        first.send_signal(signal.SIGSTOP)
        with subprocess.Popen(arguments, **pipes) as second:
            said = second.stderr.readline()
            first.send_signal(signal.SIGCONT)
            first.communicate()
            second.communicate()
    assert said.startswith("Waiting for another kembench command")
    assert (first.returncode, second.returncode) == (0, 0)
    assert len(list(tmp_path.glob("out/results/*.json"))) == 2


def test_reproduce(kembench, toy):
    folder = toy("no_fault")
    path = kembench("--from", folder, "--no-dudect", "--processes", 8, "--json").json[0]["run"]
    assert "bring it with --from" in kembench("reproduce", path).stderr
    same = kembench("reproduce", path, "--from", folder, "--json")
    assert same.status == 0
    assert all(
        same.json[0][key] for key in ("sources", "binary", "instructions", "verdicts", "ratio")
    )

    (folder / "no_fault/chosen_fault.h").write_text("#define FAULT INDEXES_BY_KEY\n")
    changed = kembench("reproduce", path, "--from", folder)
    assert (changed.status, "ct: partial, now fail" in changed.stdout) == (1, True)


@pytest.mark.parametrize("label", ["touch x", "./gcc", "gcc -fplugin=x.so", "gcc -wrapper touch,x"])
def test_a_stored_run_cannot_name_a_program(kembench, tmp_path, label):
    run = json.loads(FORMAT_1.read_text())
    run["entries"][0]["compiler"]["label"] = label
    (tmp_path / "run.json").write_text(json.dumps(run))
    result = kembench("reproduce", tmp_path / "run.json")
    assert (result.status, "if you trust" in result.stderr) == (2, True)


def test_the_container_can_write_only_the_output(tmp_path, monkeypatch):
    (tmp_path / "my kem").mkdir()
    monkeypatch.chdir(tmp_path)
    arguments = ["bench", "mine", "--from=my kem", "--out", "out", "--cflags", "-O2"]
    inside, mounts = container.plan(arguments, "bench")
    assert inside == [
        "bench",
        "mine",
        "--from",
        f"{tmp_path}/my kem",
        "--out",
        f"{tmp_path}/out",
        *arguments[-2:],
    ]
    # A worktree's history lies outside it, and is mounted too.
    history = {place: mounts.pop(place) for place in list(mounts) if ".git" in place.parts}
    assert set(history.values()) <= {"ro"}
    assert mounts == {ROOT: "ro", tmp_path / "my kem": "ro", tmp_path / "out": "rw"}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("regr", "regress"),
        ("bench mlkem768/r", "mlkem768/ref"),
        ("regress --ba", "--base"),
        ("bench --ba", ""),
        ("report --table hrss-k", "hrss-kernels"),
    ],
)
def test_completion(line, offered, tmp_path):
    program = tmp_path / "kembench"
    program.write_text(f'#!/bin/sh\nexec {sys.executable} -m kembench "$@"\n')
    program.chmod(0o755)
    ask = f"source <({program} completion); COMP_WORDS=(kembench {line})"
    ask += f"; COMP_CWORD={line.count(' ') + 1}; _kembench_completion {program}"
    ask += '; echo "${COMPREPLY[*]}"'
    assert subprocess.check_output(["bash", "-c", ask], cwd=ROOT, text=True).strip() == offered
