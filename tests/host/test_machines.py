"""Machines that are not at hand: hybrid CPUs, stopped counters, slow timers, ASLR."""

import json
import os
import platform
import resource
import shutil
import subprocess

import pytest
from conftest import ROOT
from elftools.elf.elffile import ELFFile

from kembench.cli import main
from kembench.errors import ToolError
from kembench.host import cores, machine
from kembench.host.workspace import Workspace
from kembench.records import load_run
from kembench.runner.counter import Counter
from kembench.stages.check import fuzz, sanitizers
from kembench.stages.check.conformance import Trial, list_tests
from kembench.stages.ct.checks import control_plugins
from kembench.stages.ct.dudect import Dudect

INTEL = {"cpu_core": "0-3", "cpu_atom": "4-7"}
ICESTORM, FIRESTORM = "0x00000000611f0221", "0x00000000611f0231"  # the cores of Apple's M1


@pytest.fixture
def sysfs(tmp_path, monkeypatch):
    """Describes a CPU to the driver. Each list has one value a CPU."""

    def write(name, value):
        (tmp_path / "sys" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sys" / name).write_text(f"{value}\n")

    def describe(online="0-7", units=None, khz=(), capacity=(), midr=()):
        write("devices/system/cpu/online", online)
        for unit, cpus in (units or {}).items():
            write(f"bus/event_source/devices/{unit}/cpus", cpus)
        files = {
            "cpufreq/cpuinfo_max_freq": khz,
            "cpu_capacity": capacity,
            "regs/identification/midr_el1": midr,
        }
        for name, values in files.items():
            for cpu, value in enumerate(values):
                write(f"devices/system/cpu/cpu{cpu}/{name}", value)
        monkeypatch.setattr(cores, "SYSFS", tmp_path / "sys")
        cores.timing_cores.cache_clear()

    yield describe
    cores.timing_cores.cache_clear()


@pytest.fixture(scope="module")
def mock_counter(tmp_path_factory):
    library = tmp_path_factory.mktemp("mock") / "counter.so"
    flags = ["-O2", "-D_GNU_SOURCE", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, ROOT / "tests/mocks/counter.c", "-o", library], check=True)
    return str(library)


@pytest.mark.parametrize(
    ("cpu", "allowed", "expected"),
    [
        ({}, "0-7", None),
        ({"khz": [5_000_000] * 2 + [4_700_000] * 6}, "0-7", None),
        ({"units": INTEL}, "0-7", ("P-cores", "0,1,2,3")),
        ({"units": INTEL}, "3-5", ("P-cores", "3")),
        ({"units": INTEL}, "5,7", ("E-cores", "5,7")),
        (
            {"units": INTEL, "capacity": [1024, 1005, 1005, 1005] + [600] * 4},
            "0-7",
            ("P-cores", "0,1,2,3"),
        ),
        (
            {"units": INTEL, "khz": [4_800_000] * 4 + [3_800_000] * 2 + [2_500_000] * 2},
            "4-7",
            ("E-cores of up to 3.8 GHz", "4,5"),
        ),
        ({"khz": [3_300_000, 5_100_000] * 4}, "0-7", ("cores of up to 5.1 GHz", "1,3,5,7")),
        (
            {"midr": [ICESTORM] * 4 + [FIRESTORM] * 4, "capacity": [459] * 4 + [1024] * 4},
            "0-7",
            ("cores of part 0x023", "4,5,6,7"),
        ),
    ],
)
def test_the_fastest_allowed_kind_of_core_is_chosen(sysfs, monkeypatch, cpu, allowed, expected):
    sysfs(**cpu)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(cores.parse_cpu_list(allowed)))
    kind = cores.timing_cores()
    assert (kind and (kind.name, kind.cpu_list)) == expected


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="two kinds of core need two CPUs")
def test_every_timing_process_runs_on_the_recorded_kind(
    sysfs, mock_counter, toy, tmp_path, monkeypatch, capsys
):
    slow, fast = sorted(os.sched_getaffinity(0))[:2]
    sysfs(f"{slow},{fast}", {"cpu_core": fast, "cpu_atom": slow})
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setenv("LD_PRELOAD", mock_counter)
    monkeypatch.setenv("MOCK_DEAD_CPU", str(slow))
    monkeypatch.setenv("MOCK_LOG", str(tmp_path / "log"))
    common = ["--from", str(toy("branches_on_rejection")), "--out", str(tmp_path)]

    assert main(["bench", *common, "--processes=8"]) == 0
    assert ", on its P-cores" in " ".join(capsys.readouterr().out.partition("Machine:")[2].split())
    run = load_run(next(tmp_path.glob("results/*.json")))
    assert (run.machine.core_kind, run.race.counter.name) == ("P-cores", "cycles")

    assert main(["ct", *common, "--json"]) == 1
    (entry,) = json.loads(capsys.readouterr().out)
    assert entry["verdicts"]["ct"][1]["summary"].startswith("the times differ")

    ended = {tuple(line.split()) for line in (tmp_path / "log").read_text().splitlines()}
    timers = ("calibrate", "profile", "bench", "dudect")
    assert {(name, cpu) for name, cpu in ended if name in timers} == {
        (name, str(fast)) for name in timers
    }


@pytest.mark.parametrize(
    ("command", "program", "readings", "counter"),
    [
        ("bench", "bench", 0, "cycles"),
        ("bench", "bench", 500, "cycles"),
        ("bench", "profile", 10, "clock"),
        ("ct", "dudect", 0, "cycles"),
        ("ct", "dudect", 15_000, "cycles"),
    ],
)
def test_a_counter_that_stops_gives_no_figure_and_no_verdict(
    kembench, toy, mock_counter, monkeypatch, command, program, readings, counter
):
    monkeypatch.setenv("LD_PRELOAD", mock_counter)
    monkeypatch.setenv("MOCK_STOP_IN", program)
    monkeypatch.setenv("MOCK_STOP_AFTER", str(readings))
    result = kembench(command, "--from", toy("no_fault"), "--json")
    assert (result.status, result.json[0]["bench"]) == (2, None)
    assert result.problems()
    assert all(f"the counter '{counter}' stopped" in problem for problem in result.problems())


def test_a_counter_that_stops_in_calibration_is_not_used(kembench, mock_counter, monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", mock_counter)
    assert kembench("doctor", "--json").json["counters"]["cycles"].startswith("works")
    monkeypatch.setenv("MOCK_STOP_IN", "calibrate")
    monkeypatch.setenv("MOCK_STOP_AFTER", "230")  # late: the least times are right by then
    assert "'cycles' stopped" in kembench("doctor", "--json").json["counters"]["cycles"]


@pytest.mark.parametrize("hertz", [24_000_000, 1_000_000])
def test_the_controls_hold_with_a_slow_timer(build, mock_counter, monkeypatch, hertz):
    binaries, programs = build(list(control_plugins().values()), "dudect")
    controls = dict(zip(control_plugins(), binaries, strict=True))
    monkeypatch.setenv("LD_PRELOAD", mock_counter)
    monkeypatch.setenv("MOCK_TIMER_HERTZ", str(hertz))
    timer = Counter(name="clock", unit="ticks", per_second=hertz)
    with Workspace(seed=1, quiet=True) as workspace:
        dudect = Dudect(workspace, programs["dudect"], timer)
        assert dudect.why_unsound(controls, "rejection") is None
        assert dudect.why_unsound(controls, "message") is None


def test_valgrind_never_sees_a_huge_limit_on_open_files(kembench, toy, tmp_path, monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limits[1] <= 4096:
        pytest.skip("the limit on open files cannot be raised")
    # Only a privileged process can ask for a billion, so this valgrind gives up earlier.
    (tmp_path / "valgrind").write_text(
        f'#!/bin/sh\n[ "$(ulimit -n)" -le 4096 ] && exec {shutil.which("valgrind")} "$@"\n'
    )
    (tmp_path / "valgrind").chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    resource.setrlimit(resource.RLIMIT_NOFILE, (4097, limits[1]))
    try:
        result = kembench("ct", "--no-dudect", "--from", toy("no_fault"), "--json", env=path)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert result.verdicts()["taint"]["status"] == "pass"


def test_address_randomisation_cannot_put_the_harness_on_asans_heap(build):
    _, programs = build([], "sanitized")
    with programs["sanitized"].open("rb") as file:
        assert ELFFile(file)["e_type"] == "ET_EXEC"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the address is that of x86-64")
def test_a_sanitizer_that_cannot_start_blames_no_plugin(workspace, build, tmp_path):
    # This program lies in ASan's shadow memory, so it never reaches main.
    program = tmp_path / "misplaced"
    flags = ["-fsanitize=address", "-pie", "-fPIE", "-Wl,-Ttext-segment=0x100000000000"]
    command = ["gcc", *flags, "-x", "c", "-", "-o", program]
    subprocess.run(command, input=b"int main(void) { return 0; }", check=True)
    (binary,), programs = build([control_plugins()["clean"]], "conformance")
    tests = list_tests(workspace, programs["conformance"])[:1]
    with pytest.raises(ToolError, match="did not start"):
        Trial(sanitizers.configured(program), binary, tests, 1).run(workspace, 1)
    with pytest.raises(ToolError, match="did not start"):
        fuzz.fuzz(workspace, program, binary, 1)


def test_children_stay_on_one_core_and_the_others_come_back():
    allowed = os.sched_getaffinity(0)
    with machine.on_one_core():
        assert subprocess.check_output(["nproc"]) == b"1\n"
    assert os.sched_getaffinity(0) == allowed


@pytest.mark.parametrize(
    ("text", "expected"), [("3.1 2.0 1.0 1/99 7", True), ("0.1 0.1 0.1 2/99 7", False), ("", False)]
)
def test_a_core_is_idle_if_fewer_tasks_than_cores_can_run(monkeypatch, text, expected):
    monkeypatch.setattr(machine, "_read", lambda _: text)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    assert machine.has_idle_core() is expected
