/* The clean control of `ct` with keys shaped like ML-KEM's, in code that declassifies nothing.
 * pk is t and a seed rho. sk is sigma, pk, H(pk), a secret z, and a secret that depends on rho. */
#include <stdbool.h>
#include <string.h>

#include "common/compiler.h"
#include "common/keccak.h"
#include "common/kem.h"

#ifndef LEAKS
#define LEAKS 0
#endif
#ifndef SHARES_A_LEAK
#define SHARES_A_LEAK 0
#endif
#ifndef STOPS_IN_ENC
#define STOPS_IN_ENC 0
#endif

enum { BYTES = 32, PK_BYTES = 64 };
enum { SK_PK = BYTES, SK_HASH = SK_PK + PK_BYTES, SK_Z = SK_HASH + BYTES, SK_MIXED = SK_Z + BYTES };

static volatile unsigned taken;

#define BRANCH_ON(byte)                                                                            \
    do {                                                                                           \
        if ((byte) & 1) {                                                                          \
            taken = taken + 1;                                                                     \
        }                                                                                          \
    } while (0)

static NEVER_INLINE void hash(uint8_t *out, size_t length, const uint8_t *in, size_t in_length) {
    keccak_run_one((keccak_job){
        .function = SHAKE256, .in = {{in, in_length}}, .out = out, .out_length = length});
}

/* Like rejection sampling, it branches on what it derives from the seed, and divides it. */
static NEVER_INLINE void expand(const uint8_t *seed) {
    static const volatile unsigned modulus = 3329;
    uint8_t stream[BYTES];
    hash(stream, BYTES, seed, BYTES);
    for (size_t i = 0; i < BYTES; i++) {
        BRANCH_ON(stream[i] % modulus);
    }
}

/* More frames than memcheck compares when it decides whether an error is new. */
static NEVER_INLINE void descend(const uint8_t *secret, int depth) { // NOLINT(misc-no-recursion)
    if (depth > 0) {
        descend(secret, depth - 1);
    } else {
        BRANCH_ON(secret[0]); /* the planted shared leak */
    }
    __asm__ volatile("" : : : "memory");
}

static NEVER_INLINE void choose(uint8_t *out, const uint8_t *halves, uint8_t secret) {
    uint8_t mask = (uint8_t)-(secret & 1);
    __asm__("" : "+r"(mask));
    for (size_t i = 0; i < BYTES / 2; i++) {
        out[i] = halves[i] ^ (mask & (halves[i] ^ halves[BYTES / 2 + i]));
    }
}

int toy_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t coins[2 * BYTES];
    uint8_t seeds[3 * BYTES];
    const uint8_t *rho = seeds + BYTES;
    const uint8_t *sigma = seeds + 2 * BYTES;
    randombytes(coins, sizeof coins);
    if (LEAKS) {
        BRANCH_ON(coins[0]); /* the planted leak of the coins behind the seed */
    }
    hash(seeds, sizeof seeds, coins, BYTES);
    expand(rho);
    if (LEAKS) {
        _Alignas(8) uint8_t chosen[BYTES / 2];
        choose(chosen, rho, sigma[5]);
        BRANCH_ON(rho[-1]);   /* the planted leak of the byte before the seed */
        BRANCH_ON(sigma[0]);  /* the planted leak of the byte after the seed */
        BRANCH_ON(chosen[0]); /* the planted leak of a choice between public values */
    }
    if (SHARES_A_LEAK) {
        descend(sigma, 6);
    }

    /* As in t = As + e, two secrets add up to a public value. */
    uint8_t masked[BYTES];
    hash(masked, BYTES, sigma, BYTES);
    for (size_t i = 0; i < BYTES; i++) {
        masked[i] ^= seeds[i];
    }
    if (LEAKS) {
        BRANCH_ON(masked[0]); /* the planted leak of a share of pk */
    }
    __asm__ volatile("" : : "r"(masked), "r"(seeds) : "memory");
    for (size_t i = 0; i < BYTES; i++) {
        pk[i] = masked[i] ^ seeds[i];
        sk[SK_MIXED + i] = rho[i] ^ seeds[i];
    }
    memcpy(pk + BYTES, rho, BYTES);
    memcpy(sk, sigma, BYTES);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    hash(sk + SK_HASH, BYTES, pk, PK_BYTES);
    memcpy(sk + SK_Z, coins + BYTES, BYTES);
    return 0;
}

int toy_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    expand(pk + BYTES);
    if (STOPS_IN_ENC) {
#if defined(__aarch64__) /* where a trap is a breakpoint, which valgrind can run */
        __asm__ volatile("udf #0");
#else
        __builtin_trap();
#endif
    }
    return crypto_kem_enc(ct, ss, pk);
}

int toy_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t digest[BYTES];
    hash(digest, BYTES, sk + SK_PK, PK_BYTES);
    if (memcmp(digest, sk + SK_HASH, BYTES) != 0) {
        return -1;
    }
    expand(sk + SK_PK + BYTES);
    if (LEAKS) {
        BRANCH_ON(sk[SK_Z]);     /* the planted leak of the byte after the hash */
        BRANCH_ON(sk[SK_MIXED]); /* the planted leak of a secret mixed with the seed */
    }
    if (SHARES_A_LEAK) {
        descend(sk, 6);
    }
    return crypto_kem_dec(ss, ct, sk);
}
