"""`bench`: what it refuses, what it records, and how long it races."""

import json
import shutil
from types import SimpleNamespace

import pytest
from conftest import ROOT

from kembench.catalog import Catalog
from kembench.errors import ToolError
from kembench.records import load_run
from kembench.records.measurements import Schedule
from kembench.runner.counter import try_counter
from kembench.stages.bench import instructions, paired, permutations, race
from kembench.stages.bench.count_cache import CountCache
from kembench.stages.bench.paired import FULL_SCHEDULE, plan

QUICK = ("--processes", 8)


def test_entries_come_in_the_order_named_with_their_samples(passes, tmp_path):
    names = ["kyber512/ref", "mlkem512/ref", "kyber512/ref"]
    result = passes("bench", *names, *QUICK)
    assert [entry["id"] for entry in result.json] == names
    assert result.json[0]["ratio"] == 1
    assert all(e["ratio_low"] <= e["ratio"] <= e["ratio_high"] for e in result.json)

    run = load_run(next((tmp_path / "out/results").iterdir()))
    assert [entry.label for entry in run.entries][2] == "kyber512/ref (copy 1)"
    schedule, bench = run.race.schedule, run.entries[1].bench
    for each in bench.operations.values():
        assert [len(s.readings) for s in each.samples] == [schedule.rounds * schedule.block] * 8
        assert 0 < each.q1 <= each.median <= each.q3
    assert {"ntt", "keccak", "pke_enc"} <= bench.kernels.keys()
    assert bench.footprint.coin_bytes == {"keypair": 64, "enc": 32, "dec": 0}
    assert 0 < bench.footprint.hash_share < 1


@pytest.mark.parametrize(
    ("fault", "summary"),
    [
        ("secrets_differ", "the two shared secrets differ"),
        ("secrets_differ_late", "the two shared secrets differ"),
        ("writes_past_end", "keypair writes 33 bytes of pk, but sizes.pk is 32"),
        ("crashes", "crashed: Aborted"),
        ("exits", "ended the process"),
        ("hangs", "did not finish within 2 s"),
    ],
)
def test_faulty_code_gets_no_figure_and_the_rest_go_on(kembench, toy, fault, summary):
    result = kembench("bench", "--from", toy("no_fault", fault), *QUICK, "--json", "--deadline=2")
    clean, faulty = result.json
    assert (result.status, clean["ratio"], faulty["bench"]) == (1, 1, None)
    assert summary in faulty["verdicts"]["bench"][0]["summary"]


def test_no_other_plugin_replaces_a_failed_baseline(kembench, toy):
    result = kembench("bench", "--from", toy("secrets_differ", "no_fault"), *QUICK, "--json")
    assert result.json[1]["bench"]["round_trip"] > 0
    assert result.json[1]["ratio"] is None


def test_an_overstated_size_gets_no_figure(kembench, toy):
    folder = toy("no_fault", sizes="pk = 40, sk = 32, ct = 64, ss = 32")
    assert (
        "keypair writes 32 bytes of pk, but sizes.pk is 40"
        in kembench("bench", "--from", folder).stdout
    )


def test_stack_and_own_generators_show(kembench, toy):
    folder = toy("no_fault", "uses_stack", "own_generator")
    result = kembench("bench", "--from", folder, *QUICK, "--json")
    clean, deep = (entry["bench"]["footprint"]["stack_bytes"] for entry in result.json[:2])
    assert 50_000 <= deep["keypair"] < 50_500
    assert clean["keypair"] < 2000
    assert abs(deep["enc"] - clean["enc"]) < 100
    assert "its own generator is timed" in kembench("report").stdout


def test_a_prebuilt_library_joins_a_race(kembench, passes, toy, tmp_path):
    library = kembench("build", "--from", toy("no_fault"), "--json").json[0]["library"]
    shutil.copy(library, tmp_path / "peer lib.so")
    manifest = tmp_path / "peer.toml"
    text = """
        [schemes.peer]
        sizes = { pk = 32, sk = 32, ct = 64, ss = 32 }
        [implementations.theirs]
        library = "peer lib.so"
        symbols = { keypair = "toy_keypair", enc = "toy_enc", dec = "toy_dec" }
    """
    manifest.write_text(text)
    peer = passes("bench", "--from", manifest, "kyber512/ref", "peer", *QUICK).json[1]
    assert (peer["id"], peer["compiler"], peer["claims"]["level"]) == ("peer/theirs", None, None)
    assert peer["ratio"] > 0

    manifest.write_text(text.replace("toy_enc", "toy_encaps"))
    result = kembench("bench", "--from", manifest)
    assert result.status == 2
    assert "the library does not export toy_encaps" in result.stdout


def test_counters_are_tested_before_use(workspace, build, tmp_path):
    calibrate = build([], "calibrate")[1]["calibrate"]
    assert try_counter(workspace, calibrate, "clock") == pytest.approx(1e9, rel=0.2)
    stuck = tmp_path / "stuck"
    reading = {"single": 900, "double": 900, "overhead": 20, "per_second": 1e9}
    stuck.write_text(f"#!/bin/sh\necho '{json.dumps(reading)}'\n")
    stuck.chmod(0o755)
    with pytest.raises(ToolError, match="880 for some work and 880 for twice as much"):
        try_counter(workspace, stuck, "cycles")


def test_the_perf_event_path_reads_a_counter(workspace, build):
    finished = workspace.children.run([build([], "calibrate")[1]["calibrate"], "task-clock"], 60)
    if "perf_event_open" in finished.output:
        pytest.skip(finished.output.strip())
    assert json.loads(finished.output)["single"] > 0


def test_the_docs_name_this_schedule():
    schedule = FULL_SCHEDULE
    words = f"{schedule.processes} processes of {schedule.rounds} rounds of {schedule.block} calls"
    assert words in (ROOT / "docs/measuring.md").read_text()


def test_slow_code_gets_fewer_samples_but_eight_processes():
    assert plan([1e-4], None) == FULL_SCHEDULE
    slow = plan([0.5, 1e-4], None)
    assert (slow.processes, slow.rounds, slow.block) == (8, 2, 1)
    assert plan([0.5], 20).processes == 20


def test_blocks_take_every_process_and_wait_only_when_early(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    def sleep(seconds):
        clock.now += seconds

    monkeypatch.setattr(race, "time", SimpleNamespace(monotonic=lambda: clock.now, sleep=sleep))
    taken, starts = [], []
    for block in race.in_blocks(range(24, 48), block_seconds=1):
        taken += block
        starts.append(clock.now)
        clock.now += 2.5 if len(starts) == 3 else 0.25
    assert taken == list(range(24, 48))
    assert starts == [0, 1, 2, 4.5, 4.75, 5, 6, 7, 8, 9]


@pytest.mark.parametrize(
    ("answers", "latest", "fixed", "passes"),
    [
        ([True], 60, None, 1),
        ([False, True], 60, None, 2),
        ([False, False, False], 60, None, 4),
        ([], 0, None, 1),
        ([], 60, 8, 1),
    ],
)
def test_a_race_goes_on_until_it_is_settled(
    workspace, build, monkeypatch, answers, latest, fixed, passes
):
    binaries, programs = build(
        [Catalog.load().plugins["kyber512/ref"]], *paired.PairedRace.programs()
    )
    remaining = iter(answers)
    monkeypatch.setattr(paired, "is_settled", lambda _: next(remaining))
    monkeypatch.setattr(paired, "LATEST_PASS_SECONDS", latest)
    monkeypatch.setattr(paired, "FULL_SCHEDULE", Schedule(processes=8, rounds=2, block=5))
    result = paired.PairedRace(workspace, programs).run({0: binaries[0]}, fixed, kernels=False)
    assert result.race.schedule.processes == 8 * passes
    assert len(result.measurements[0].operations["dec"].samples) == 8 * passes


def test_permutations_are_those_that_fips_203_needs():
    """By hand, for ML-KEM-768 with three blocks for each matrix entry: G, 27 for the matrix, 6 or 7
    for the noise, 9 for H(ek) and 9 for J. The longest chains are G, an entry and all but the
    first block of H(ek); H(ek), G and the noise; and J."""
    needed = permutations.of_scheme(Catalog.load().schemes["mlkem768"])
    assert [(p.count, p.chain) for p in needed.values()] == [(43, 12), (44, 11), (53, 9)]


def test_a_count_is_kept_for_the_same_code_alone(workspace, build, toy, tmp_path, monkeypatch):
    plugins = Catalog([toy("no_fault", "constant_rejection") / "scheme.toml"]).plugins.values()
    (first, second), programs = build(list(plugins), *instructions.programs())
    answers = iter([None, {"enc": 1}, {"enc": 2}, {"enc": 3}])
    monkeypatch.setattr(instructions, "count", lambda *_: next(answers))
    monkeypatch.setattr(workspace, "root", tmp_path)

    def count(binary):
        return CountCache(workspace, programs).count(binary, None)

    assert [count(first), count(first), count(first)] == [None, {"enc": 1}, {"enc": 1}]
    assert count(second) == {"enc": 2}
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2")
    assert count(first) == {"enc": 3}
