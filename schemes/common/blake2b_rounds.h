/* BLAKE2b's compression function (RFC 7693, section 3.2), written once for any lane type. The
 * includer defines `lane`, which supports + and ^; ROTATE_RIGHT(x, n) for n = 16, 24, 32 and 63;
 * and SPLAT(word), a lane of that word. It may define HIDE_RESULT(x), a barrier to the optimiser.
 */
#ifndef KEMBENCH_BLAKE2B_ROUNDS_H
#define KEMBENCH_BLAKE2B_ROUNDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/compiler.h"
#include "common/sha512_iv.h"

/* Section 2.7. */
static const uint8_t SIGMA[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0},
};

/* The parameter block has fan-out 1, depth 1 and no key. */
static ALWAYS_INLINE void blake2b_start(lane h[8], size_t out_length) {
    UNROLL
    for (int i = 0; i < 8; i++) {
        h[i] = SPLAT(SHA512_IV[i] ^ (i == 0 ? 0x01010000 | out_length : 0));
    }
}

/* G on column i if slant is 0, and on the diagonal from v[i] if it is 1. */
static ALWAYS_INLINE void blake2b_g(lane v[16], int i, int slant, lane x, lane y) {
    lane *const a = v + i, *const b = v + 4 + (i + slant) % 4;
    lane *const c = v + 8 + (i + 2 * slant) % 4, *const d = v + 12 + (i + 3 * slant) % 4;
    *a = *a + x + *b;
    *d = ROTATE_RIGHT(*d ^ *a, 32);
    *c += *d;
    *b = ROTATE_RIGHT(*b ^ *c, 24);
    *a = *a + y + *b;
    *d = ROTATE_RIGHT(*d ^ *a, 16);
    *c += *d;
    *b = ROTATE_RIGHT(*b ^ *c, 63);
}

/* F. `offset` counts the message's bytes up to the end of `m`. The rounds are unrolled so that
 * SIGMA, and any words of `m` known to be zero, fold away. */
static ALWAYS_INLINE void blake2b_f(lane h[8], const lane m[16], uint64_t offset, bool last) {
    lane v[16];
    UNROLL
    for (int i = 0; i < 8; i++) {
        v[i] = h[i];
        v[i + 8] = SPLAT(SHA512_IV[i]);
    }
    v[12] ^= SPLAT(offset);
    v[14] ^= SPLAT(0 - (uint64_t)last);
    UNROLL
    for (int round = 0; round < 12; round++) {
        const uint8_t *const s = SIGMA[round % 10];
        UNROLL
        for (int i = 0; i < 8; i++) {
            blake2b_g(v, i % 4, i / 4, m[s[2 * i]], m[s[2 * i + 1]]);
        }
    }
    UNROLL
    for (int i = 0; i < 8; i++) {
#ifdef HIDE_RESULT
        HIDE_RESULT(v[i]);
        HIDE_RESULT(v[i + 8]);
#endif
        h[i] ^= v[i] ^ v[i + 8];
    }
}

/* One block of blake2b_stream in each lane. The suffix is its nonce and its counter, in 5 bytes. */
static ALWAYS_INLINE void blake2b_stream_f(lane h[8], const uint64_t seed[4], lane suffix) {
    const lane m[16] = {SPLAT(seed[0]), SPLAT(seed[1]), SPLAT(seed[2]), SPLAT(seed[3]), suffix};
    blake2b_start(h, 64);
    blake2b_f(h, m, 37, true);
}

#endif
