/* BLAKE2b's stream, eight blocks at once. State and message stay in registers. */
#include <immintrin.h>

#include "common/avx512/blake2b_x4.h"

typedef uint64_t lane __attribute__((vector_size(64)));
#define ROTATE_RIGHT(x, n) ((lane)_mm512_ror_epi64((__m512i)(x), n))
#define SPLAT(word) ((lane)_mm512_set1_epi64((long long)(word)))

#include "common/blake2b_rounds.h"

enum { BLAKE2B_WAYS = 8 };

/* Three perfect shuffles of 64 words transpose them. */
static ALWAYS_INLINE void transpose(lane h[8]) {
    const __m512i low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const __m512i high = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    UNROLL
    for (int step = 0; step < 3; step++) {
        const lane x[8] = {h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7]};
        UNROLL
        for (int i = 0; i < 4; i++) {
            h[2 * i] = (lane)_mm512_permutex2var_epi64((__m512i)x[i], low, (__m512i)x[i + 4]);
            h[2 * i + 1] = (lane)_mm512_permutex2var_epi64((__m512i)x[i], high, (__m512i)x[i + 4]);
        }
    }
}

static NEVER_INLINE void blake2b_blocks_x8(__m512i blocks[8], const uint64_t seed[4],
                                           const uint64_t suffixes[8]) {
    const volatile uint64_t *word = suffixes; /* as in avx2/blake2b_x4.h */
    const lane suffix = {word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7]};
    lane h[8];
    blake2b_stream_f(h, seed, suffix);
    transpose(h);
    UNROLL
    for (int i = 0; i < 8; i++) {
        blocks[i] = (__m512i)h[i];
    }
}

static ALWAYS_INLINE void blake2b_blocks(void *blocks, const uint64_t seed[4],
                                         const uint64_t *suffixes, size_t count) {
    if (count > 4) {
        blake2b_blocks_x8(blocks, seed, suffixes);
    } else {
        blake2b_blocks_x4(blocks, seed, suffixes);
    }
}

#include "common/blake2b_streams.h"
