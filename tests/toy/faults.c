/* Wraps the clean control of `ct`, and plants one fault in it. */
#undef randombytes

#include "faults.h"

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "accesses.h"
#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"
#include "comparisons.h"
#include "leaks.h"
#include "set_up.h"

static volatile unsigned calls;

int toy_randombytes(uint8_t *out, size_t length) {
    if (PLANTED(OWN_GENERATOR)) {
        return getrandom(out, length, 0) < 0;
    }
    const size_t first = PLANTED(SPLIT_DRAWS) ? length / 2 : length;
    randombytes(out, first);
    if (first < length) {
        randombytes(out + first, length - first);
    }
    if (PLANTED(CONSTANT_COINS)) {
        memset(out, 7, length);
    }
    if (PLANTED(SHORT_SEED)) {
        memset(out + sizeof out, 0, length - sizeof out);
    }
    if (PLANTED(DECLASSIFIES_COINS)) {
        crypto_declassify(out, length);
    }
    if (PLANTED(RARE_WRONG_KEY) && out[0] < 16) {
        out[5] ^= 1;
    }
    return 0;
}

static void delay(void) {
    for (int i = 0; i < 300; i++) {
        calls = calls + 1;
    }
}

static void misbehave(void) {
    if (PLANTED(CRASHES)) {
        abort();
    }
    if (PLANTED(ILLEGAL_INSTRUCTION)) {
        __builtin_trap();
    }
    if (PLANTED(EXITS)) {
        exit(0);
    }
    if (PLANTED(PRINTS)) {
        puts("debugging output");
    }
    if (PLANTED(USES_STACK) || PLANTED(OUTGROWS_THREAD_STACK)) {
        use_stack();
    }
    if (PLANTED(SLOW_KEYS)) {
        poll(NULL, 0, 800);
    }
    while (PLANTED(HANGS)) {
        calls = calls + 1;
    }
    while (PLANTED(EATS_MEMORY)) {
        ct_wipe(malloc(1 << 24), 1 << 24); // NOLINT(clang-analyzer-unix.Malloc)
    }
}

int toy_keypair(unsigned char *pk, unsigned char *sk) {
    misbehave();
    uint8_t key[BYTES];
    crypto_kem_keypair(pk, key);
    memcpy(sk, key, BYTES - PLANTED(LEAVES_BYTE_UNWRITTEN));
    if (PLANTED(WRITES_PAST_END)) {
        pk[BYTES] = (uint8_t)~pk[BYTES];
    }
    if (PLANTED(ZERO_PUBLIC_KEY)) {
        memset(pk, 0, BYTES);
    }
#if defined(__x86_64__)
    if (PLANTED(CLOBBERS_REGISTER)) {
        __asm__ volatile("not %r15");
    }
#elif defined(__aarch64__)
    if (PLANTED(CLOBBERS_REGISTER)) {
        __asm__ volatile("mvn x28, x28");
    }
#endif
    return 0;
}

int toy_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    crypto_kem_enc(ct, ss, pk);
    stray(ct, ss, pk);
    ss[0] ^= set_up();
    if (PLANTED(WRONG_CT_BYTE)) {
        ct[40] ^= 0x10;
    }
    if (PLANTED(NEEDS_ALIGNMENT) && (uintptr_t)ct % 32 == 17) {
        ct[0] ^= 1;
    }
    if (PLANTED(CONSTANT_SECRET_BYTE)) {
        ss[BYTES - 1] = 0;
    }
    if (PLANTED(CRASHES_ON_ZERO_KEY) && pk[0] == 0 && memcmp(pk, pk + 1, BYTES - 1) == 0) {
        abort();
    }
    if (PLANTED(BRANCHES_ON_MESSAGE) && (ss[0] & 1)) {
        delay();
    }
    if (PLANTED(DECLASSIFIES_SECRET)) {
        crypto_declassify(ss, BYTES);
    }
    return 0;
}

/* The toy has no security, so the valid ciphertext with this first half is easily made again. */
static void valid_neighbour(uint8_t *valid_ct, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    uint8_t pk[BYTES];
    uint8_t m[BYTES];
    uint8_t tag_and_secret[2 * BYTES];
    keccak_run_one((keccak_job){SHAKE256, 0, {{sk, BYTES}}, pk, BYTES, NULL});
    for (size_t i = 0; i < BYTES; i++) {
        m[i] = ct[i] ^ pk[i];
    }
    keccak_run_one((keccak_job){SHAKE256, 0, {{m, BYTES}, {pk, BYTES}}, tag_and_secret, 64, NULL});
    memcpy(valid_ct, ct, BYTES);
    memcpy(valid_ct + BYTES, tag_and_secret, BYTES);
    memcpy(ss, tag_and_secret + BYTES, BYTES);
}

int toy_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t valid_ct[CT_BYTES];
    uint8_t result[BYTES];
    if (PLANTED(CLEARS_OUTPUT_FIRST)) {
        memset(ss, 0, BYTES);
    }
    stumble(ct);
    sk = keep_state(sk);
    valid_neighbour(valid_ct, result, ct, sk);
    const uint8_t invalid = compare(ct, valid_ct);
    reject(result, ct, sk, invalid);
    leak(result, sk);

    if (PLANTED(CONSTANT_SECRET_BYTE)) {
        result[BYTES - 1] = 0;
    }
    if (PLANTED(COPIES_STALE_STACK)) {
        result[0] ^= stale_byte() & invalid;
    }
    if (PLANTED(LEAVES_REJECTION_UNWRITTEN) && invalid) {
        return 0;
    }
    if (PLANTED(CRASHES_ON_REJECTION) && invalid) {
        abort();
    }
    if (PLANTED(BRANCHES_ON_REJECTION) && invalid) { /* the planted branch */
        delay();
    }
    if (PLANTED(INDEXES_BY_KEY)) {
        calls = valid_ct[sk[0] % CT_BYTES]; /* the planted index */
    }
    if (PLANTED(SECRETS_DIFFER) || (PLANTED(RARE_WRONG_SECRET) && ct[0] == 77 && ct[1] < 32)) {
        result[3] ^= 1;
    }
    if (PLANTED(SECRETS_DIFFER_LATE)) {
        calls = calls + 1;
        result[3] ^= calls == 50;
    }
    if (PLANTED(CHANGES_INPUT)) {
        ((unsigned char *)ct)[2] ^= 1;
    }
    memcpy(ss, result, BYTES);
    return PLANTED(REVEALS_REJECTION) && invalid ? -1 : 0;
}
