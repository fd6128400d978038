/* The compression function of SHA-1 (FIPS 180-4, section 6.1). Define NAME, WORD and SWAP_BYTES
 * first. WORD is uint32_t or a vector of them. */
#include <stdint.h>

#include "common/compiler.h"

#define ROTL(x, n) ((x) << (n) | (x) >> (32 - (n)))

enum { NAME(_words) = 5 };

static ALWAYS_INLINE void NAME(_start)(WORD hash[5]) {
    static const uint32_t initial[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    for (unsigned i = 0; i < 5; i++) {
        hash[i] = (WORD){0} + initial[i];
    }
}

/* Rounds 20 stage to 20 stage + 19. The working variables stay in place and their names move: in
 * round t, a is v[-t mod 5]. */
static ALWAYS_INLINE void NAME(_stage)(WORD v[5], WORD w[16], unsigned stage) {
    /* 2^30 times the square roots of 2, 3, 5 and 10. */
    static const uint32_t k[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    UNROLL
    for (unsigned i = 0; i < 20; i++) {
        const unsigned t = 20 * stage + i;
        const WORD a = v[(20 - i) % 5], b = v[(21 - i) % 5];
        const WORD c = v[(22 - i) % 5], d = v[(23 - i) % 5];
        if (t < 16) {
            w[t] = SWAP_BYTES(w[t]);
        } else {
            const WORD x = w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16];
            w[t % 16] = ROTL(x, 1);
        }
        WORD f = b ^ c ^ d;
        if (stage == 0) {
            f = d ^ (b & (c ^ d));
        } else if (stage == 2) {
            f = (c & d) + (b & (c ^ d));
        }
        v[(24 - i) % 5] += w[t % 16] + k[stage] + f + ROTL(a, 5);
        v[(21 - i) % 5] = ROTL(b, 30);
    }
}

/* `w` is the block, and is overwritten by the message schedule. */
static NEVER_INLINE void NAME(_compress)(WORD hash[restrict 5], WORD w[restrict 16]) {
    WORD v[5] = {hash[0], hash[1], hash[2], hash[3], hash[4]};
    NAME(_stage)(v, w, 0);
    NAME(_stage)(v, w, 1);
    NAME(_stage)(v, w, 2);
    NAME(_stage)(v, w, 3);
    UNROLL
    for (unsigned i = 0; i < 5; i++) {
        hash[i] += v[i];
    }
}
