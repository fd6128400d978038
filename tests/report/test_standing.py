"""Which verdicts a later table shows."""

import json
import re

import pytest
from conftest import FORMAT_1
from user_code import write_kem

from kembench import load_runs
from kembench.records import load_run
from kembench.stages.basis import model_digest

WAIVER = '[[waivers]]\nplugins = "mine/c"\nfunction = "*"\nreason = "known"\n'
LEAK = "#define PARAM_LEAK_INDEX"


@pytest.fixture
def folder(tmp_path):
    write_kem(tmp_path / "mine")
    return tmp_path / "mine"


@pytest.fixture
def run(kembench, folder):
    def command(*words):
        return kembench(*words, "--from", folder)

    return command


def shown(result):
    """The statuses of kat, check and ct in the last row of mine/c."""
    row = [line for line in result.stdout.splitlines() if line.lstrip().startswith("mine/c ")][-1]
    return re.findall("pass|FAIL|partial|not checked|waived|unchanged", row)[-3:]


def bench(run):
    return run("bench", "--processes", 8)


def test_part_of_a_stage_is_no_pass(run, tmp_path):
    assert run("check", "--only", "round-trips").status == 0
    taint = run("ct", "--no-dudect", "--json").json[0]
    assert taint["partial"] == {"ct": "only the taint check, without dudect"}
    table = bench(run)
    assert shown(table) == ["not checked", "partial", "partial"]
    assert "check: only the test 'round trips'." in table.stdout
    assert f"ct from run {load_run(tmp_path / taint['run']).id}" in table.stdout
    assert "pass" not in load_runs(tmp_path / "out/results")[["check", "ct"]].to_numpy()

    run("check")
    run("check", "--only", "canaries")  # takes nothing from the whole stage before it
    assert shown(bench(run))[1] == "pass"


def test_a_stored_run_without_a_request_shows_what_it_did(tmp_path):
    stored = json.loads(FORMAT_1.read_text())
    stored["command"] = ["check", "--only=Round-Trips", "--cflags", "-O0", "--shard", "2/3"]
    left_out = {"name": "dudect", "status": "not applicable", "summary": "left out of this run"}
    verdicts = stored["entries"][0]["verdicts"]
    verdicts["ct"] = [verdicts["ct"][0], left_out]
    (tmp_path / "run.json").write_text(json.dumps(stored))
    opened = load_run(tmp_path / "run.json")
    assert [opened.entries[0].stage_status(stage) for stage in ("check", "ct")] == ["partial"] * 2
    assert opened.request.shard == (2, 3)
    assert not load_run(FORMAT_1).entries[0].partial


def test_a_verdict_goes_with_its_waiver(run, kembench, folder):
    write_kem(folder, LEAK)
    assert run("ct", "--no-dudect").status == 1
    write_kem(folder, LEAK, WAIVER)
    assert run("ct", "--no-dudect").status == 0
    assert shown(bench(run))[2] == "waived"
    write_kem(folder, LEAK, WAIVER.replace("*", "other"))
    for table in (kembench("report"), run("report"), bench(run)):
        assert shown(table)[2] == "not checked"
        assert "this binary failed in run" in table.stdout
        assert "since its waivers or its declarations changed" in table.stdout
    write_kem(folder, LEAK)
    assert shown(kembench("report"))[2] == "FAIL"


def test_a_verdict_goes_with_its_answers(run, kembench, folder):
    assert run("kat", "--record").status == 0
    assert run("kat").status == 0
    assert shown(bench(run))[0] == "unchanged"
    good = (folder / "kat.toml").read_text()
    (folder / "kat.toml").write_text(re.sub('small = "\\w+"', f'small = "{"0" * 64}"', good))
    assert shown(kembench("report"))[0] == "not checked"
    assert run("kat").status == 1
    (folder / "kat.toml").write_text("# The same answers.\n" + good)
    assert shown(kembench("report"))[0] == "unchanged"


def test_a_models_modules_and_data_are_part_of_it(tmp_path):
    (tmp_path / "model.py").write_text("from . import ring")
    (tmp_path / "ring.py").write_text('open("roots.json")')
    digests = set()
    for name, text in (("roots.json", "1"), ("roots.json", "2"), ("plot.py", "")):
        (tmp_path / name).write_text(text)
        digests.add(model_digest.__wrapped__(tmp_path / "model.py"))
    assert len(digests) == 2


def test_an_old_time_does_not_pass_when_newer_code_has_failed(run, kembench, folder):
    run("ct", "--no-dudect")
    timed = run("bench", "--processes", 8, "--json").json[0]["run"]
    write_kem(folder, LEAK)
    assert run("ct", "--no-dudect").status == 1
    table = kembench("report")
    assert shown(table)[2] == "FAIL"
    assert "newer code of this name failed" in table.stdout
    assert "not ranked" in table.stdout
    assert shown(kembench("report", timed))[2] == "partial"  # that run is about the old code


def test_a_damaged_vector_file_does_not_mark_the_code(run, kembench, tmp_path):
    run("kat", "--record", "--write-rsp", tmp_path / "rsp")
    (file,) = (tmp_path / "rsp").rglob("*.rsp")
    file.write_text(re.sub(r"ss = \w+", f"ss = {'0' * 64}", file.read_text()))
    assert run("kat", "--vectors", file).status == 1
    table = bench(run)
    assert shown(table)[0] == "unchanged"
    assert f"found a mismatch with c/{file.name}" in table.stdout
    assert "FAIL" not in kembench("report", "--format", "markdown").stdout


def test_a_finding_goes_when_the_other_implementation_is_mended(run, folder):
    def write_other(first_lines):
        (folder / "other.c").write_text(f'{first_lines}\n#include "kem.c"')

    other = '[implementations.d]\nsources = ["other.c"]\ncommon = ["keccak.c", "keccak_f1600.c"]'
    write_kem(folder, "", other)
    write_other(
        '#include <stddef.h>\n#include <stdint.h>\n#include "common/loader.h"\n'
        "#define randombytes(x, n) (randombytes(x, n), *(x) ^= 1)"
    )
    assert run("kat", "mine/c").status == 1
    assert shown(run("bench", "mine/c", "--processes", 8))[0] == "FAIL"
    write_other("")
    assert run("kat", "mine/c").status == 0
    assert shown(run("bench", "mine/c", "--processes", 8))[0] == "pass"


def test_a_table_of_several_runs_names_each_compiler(kembench, folder, tmp_path):
    compiler = tmp_path / "cc"
    compiler.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "Other 1.0" || exec gcc "$@"\n')
    compiler.chmod(0o755)
    kembench("check", "--from", folder, "--only", "canaries", "--cc", compiler)
    kembench("check", "mlkem512/ref", "--only", "canaries")
    page = kembench("report", "--format", "markdown").stdout.partition("Round trip over that")[2]
    assert "Build: Other 1.0" in page
    assert "Build: gcc" in page
