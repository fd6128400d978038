"""The taint check on code that declassifies nothing, and how it tells what it found."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import KEM_SYMBOLS, ROOT, planted_at, run_kembench

from kembench.runner.disassembly import ON_ARM
from kembench.runner.memcheck import read_log
from kembench.stages.ct.probes import SETS_STOPS

needs_breakpoints = pytest.mark.skipif(not SETS_STOPS, reason="they are for x86-64 and Arm")

PLANTED = {
    "the coins behind the seed": ["keypair"],
    "the byte before the seed": ["keypair"],
    "the byte after the seed": ["keypair"],
    "a choice between public values": ["keypair"],
    "a share of pk": ["keypair"],
    "the byte after the hash": ["dec", "dec_rejected"],
    "a secret mixed with the seed": ["dec", "dec_rejected"],
}
# A stripped library behind a wrapper, with two leaks in one hidden function.
INNER = """
static volatile unsigned taken;
static __attribute__((noinline)) void hidden(const unsigned char *secret) {
    if (secret[0] & 1) taken++;
    taken = 3329 / (secret[1] | 1u);
}
void exported(const unsigned char *secret) { hidden(secret); taken = 0; }
"""
WRAPPER = """
#include "common/kem.h"
void exported(const unsigned char *);
int toy_keypair(unsigned char *pk, unsigned char *sk) { return crypto_kem_keypair(pk, sk); }
int toy_enc(unsigned char *c, unsigned char *s, const unsigned char *pk) {
    return crypto_kem_enc(c, s, pk);
}
int toy_dec(unsigned char *s, const unsigned char *c, const unsigned char *sk) {
    exported(sk);
    return crypto_kem_dec(s, c, sk);
}
"""
MANIFEST = f"""
[schemes.toy]
sizes = {{ pk = 32, sk = 32, ct = 64, ss = 32 }}
[implementations.wrapper]
sources = [{json.dumps(str(ROOT / "ctcheck/controls/control.c"))}, "wrapper.c"]
common = ["keccak.c", "keccak_f1600.c"]
libraries = ["inner"]
{KEM_SYMBOLS}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("published")


@pytest.fixture(scope="module")
def verdicts(folder):
    (folder / "inner.c").write_text(INNER)
    (folder / "wrapper.c").write_text(WRAPPER)
    compiling = ["gcc", "-O2", "-s", "-shared", "-fPIC", "inner.c", "-o", "libinner.so"]
    subprocess.run(compiling, cwd=folder, check=True)
    (folder / "scheme.toml").write_text(MANIFEST)
    env = {"LIBRARY_PATH": str(folder), "LD_LIBRARY_PATH": str(folder)}
    origins = "--from", folder, "--from", ROOT / "tests/publishing"
    result = run_kembench(folder, "ct", "--no-dudect", "--json", *origins, env=env)
    ids = (entry["id"] for entry in result.json)
    return {name.partition("/")[2]: result.verdicts(name)["taint"] for name in ids}


@needs_breakpoints
def test_what_pk_holds_or_determines_is_public_and_is_listed(verdicts):
    verdict = verdicts["clean"]
    assert verdict["status"] == "pass"
    assert "declassified as determined by pk: 32 bytes of sk from offset 96" in verdict["details"]
    pieces = re.findall(r"published: (\d+) bytes of pk from offset (\d+)", str(verdict["details"]))
    released = [int(start) + i for size, start in pieces for i in range(int(size))]
    assert released == list(range(64))


@needs_breakpoints
def test_secrets_beside_and_before_the_public_values_stay_secret(verdicts):
    findings = verdicts["leaks"]["data"]["findings"]
    assert verdicts["leaks"]["status"] == "fail"
    assert {f"{each['file']}:{each['line']}": each["paths"] for each in findings} == {
        planted_at(f"leak of {what}"): paths for what, paths in PLANTED.items()
    }


@needs_breakpoints
def test_a_waiver_for_keypair_does_not_hide_the_same_leak_in_dec(verdicts):
    verdict = verdicts["shared"]
    place = f"a branch depends on a secret in descend ({planted_at('shared leak')})"
    assert verdict["status"] == "fail"
    assert re.match(rf"dec(, dec_rejected)?: {re.escape(place)}", verdict["summary"])
    assert any(line.startswith(f"waived: keypair: {place}") for line in verdict["details"])


@needs_breakpoints
def test_a_run_that_ends_early_says_what_it_left_out(verdicts):
    verdict = verdicts["stops"]
    assert verdict["status"] == "fail"
    assert {each["function"] for each in verdict["data"]["findings"]} == {"descend"}
    assert "then in enc, valgrind met an instruction that it cannot run" in verdict["summary"]
    assert verdict["summary"].endswith("examined: the rest of enc, dec, dec_rejected, divisions")


@needs_breakpoints
def test_a_stripped_library_is_named_by_offset_and_caller(verdicts, folder):
    branch, division = verdicts["wrapper"]["data"]["findings"]
    assert [caller.partition(" ")[0] for caller in branch["callers"]] == ["exported", "toy_dec"]
    mnemonics = (r"(b\.|[ct]bn?z)", "udiv") if ON_ARM else ("j", "div")
    for finding, mnemonic in zip((branch, division), mnemonics, strict=True):
        library, _, offset = finding["function"].partition("+0x")
        listing = subprocess.check_output(["objdump", "-d", folder / library], text=True)
        assert re.search(rf"^ *{offset}:\t.*\t{mnemonic}", listing, re.MULTILINE)


@pytest.mark.parametrize(
    ("innermost", "counts"),
    [
        (["/lib/ld-linux-x86-64.so.2"], False),
        (["/lib/vgpreload_memcheck-amd64-linux.so", "/lib/ld-linux-x86-64.so.2"], False),
        (["/lib/kem.so", "/lib/ld-linux-x86-64.so.2"], True),  # a constructor
        (["/lib/libc.so.6"], True),
    ],
)
def test_an_error_in_the_loader_is_not_the_plugins(tmp_path, innermost, counts):
    frames = "".join(
        f"<frame><ip>0x1</ip><obj>{library}</obj><fn>f</fn></frame>"
        for library in (*innermost, "/lib/kem.so")
    )
    error = f"<kind>InvalidRead</kind><what>Invalid read of size 8</what><stack>{frames}</stack>"
    (tmp_path / "log.xml").write_text(f"<valgrindoutput><error>{error}</error></valgrindoutput>")
    log = read_log(tmp_path / "log.xml", Path("/bin/taint"), Path("/lib/kem.so"))
    assert bool(log.findings) == counts
