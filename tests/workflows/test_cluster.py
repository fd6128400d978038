"""Commands in parts: on this machine, and on a real Slurm."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import slurm_cluster
from conftest import FORMAT_1, ROOT, Result
from slurm_cluster import until

from kembench.cli import main
from kembench.host.paths import Output
from kembench.records import load_run
from kembench.records.request import Request
from kembench.workflows import measuring
from kembench.workflows.order import Order
from kembench.workflows.selection import Selection

# A model that waits while the file STALL names exists, and kills its job while FATAL's does.
TRAPS = """
import os, pathlib, signal, time
if "SLURM_JOB_ID" in os.environ:
    if os.path.exists(os.environ.get("FATAL", "")):
        os.kill(os.getpid(), signal.SIGKILL)
    while os.path.exists(os.environ.get("STALL", "")):
        pathlib.Path(os.environ["STALL"]).write_text(os.environ["SLURM_JOB_ID"])
        time.sleep(0.2)
"""


@pytest.fixture(scope="module")
def slurm():
    if not all(map(os.path.exists, slurm_cluster.PROGRAMS)):
        pytest.skip("Slurm is not installed")
    with slurm_cluster.running() as cluster:
        yield cluster


@pytest.fixture
def start(slurm, tmp_path):
    """Starts a command with --slurm, for a test that meddles with it."""

    @contextlib.contextmanager
    def started(*arguments):
        words = [*map(str, arguments), "--slurm", "--json", "--out", tmp_path / "cluster"]
        traps = {"STALL": str(tmp_path / "stall"), "FATAL": str(tmp_path / "fatal")}
        with subprocess.Popen(
            [sys.executable, "-m", "kembench", *words],
            cwd=ROOT,
            env=os.environ | slurm.variables | traps,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    return started


def finish(process):
    stdout, stderr = process.communicate()
    assert "Traceback" not in stderr, stderr
    return Result(process.returncode, stdout, stderr)


def with_traps(folder, *schemes):
    """Adds schemes like the toy, whose model has the traps."""
    manifest = folder / "scheme.toml"
    text = manifest.read_text()
    model = Path(json.loads(re.match(r"model = (.*)", text)[1]))
    (folder / "trapped.py").write_text(model.read_text() + TRAPS)
    for scheme in schemes:
        text += f'\n[schemes.{scheme}]\nlike = "toy"\nmodel = "trapped.py"\n'
    manifest.write_text(text)
    return folder


def statuses(result):
    return [
        (entry["label"], stage, verdict["name"], verdict["status"])
        for entry in result.json
        for stage, verdicts in entry["verdicts"].items()
        for verdict in verdicts
    ]


def tables_without_times(out):
    page = next((out / "reports/all").glob("*.md")).read_text()
    rows = [line for line in page.splitlines() if line.startswith("|")]
    return [re.sub(r"\d[\d,.]*%?|\\.|[ -]+", "", row) for row in rows]


def test_a_campaign_survives_a_killed_job(kembench, slurm, start, toy, tmp_path):
    folder = with_traps(toy("no_fault", "constant_rejection"), "trapped")
    arguments = ["all", "--from", folder, "trapped", "--processes", 8, "--no-kernels", "--seed", 1]
    local = kembench(*arguments, "--json")
    assert local.status == 1

    (tmp_path / "stall").touch()
    passed_on = ["--partition", "second,first", "--constraint", "fast", "--time-limit", "17"]
    with start(*arguments, *passed_on) as process:
        slurm.ask("scancel", until((tmp_path / "stall").read_text))
        until(lambda: "CANCELLED" in slurm.ask("squeue", "--states=all", "--format=%T"))
        until(lambda: not slurm.jobs("--states=completing"))
        (tmp_path / "stall").unlink()
        result = finish(process)

    assert result.stderr.count("Running again: check trapped/") == 1
    assert "Leaving out first, which has the same CPU as second" in result.stderr
    assert (result.status, statuses(result)) == (local.status, statuses(local))
    assert [e["binary_sha256"] for e in result.json] == [e["binary_sha256"] for e in local.json]
    assert tables_without_times(tmp_path / "cluster") == tables_without_times(tmp_path / "out")
    assert not (tmp_path / "cluster/results/unfinished").exists()
    # Two surveys; the check, twice; and the race, which alone has the node to itself.
    jobs = slurm.ask("squeue", "--noheader", "--states=all", "--format=%f %l %h").splitlines()
    asked = [job for job in jobs if job.startswith("fast")]
    assert sorted(asked) == ["fast 17:00 NO", *["fast 17:00 OK"] * 4]


def test_a_lost_part_is_not_checked_and_the_same_command_resumes(slurm, start, toy, tmp_path):
    """Ten plug-ins make two parts, of which the second has the traps."""
    folder = with_traps(toy("no_fault"), "z")
    with (folder / "scheme.toml").open("a") as manifest:
        manifest.writelines(f'[schemes.like{i}]\nlike = "toy"\n' for i in range(8))
    arguments = ["kat", "--from", folder, "like*", "toy", "z"]

    (tmp_path / "stall").touch()
    with start(*arguments) as process:
        until((tmp_path / "stall").read_text)
        process.send_signal(signal.SIGINT)
        assert finish(process).status == 128 + signal.SIGINT
    until(lambda: not slurm.jobs())
    (tmp_path / "stall").rename(tmp_path / "fatal")

    with start(*arguments) as process:
        lost = finish(process)
    assert "Already done: 1 of 2 parts" in lost.stderr
    assert (lost.status, lost.stderr.count("Running again")) == (2, 2)
    assert [entry["status"] for entry in lost.json] == ["pass"] * 5 + ["not checked"] * 5
    assert "ended early" in lost.verdicts("z/no_fault")["kat"]["summary"]
    assert len({entry["run"] for entry in lost.json}) == 1


def test_the_best_builds_are_chosen_and_raced_on_a_cluster(start, toy, tmp_path):
    """Five plug-ins make two parts. The first is lost, and the race goes on without it."""
    folder = with_traps(toy("no_fault"), "a")
    with (folder / "scheme.toml").open("a") as manifest:
        manifest.writelines(f'[schemes.like{i}]\nlike = "toy"\n' for i in range(3))
    (tmp_path / "fatal").touch()
    options = ["--cc=gcc", "--cflags=-O1", "--no-dudect", "--no-kernels", "--processes=8"]
    with start("bench", "--best", "--from", folder, "a", "like*", "toy", *options) as process:
        result = finish(process)
    rows = [(entry["id"], entry["status"], bool(entry["bench"])) for entry in result.json]
    assert rows == [
        *((f"{name}/no_fault", "pass", True) for name in ("like1", "like2", "toy")),
        *((f"{name}/no_fault", "not checked", False) for name in ("a", "like0")),
    ]
    assert result.json[0]["tried"][0]["label"] == "gcc -O1"
    assert (result.status, len(list((tmp_path / "cluster/results").glob("*.json")))) == (2, 1)


def test_a_simulation_counts_the_same_on_a_cluster(kembench, start, tmp_path, toy):
    folder = toy("no_fault", model=False)
    (folder / "analysis.py").write_text(
        "from kembench.analyze import Failure\n"
        "def sizes(p): return {'pk': 32, 'sk': 32, 'ct': 64, 'ss': 32}\n"
        "def failures(p): yield Failure(method='careful', log2=-4, kind='exact', assumptions='')\n"
        "def problems(p): return []\n"
        "def trial(p, rng): return int(rng.integers(16) == 0)\n"
    )
    arguments = ["analyze", "--from", folder, "--simulate", "--trials", 1500]
    with start(*arguments) as process:
        result = finish(process)
    assert "2 of 2 done" in result.stderr
    assert "Simulating toy near" not in result.stderr  # nothing was left for this machine
    (level,) = result.json[0]["simulation"]["levels"]
    assert [level] == kembench(*arguments, "--json").json[0]["simulation"]["levels"]
    assert level["errors"] > 50


def test_what_slurm_refuses_is_said(start):
    with start("kat", "mlkem512/ref", "--partition", "third") as process:
        result = finish(process)
    assert result.status == 2
    assert "invalid partition" in result.json["error"].lower()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--partition", "first"], "go with --slurm"),
        (["--slurm", "--time-limit", "soon"], "should be minutes"),
        (["--slurm", "--constraint", "fast\nreboot"], "a character that Slurm does not take"),
        (["--slurm", "--record"], "cannot go with --record"),
    ],
)
def test_bad_options_are_refused(kembench, words, said):
    result = kembench("kat", "mlkem512/ref", *words)
    assert (result.status, said in result.stderr) == (2, True)


def test_a_large_selection_runs_here_in_parts(kembench, toy, tmp_path, monkeypatch, capsys):
    arguments = ["kat", "--from", str(toy("no_fault", "constant_rejection", "prints")), "--json"]
    whole = kembench(*arguments)
    monkeypatch.setattr(measuring, "_local_part_size", lambda: 2)
    status = main([*arguments, "--out", str(tmp_path / "parts")])
    in_parts = Result(status, *capsys.readouterr())
    assert "Part 2 of 2" in in_parts.stderr
    assert (in_parts.status, statuses(in_parts)) == (whole.status, statuses(whole))
    assert [file.suffix for file in (tmp_path / "parts/results").iterdir()] == [".json"]


def test_parts_from_unlike_cpus_are_not_joined(tmp_path):
    run = load_run(FORMAT_1)
    other = run.model_copy(update={"machine": run.machine.model_copy(update={"cpu": "Another"})})
    order = Order("kat", [], Selection(), Request(), Output.under(tmp_path))
    campaign = measuring.StageCampaign("stage", order, plan=None, joined=True)
    joined = campaign.finish([(each, FORMAT_1) for each in (run, other, run)])
    sizes = {each.machine.cpu: len(each.entries) for each, _ in joined}
    assert sizes == {run.machine.cpu: 2 * len(run.entries), "Another": len(run.entries)}
