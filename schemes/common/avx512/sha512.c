/* SHA-512, with the message schedule on the vector units while the scalar ones run the rounds.
 * A word of the schedule needs the one two before it, so vectors of two words are wide enough. */
#include <immintrin.h>

#include "common/sha2.h"

#define NAME(suffix) sha512##suffix
#define WORD uint64_t
#define WORD_BITS 64
#define SWAP_BYTES __builtin_bswap64
#include "common/sha2_rounds.h"

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* The second word of `first`, and the first of `second`. */
static ALWAYS_INLINE word_pair straddle(word_pair first, word_pair second) {
    return (word_pair)_mm_alignr_epi8((__m128i)second, (__m128i)first, 8);
}

/* Hands K + W of two rounds to the scalar units. The barrier keeps that in memory, where an
 * addition reads it for free, and keeps gcc from computing ahead and then spilling W. */
static ALWAYS_INLINE void hand_over(uint64_t to[2], word_pair *w, const uint64_t k[2]) {
    _mm_storeu_si128((__m128i *)to, (__m128i)(*w + (word_pair)_mm_loadu_si128((const __m128i *)k)));
    __asm__ volatile("" : "+v"(*w) : : "memory");
}

/* `block` is overwritten, by K + W of the next 16 rounds. */
static NEVER_INLINE void sha512_compress(uint64_t hash[8], uint64_t block[16]) {
    const __m128i big_endian = _mm_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607);
    word_pair w[8];
    uint64_t v[8];
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        w[i] = (word_pair)_mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + i), big_endian);
        hand_over(block + 2 * i, &w[i], SHA2_K + 2 * i);
        v[i] = hash[i];
    }
    for (const uint64_t *k = SHA2_K + 16; k < SHA2_K + ROUNDS; k += 16) {
        UNROLL
        for (unsigned i = 0; i < 8; i++) {
            sha512_round(v, 2 * i, block[2 * i]);
            sha512_round(v, 2 * i + 1, block[2 * i + 1]);
            const word_pair fifteen_back = straddle(w[i], w[(i + 1) % 8]);
            const word_pair seven_back = straddle(w[(i + 4) % 8], w[(i + 5) % 8]);
            w[i] += SIGMA0(fifteen_back) + seven_back + SIGMA1(w[(i + 7) % 8]);
            hand_over(block + 2 * i, &w[i], k + 2 * i);
        }
    }
    UNROLL
    for (unsigned t = 0; t < 16; t++) {
        sha512_round(v, t, block[t]);
    }
    UNROLL
    for (unsigned i = 0; i < 8; i++) {
        hash[i] += v[i];
    }
}

#include "common/sha_padding.h"
