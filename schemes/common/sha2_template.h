/* The compression function of SHA-2 (FIPS 180-4, sections 6.2 and 6.4), written once for both word
 * sizes. Define NAME, WORD, WORD_BITS and SWAP_BYTES first. WORD may be a vector of words. */
#include "common/sha2_rounds.h"

/* `w` is the block, and is overwritten by the message schedule. */
static NEVER_INLINE void NAME(_compress)(WORD hash[restrict 8], WORD w[restrict 16]) {
    WORD v[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        v[i] = hash[i];
    }
    UNROLL
    for (unsigned t = 0; t < 16; t++) {
        w[t] = SWAP_BYTES(w[t]);
        NAME(_round)(v, t, UPPER(SHA2_K[t]) + w[t]);
    }
    for (const uint64_t *k = SHA2_K + 16; k < SHA2_K + ROUNDS; k += 16) {
        UNROLL
        for (unsigned t = 0; t < 16; t++) {
            w[t] += SIGMA0(w[(t + 1) % 16]) + w[(t + 9) % 16] + SIGMA1(w[(t + 14) % 16]);
            NAME(_round)(v, t, UPPER(k[t]) + w[t]);
        }
    }
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        hash[i] += v[i];
    }
}

#undef ROUNDS
#undef UPPER
#undef BIG_SIGMA0
#undef BIG_SIGMA1
#undef SIGMA0
#undef SIGMA1
