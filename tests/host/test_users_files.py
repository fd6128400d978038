"""What kembench must leave alone, and what it must not leave behind."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import FORMAT_1, ROOT
from user_code import write_kem

from kembench import cli
from kembench.catalog import Catalog
from kembench.errors import InputError
from kembench.host.outputs import LEDGER, OutputFolder


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    folder = OutputFolder(tmp_path)
    folder.replace_all({"a": "1", "tables/b": "1", "tables/edited": "1"})
    (tmp_path / "tables/theirs").write_text("theirs")
    (tmp_path / "tables/edited").write_text("edited")
    folder.replace_all({"a": "2"})
    assert sorted(file.name for file in (tmp_path / "tables").iterdir()) == ["edited", "theirs"]
    with pytest.raises(InputError, match="tables/theirs is not"):
        folder.replace_all({"a": "3", "tables/theirs": "3"})
    assert (tmp_path / "a").read_text() == "2"
    (tmp_path / "a").write_text("edited")
    with pytest.raises(InputError, match="a was changed since"):
        folder.write({"a": "4"})


def test_a_report_keeps_the_users_files(kembench, tmp_path):
    (tmp_path / "thesis.toml").write_text('title = "Mine"\nplugins = ["mlkem512/ref"]\n')
    folder = tmp_path / "out/reports/thesis"
    theirs = [folder / name for name in ("tables/a.tex", "tables/a.csv", "charts/a.pdf")]
    for file in (*theirs, folder / "report.tex"):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine")
    refused = kembench("report", "--table", tmp_path / "thesis.toml")
    assert (refused.status, "report.tex is not" in refused.stderr) == (2, True)
    assert (folder / "report.tex").read_text() == "mine"
    (folder / "report.tex").unlink()
    assert kembench("report", "--table", tmp_path / "thesis.toml").status == 0
    assert [file.read_text() for file in theirs] == ["mine"] * 3


def test_a_report_without_its_ledger_is_still_ours_unless_edited(kembench, tmp_path):
    assert kembench("report", FORMAT_1).status == 0
    (ledger,) = (tmp_path / "out").rglob(LEDGER)
    page = ledger.with_name("report.md")
    for age, status in ((-60, 0), (60, 2)):
        ledger.unlink()
        page.write_text("other text")
        os.utime(page, (time.time() + age,) * 2)
        assert kembench("report", FORMAT_1).status == status
        assert (page.parent / "earlier/report.md").read_text() == "other text"


def test_write_rsp_replaces_only_its_own_file(kembench, tmp_path):
    def write():
        return kembench("kat", "--from", tmp_path / "mine", "--write-rsp", tmp_path / "rsp")

    write_kem(tmp_path / "mine")
    write()
    (file,) = (tmp_path / "rsp").rglob("*.rsp")
    manifest = tmp_path / "mine/scheme.toml"
    manifest.write_text(manifest.read_text().replace("rejection", 'title = "New"\nrejection'))
    write()
    assert file.read_text().startswith("# New\n")
    file.write_text("the authors' file")
    assert "is left as it is" in write().stdout
    assert file.read_text() == "the authors' file"


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_record_writes_through_a_link(kembench, tmp_path, link):
    write_kem(tmp_path / "mine")
    shared, first_lines = tmp_path / "answers.toml", b"\xef\xbb\xbf# Shared\r\nformat = 1\r\n"
    shared.write_bytes(first_lines)
    shared.chmod(0o600)
    link(shared, tmp_path / "mine/kat.toml")
    assert kembench("kat", "--record", "--from", tmp_path / "mine").status == 0
    assert shared.samefile(tmp_path / "mine/kat.toml")
    assert shared.read_bytes().startswith(first_lines + b"\r\n[[answers]]\r\n")
    assert shared.stat().st_mode & 0o777 == 0o600


def test_record_leaves_a_file_that_it_cannot_extend(kembench, tmp_path):
    write_kem(tmp_path / "mine")
    (tmp_path / "mine/kat.toml").write_text("answers = []")
    assert kembench("kat", "--record", "--from", tmp_path / "mine").status == 2
    assert (tmp_path / "mine/kat.toml").read_text() == "answers = []"


def test_an_error_replaces_no_file_but_junit(kembench, tmp_path):
    (tmp_path / "scheme.toml").write_text("mine")
    assert kembench("kat", "--junit", tmp_path / "scheme.toml", "nonesuch").status == 2
    assert (tmp_path / "scheme.toml").read_text() == "mine"


LARGE_KEYS = """
#include <string.h>
#include "common/loader.h"
typedef unsigned char byte;
int crypto_kem_keypair(byte *pk, byte *sk) {
    randombytes(sk, 32); memset(pk, sk[0], CRYPTO_PUBLICKEYBYTES); return 0;
}
int crypto_kem_enc(byte *ct, byte *ss, const byte *pk) {
    randombytes(ss, 32); memcpy(ct, ss, 32); return 0;
}
int crypto_kem_dec(byte *ss, const byte *ct, const byte *sk) { memcpy(ss, ct, 32); return 0; }
"""


def test_large_keys_are_streamed(tmp_path):
    sizes = f"sizes = {{ pk = {1 << 20}, sk = 32, ct = 32, ss = 32 }}"
    (tmp_path / "scheme.toml").write_text(
        f'[schemes.big]\n{sizes}\n[implementations.c]\nsources = ["kem.c"]'
    )
    (tmp_path / "kem.c").write_text(LARGE_KEYS)
    words = ["kat", "--record", "--from", tmp_path, "--out", tmp_path, "--write-rsp", tmp_path]
    measure = "import sys, kembench.cli; status = kembench.cli.main(sys.argv[1:])\n"
    measure += "print(status, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    done = subprocess.run([sys.executable, "-c", measure, *words], capture_output=True, check=True)
    status, kibibytes = map(int, done.stdout.splitlines()[-1].split())
    (file,) = tmp_path.rglob("*.rsp")
    written = file.stat().st_size
    file.unlink()
    assert (status, written > 200 << 20) == (0, True)
    assert kibibytes < 200 << 10  # less than one copy of that file


@pytest.mark.parametrize("error", [MemoryError(), KeyError("planted")])
def test_an_internal_error_is_no_finding(monkeypatch, capsys, tmp_path, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(Catalog, "load", fail)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert cli.main(["kat", "--json", "--junit", str(tmp_path / "junit.xml")]) == 2
    assert '{"error": ' in capsys.readouterr().out
    assert 'errors="1"' in (tmp_path / "junit.xml").read_text()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def wait_for(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


@pytest.mark.parametrize("killed", [False, True])
def test_a_child_in_a_session_of_its_own_ends_with_the_driver(tmp_path, killed):
    pid = tmp_path / "pid"
    daemon = f"""
        #define _GNU_SOURCE
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((constructor)) static void start(void) {{
            if (fork() == 0) {{
                setsid();
                FILE *out = fopen("{pid}", "a");
                fprintf(out, "%d\\n", getpid());
                fclose(out);
                for (int fd = 0; fd < 64; fd++) close(fd);
                sleep(100);
                _exit(0);
            }}
            sleep({100 if killed else 0});
        }}
    """
    write_kem(tmp_path / "mine", daemon)
    words = ["kat", "--from", tmp_path / "mine", "--out", tmp_path]
    with subprocess.Popen([sys.executable, "-m", "kembench", *words], cwd=ROOT) as driver:
        wait_for(lambda: pid.exists() and pid.read_text())
        if killed:
            driver.kill()
    wait_for(lambda: not any(map(is_running, pid.read_text().split())))
