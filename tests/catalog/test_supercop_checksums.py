"""Untidy code that SUPERCOP accepts. The checksums are from try.c of SUPERCOP 20260330."""

import platform

import pytest
from layouts import statuses, write

from kembench.catalog import Catalog

# It leaves bytes unwritten, and its keys depend on the heap and on how often it has been called.
UNTIDY_KEM = """
#include <stdlib.h>
#include <string.h>
#include "crypto_kem.h"
#include "randombytes.h"
static unsigned char calls;
int helper(void) { return ++calls; }
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    randombytes(sk, 8);
    sk[0] ^= helper();
    volatile unsigned char *fresh = (unsigned char *)malloc(5000);
    for (int i = 0; i < 5000; i++) sk[1] += fresh[i];
    memcpy(pk, sk, 8);
    return 0;
}
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    randombytes(ss, 8);
    for (int i = 0; i < 8; i++) ct[i] = ss[i] ^ pk[i];
    ct[8] = ct[9] = ct[10] = ct[11] = 0;
    return 0;
}
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    helper();
    if (ct[8] | ct[9] | ct[10] | ct[11]) return 0;
    for (int i = 0; i < 8; i++) ss[i] = ct[i] ^ sk[i];
    return 0;
}
"""
# Compiled as C++, this generator has a name of its own, which the loader cannot replace.
FIXED_GENERATOR = """
static unsigned char drawn;
void randombytes(unsigned char *out, unsigned long long n) { while (n--) *out++ = ++drawn * 37; }
"""
# A ciphertext has 4 bytes more than its message, and open uses all the room that it is promised.
CIPHER = """
#include "crypto_encrypt.h"
#include "randombytes.h"
typedef unsigned char u8;
typedef unsigned long long u64;
int crypto_encrypt_keypair(u8 *pk, u8 *sk) {
    randombytes(sk, 8);
    for (int i = 0; i < 8; i++) pk[i] = sk[i];
    return 0;
}
int crypto_encrypt(u8 *c, u64 *clen, const u8 *m, u64 mlen, const u8 *pk) {
    randombytes(c, 4);
    for (u64 i = 0; i < mlen; i++) c[4 + i] = m[i] ^ pk[i % 8] ^ c[i % 4];
    *clen = mlen + 4;
    return 0;
}
int crypto_encrypt_open(u8 *m, u64 *mlen, const u8 *c, u64 clen, const u8 *sk) {
    u8 key[8];
    if (clen < 4) return -1;
    for (int i = 0; i < 8; i++) key[i] = sk[i] ^ c[i % 4];
    for (u64 i = 0; i < clen; i++) m[i] = i + 4 < clen ? c[4 + i] ^ key[i % 8] : 0;
    *mlen = clen - 4;
    return 0;
}
"""


def api(**sizes):
    return "".join(f"#define CRYPTO_{name} {size}\n" for name, size in sizes.items())


KEM_API = api(PUBLICKEYBYTES=9, SECRETKEYBYTES=90, CIPHERTEXTBYTES=13, BYTES=8)
TREE = {
    "crypto_kem/untidy/ref/api.h": KEM_API,
    "crypto_kem/untidy/ref/kem.c": UNTIDY_KEM,
    "crypto_kem/untidy/ref/spare.c": "int absent(void);\nint helper(void) { return absent(); }\n",
    "crypto_kem/untidy/checksumsmall": (
        "048e5265e8cb8dfaf2e87b860ac61306e25088a37642bd34e8f8c8836873344b"
    ),
    "crypto_kem/untidy/checksumbig": (
        "2cd981d5858ada1b121cfb340c8aec9f87ab451e565f7ebaf61a1c4153e4f28a"
    ),
    "crypto_kem/seeded/ref/api.h": KEM_API,
    "crypto_kem/seeded/ref/kem.cpp": UNTIDY_KEM.replace(
        '#include "randombytes.h"', FIXED_GENERATOR
    ),
    "crypto_kem/seeded/checksumsmall": (
        "38044f06d2323bd87073325ada551926fd4df5c3df57c3f9f1dca3dda8a80405"
    ),
    "crypto_encrypt/cipher/ref/api.h": api(PUBLICKEYBYTES=8, SECRETKEYBYTES=10, BYTES=16),
    "crypto_encrypt/cipher/ref/encrypt.c": CIPHER,
    "crypto_encrypt/cipher/goal-indcpa": "",
    "crypto_encrypt/cipher/checksumsmall": (
        "f7f007149eb24988e5ad33cb0612c30256fc693545dc55eaad4d47fb150b474b"
    ),
    "crypto_encrypt/cipher/checksumbig": (
        "58fc825578d76f7653727f6bfd48ddc59a3d35bebfab5a06a8fae19cf3823c40"
    ),
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    return write(tmp_path_factory.mktemp("supercop"), TREE)


def test_untidy_code_gives_the_checksums_of_supercop(tree, passes):
    result = passes("kat", "--from", tree)
    assert [entry["id"] for entry in result.json] == ["seeded/ref", "untidy/ref", "cipher/ref"]
    for entry in result.json:
        assert statuses(result, entry["id"]) == {"SUPERCOP checksums": "pass"}
    assert result.verdicts("cipher/ref")["SUPERCOP checksums"]["details"] == []
    assert (
        "generator of its own" in result.verdicts("seeded/ref")["SUPERCOP checksums"]["details"][-1]
    )


def test_other_checksums_fail_unless_the_coins_were_not_ours(tmp_path, kembench):
    wrong = {name: "0" * 64 for name in TREE if name.endswith("checksumsmall")}
    result = kembench("kat", "--from", write(tmp_path / "tree", TREE | wrong), "--json")
    assert [entry["status"] for entry in result.json] == ["not checked", "fail", "fail"]


def test_encryption_is_timed_with_its_true_ciphertext_length(tree, passes):
    assert Catalog.load([tree]).schemes["cipher"].sizes.ct == 59 + 16
    (entry,) = passes("bench", "--from", tree, "cipher", "--processes=8").json
    assert (entry["kind"], entry["m_bytes"], entry["ct_bytes"]) == ("encrypt", 59, 59 + 4)


@pytest.mark.parametrize("test", ["message-lengths", "canaries", "guard-pages"])
def test_encryption_is_held_to_the_promises_of_supercop_alone(tree, passes, test):
    passes("check", "--from", tree, "cipher", "--only", test)


def test_a_first_call_that_outlasts_the_deadline_is_no_finding(tmp_path, kembench):
    slow = UNTIDY_KEM.replace("sk[0] ^= helper();", "sleep(CALLS ? 100 : 0); helper();")
    files = {}
    for name, late in (("slow", "1"), ("stuck", "calls > 0")):
        source = f"#include <unistd.h>\n#define CALLS ({late})\n{slow}"
        files |= {f"{name}/ref/api.h": KEM_API, f"{name}/ref/kem.c": source}
        files[f"{name}/checksumsmall"] = "0" * 64
    folder = write(tmp_path / "crypto_kem", files)
    result = kembench("kat", "--from", folder, "--json", "--deadline=1")
    assert [entry["status"] for entry in result.json] == ["not checked", "fail"]
    assert "may only be slow" in result.verdicts("slow/ref")["kat"]["summary"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it reads x86 code for this machine")
def test_code_that_is_named_for_sse_gets_no_avx(tmp_path, host):
    host("x86_64", "ssse3 sse4_1 sse4_2 popcnt avx avx2 bmi1 bmi2")
    files = {"api.h": KEM_API, "kem.c": "#include <immintrin.h>\n"}
    for name in ("sse2", "vec", "chassed"):
        write(tmp_path / "crypto_kem/toy" / name, files)
    has_avx = {
        p.implementation: "avx2" in p.entry.features for p in Catalog.load([tmp_path]).outside
    }
    assert has_avx == {"sse2": False, "vec": True, "chassed": True}
