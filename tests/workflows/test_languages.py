"""`new --language`, with the real toolchains; and what a crashed plug-in had to say."""

import os
import subprocess

import pytest
from conftest import run_kembench

from kembench.build import cargo
from kembench.catalog import Catalog
from kembench.host import toolchains
from kembench.host.last_words import last_words
from kembench.runner import Model, Runner
from kembench.runner.agreement import compare_on_stream


def use_toolchain(monkeypatch, language):
    if (path := toolchains.search_path(language)) is None:
        pytest.skip(f"there is no recent toolchain for {language}")
    monkeypatch.setenv("PATH", path)


def start(tmp_path, name, language):
    assert run_kembench(tmp_path, "new", name, "--language", language).status == 0
    return tmp_path / "out" / name


def edit(file, old, new):
    """Keeps the time stamp, as a restore from an archive would."""
    text, before = file.read_text(), file.stat()
    assert old in text
    file.write_text(text.replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def go(tmp_path, monkeypatch):
    use_toolchain(monkeypatch, "go")
    monkeypatch.setenv("CGO_ENABLED", "1")  # conda-forge's Go has other defaults
    monkeypatch.setenv("CC", "gcc")
    return start(tmp_path, "go", "go")


@pytest.fixture
def rust(tmp_path, monkeypatch):
    use_toolchain(monkeypatch, "rust")
    folder = start(tmp_path, "rust", "rust")
    if subprocess.run(["cargo", "fetch", "--locked"], cwd=folder, check=False).returncode != 0:
        pytest.skip("cargo cannot fetch the crates")
    return folder


def agree_with_the_model(workspace, build, folder):
    """`kat` would take a quarter of a minute for its 10,000 accumulated cases."""
    (binary,), built = build(Catalog.load([folder]).outside, "runner")
    with Runner(workspace, built["runner"], binary) as runner:
        assert compare_on_stream(runner, Model(binary.plugin.scheme), 1, 4) is None


def test_rust_is_right_and_raises_no_alarm(passes, workspace, build, rust):
    agree_with_the_model(workspace, build, rust)
    verdicts = passes("check", "--from", rust, "--deadline", 5).verdicts()
    for name in ("failed allocations", "writable globals", "sets up on first use"):
        assert verdicts[name]["status"] == "pass"


def test_go_gets_no_verdict_from_a_test_that_cannot_judge_it(passes, workspace, build, go):
    agree_with_the_model(workspace, build, go)
    result = passes("check", "--from", go, "--deadline", 5)
    for name in ("writable globals", "stale stack", "wipes secrets"):
        assert result.verdicts()[name]["status"] == "not applicable"
    for name in ("every bit flipped", "guard pages", "concurrent calls"):
        assert result.verdicts()[name]["status"] == "pass"
    assert "cannot judge Go" in result.json[0]["partial"]["check"]


def test_go_survives_the_profiler_and_a_race_with_another_run_time(passes, go, tmp_path):
    other = start(tmp_path, "other", "go")
    # More collections, which is where a damaged heap shows.
    edit(other / "wrapper.go", '\t"runtime/cgo"', '\t"runtime"\n\t"runtime/cgo"')
    edit(other / "wrapper.go", ".Delete()", ".Delete()\n\tif key%64 == 0 { runtime.GC() }")
    result = passes("bench", "--from", go, "--from", other, "--processes", 8)
    assert [entry["bench"]["footprint"]["stack_measured"] for entry in result.json] == [False] * 2


def test_a_finding_in_go_stays_and_so_does_its_message(kembench, go):
    dec = "key uintptr) C.int {\n"
    edit(go / "wrapper.go", dec, dec + '\tif *ct&1 == 0 {\n\t\tpanic("planted")\n\t}\n')
    result = kembench("--from", go, "--json")
    (entry,) = result.json
    assert (result.status, result.verdicts()["taint"]["status"]) == (1, "not applicable")
    for stage in ("kat", "check", "ct"):
        failed = next(each for each in entry["verdicts"][stage] if each["status"] == "fail")
        assert "it printed: panic: planted" in failed["details"]
        assert any("wrapper.go" in line for line in failed["details"])


def test_cargo_compiles_again_what_changed_and_nothing_else(tmp_path, monkeypatch):
    use_toolchain(monkeypatch, "rust")
    copy, outside = tmp_path / "copy", tmp_path / "the crate"
    for folder, name, file, code in (
        (outside, "theirs", "lib.rs", "pub const N: u8 = 1;"),
        (copy, "mine", "main.rs", 'fn main() { print!("{} a", theirs::N); }'),
    ):
        (folder / "src").mkdir(parents=True)
        (folder / "src" / file).write_text(code)
        (folder / "Cargo.toml").write_text(f'[package]\nname = "{name}"\nedition = "2024"\n')
    with (copy / "Cargo.toml").open("a") as manifest:
        manifest.write(f'[dependencies]\ntheirs = {{ path = "{outside}" }}\n')

    def build():
        with cargo.cached("cargo build", copy, copy) as variables:
            command = ["env", *variables, "cargo", "build", "--target-dir", "target"]
            done = subprocess.run(command, cwd=copy, capture_output=True, text=True, check=True)
        printed = subprocess.check_output([copy / "target/debug/mine"], text=True)
        return printed, done.stderr.count("Compiling")

    assert build() == ("1 a", 2)
    assert build() == ("1 a", 0)
    edit(copy / "src/main.rs", " a", " b")
    assert build() == ("1 b", 1)
    edit(outside / "src/lib.rs", "1", "2")
    assert build() == ("2 b", 2)


def test_the_cause_is_kept_and_not_the_end_of_a_long_dump():
    dump = "".join(f"goroutine {n} [idle]:\n" for n in range(500))
    cause, lines = last_words(f"kembench alive\nruntime: bad\nfatal error: sweep\n\n{dump}")
    assert cause == "fatal error: sweep"
    assert lines[:3] == ["runtime: bad", cause, "goroutine 0 [idle]:"]
    rust = "thread '<unnamed>' panicked at src/lib.rs:3:5:\nno key\nnote: run with ...\n"
    assert last_words(rust)[0].endswith("src/lib.rs:3:5: no key")
    assert last_words("one\n\x1b[2Jtwo\n") == (" [2Jtwo", ["one", " [2Jtwo"])
    assert last_words("kembench started\n") == ("", [])


@pytest.mark.parametrize("words", [["--language", "cobol"], ["--language", "go", "--family"]])
def test_bad_usage_writes_nothing(kembench, tmp_path, words):
    assert kembench("new", "mine", *words).status == 2
    assert not (tmp_path / "out" / "mine").exists()
