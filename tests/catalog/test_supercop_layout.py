"""SUPERCOP's trees, and the headers that we lend in their place."""

import hashlib
import os
import platform
import shutil
import subprocess

import pytest
from conftest import ROOT
from layouts import state, statuses, write

from kembench.catalog import Catalog
from kembench.catalog.importers.sources import OUR_HEADERS
from kembench.catalog.importers.supercop_headers import integer_headers
from kembench.host.targets import AARCH64, NATIVE

pytest_plugins = ["layouts"]


def test_a_supercop_tree_passes_and_is_only_read(supercop, passes):
    before = state(supercop)
    result = passes("kat", "--from", supercop)
    entries = {entry["id"]: entry for entry in result.json}
    assert list(entries) == ["toy/deep-linked", "toy/ref"]
    assert statuses(result, "toy/ref") == {
        "SUPERCOP checksums": "pass",
        "against toy/deep-linked": "pass",
    }
    assert "crypto_xof/shake256/ref" in entries["toy/ref"]["symmetric"]
    assert [e["claims"]["constant_time"] for e in result.json] == [None, True]
    assert entries["toy/ref"]["claims"]["security"] == "cca"
    assert "toy/other: it is for no_such_cpu" in result.stderr
    assert state(supercop) == before


def test_a_wrong_checksum_fails_and_a_compile_error_stays_with_its_plugin(supercop, kembench):
    (supercop / "crypto_kem/toy/checksumbig").write_text("0" * 64)
    (supercop / "crypto_kem/toy/deep/linked/x.inc").write_text("no instruction\n")
    result = kembench("kat", "--from", supercop / "crypto_kem" / "toy", "--json")
    assert result.status == 1
    assert statuses(result, "toy/ref") == {"SUPERCOP checksums": "fail"}
    assert "x.inc" in " ".join(result.verdicts("toy/deep-linked")["build"]["details"])


def test_a_lone_supercop_folder_gets_our_subroutines(supercop, passes, tmp_path):
    lone = shutil.copytree(supercop / "crypto_kem/toy/ref", tmp_path / "lone" / "ref")
    shutil.copy(supercop / "crypto_kem/toy/checksumsmall", lone.parent)
    result = passes("kat", "--from", lone)
    assert result.verdicts("lone/ref")["SUPERCOP checksums"]["summary"].startswith("small (")
    assert "kembench's" in result.json[0]["symmetric"]


def test_folders_of_one_primitive_share_a_scheme_and_never_a_built_in_one(supercop):
    home = (supercop / "crypto_kem/toy").rename(supercop / "crypto_kem/kyber768")
    os.chmod(home / "other", 0o1755)
    outside = Catalog.load([home / "ref", home]).outside
    assert [p.id for p in outside] == ["kyber768-supercop/ref", "kyber768-supercop/deep-linked"]
    assert outside[0].scheme is outside[1].scheme


def test_a_leak_without_goal_files_is_a_finding_until_somebody_declares_it(supercop, kembench):
    source = supercop / "crypto_kem/toy/deep/linked/kem.c"
    source.write_text(source.read_text().replace("sk, sk, 0);", "sk, sk, 0); expand(sk);", 1))

    def taint():
        result = kembench("ct", "--from", supercop, "toy/deep-linked", "--no-dudect", "--json")
        return result.status, result.verdicts()["taint"]["status"]

    assert taint() == (1, "fail")
    write(supercop, {"kembench.toml": 'from = ["crypto_kem"]\nnot_constant_time = ["toy/deep*"]'})
    assert taint() == (0, "expected leak")
    assert Catalog.load([supercop]).plugins["toy/ref"].constant_time is True


def test_an_unreadable_folder_ends_in_2_unless_there_is_a_finding(supercop, kembench):
    write(supercop, {"crypto_kem/toy/deep/linked/api.h": "#error damaged\n"})
    result = kembench("kat", "--from", supercop, "--json")
    assert (result.status, statuses(result, "toy/ref")) == (2, {"SUPERCOP checksums": "pass"})
    assert "linked/api.h: does not give a KEM's four sizes: #error damaged" in result.stderr
    (supercop / "crypto_kem/toy/checksumsmall").write_text("0" * 64)
    assert kembench("kat", "--from", supercop).status == 1


def test_a_subroutine_for_this_machine_is_not_built_for_another(supercop, host):
    host("x86_64", "")
    files = {"api.h": "", "xof.c": "", "architectures": "amd64\n"}
    write(supercop / "crypto_xof/shake256/bits64", files)
    for target, chosen in (NATIVE, "bits64"), (AARCH64, "ref"):
        plugin = Catalog.load([supercop], target).plugins["toy/ref"]
        assert plugin.symmetric_code == f"its own code, crypto_xof/shake256/{chosen}"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sponge is little-endian")
def test_the_headers_that_we_lend_are_right(tmp_path):
    program = r"""
        #include <stdio.h>
        #include "crypto_int8.h"
        #include "crypto_int64.h"
        #include "crypto_uint64.h"
        #include "crypto_hash_sha512.h"
        #include "crypto_sort_int32.h"
        #include "crypto_sort_uint32.h"
        #include "libkeccak.a.headers/KeccakHash.h"
        #include "libkeccak.a.headers/KeccakP-1600-SnP.h"
        #include "libkeccak.a.headers/SP800-185.h"
        #include "../fips202/fips202.h"
        #define CHECK(x) if (!(x)) return __LINE__;
        #define PAIR(T, a, b) { T x = (T)(a), y = (T)(b), low = x, high = y; \
            T##_minmax(&low, &high); \
            CHECK(low == (x < y ? x : y) && high == (x < y ? y : x)) \
            CHECK(T##_leq_01(x, y) == (x <= y) && T##_equal_mask(x, y) == (T)-(x == y)) \
            CHECK(T##_negative_01(x) == (x < 0) && T##_nonzero_01(x) == (x != 0)) \
            CHECK(T##_bitmod_01(x, y) == (x >> (y & (8 * sizeof x - 1)) & 1)) }
        static void show(const uint8_t *bytes, int n) {
            for (int i = 0; i < n; i++) printf("%02x", bytes[i]);
            puts("");
        }
        int main(void) {
            uint8_t in[300], out[400];
            for (uint64_t a = 0; a < 256; a++) for (uint64_t b = 0; b < 256; b++) {
                PAIR(crypto_int8, a, b)
                PAIR(crypto_int64, a << 56 | b, b << 56 | a)
                PAIR(crypto_uint64, a << 56 | b, b << 56 | a)
            }
            for (int n = 0; n < 300; n++) {
                int32_t s[300]; uint32_t u[300], sum = 0;
                for (int i = 0; i < n; i++) sum += s[i] = u[i] = (i * i + n) * 2654435761U;
                crypto_sort_int32(s, n); crypto_sort_uint32(u, n);
                for (int i = 1; i < n; i++) CHECK(s[i - 1] <= s[i] && u[i - 1] <= u[i])
                for (int i = 0; i < n; i++) sum -= u[i];
                CHECK(sum == 0)
                in[n] = n;
            }
            shake128incctx s; shake128_inc_init(&s);
            shake128_inc_absorb(&s, in, 3); shake128_inc_absorb(&s, in + 3, 297);
            shake128_inc_finalize(&s);
            shake128_inc_squeeze(out, 5, &s);
            shake128_inc_squeeze(out + 5, 395, &s); show(out, 400);
            sha3_384(out, in, 104); show(out, 48);
            Keccak_HashInstance h; Keccak_HashInitialize_SHA3_512(&h);
            Keccak_HashUpdate(&h, in, 8 * 71); Keccak_HashFinal(&h, out); show(out, 64);
            crypto_hash_sha512(out, in, 300); show(out, 64);
            uint8_t state[200]; KeccakP1600_Initialize(state);
            KeccakP1600_OverwriteBytes(state, in, 0, 5); KeccakP1600_AddBytes(state, in + 5, 5, 9);
            KeccakP1600_AddByte(state, 0x1F, 14); KeccakP1600_AddByte(state, 0x80, 135);
            KeccakP1600_Permute_24rounds(state);
            KeccakP1600_ExtractBytes(state, out, 3, 20); show(out, 20);
            CHECK(!cSHAKE256(in, 8 * 300, out, 256, NULL, 0, NULL, 0)) show(out, 32);
            CHECK(!cSHAKE128(in, 32, out, 256, NULL, 0, (uint8_t *)"Email Signature", 120))
            show(out, 32);
            CHECK(!KMAC128(in + 64, 256, in, 32, out, 256, NULL, 0)) show(out, 32);
            return 0;
        }
    """
    write(tmp_path, {"main.c": program, **integer_headers()})
    common = (ROOT / "schemes" / "common" / name for name in ("keccak_f1600.c", "sha2.c"))
    search = (f"-I{folder}" for folder in (".", OUR_HEADERS, ROOT / "schemes"))
    subprocess.run(["gcc", *search, "main.c", *common], cwd=tmp_path, check=True)
    data = bytes(i % 256 for i in range(300))
    assert subprocess.check_output([tmp_path / "a.out"], text=True).split() == [
        hashlib.shake_128(data).hexdigest(400),
        hashlib.sha3_384(data[:104]).hexdigest(),
        hashlib.sha3_512(data[:71]).hexdigest(),
        hashlib.sha512(data).hexdigest(),
        hashlib.shake_256(data[:14]).digest(23)[3:].hex(),
        hashlib.shake_256(data).hexdigest(32),
        # NIST's first samples of cSHAKE and of KMAC
        "c1c36925b6409a04f1b504fcbca9d82b4017277cb5ed2b2065fc1d3814d5aaf5",
        "e5780b0d3ea6f7d3a429c5706aa43a00fadbd7d49628839e3187243f456ee14e",
    ]
