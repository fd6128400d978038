/* keccak_run on eight ways. */
#include <immintrin.h>

#include "common/avx2/keccak_transpose.h"
#include "common/avx512/keccak_wide.h"
#include "common/keccak_sponge.h"

static void clear_ways(uint64_t *words, keccak_ways ways) {
    UNROLL
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        uint64_t *word = words + i * KECCAK_WAYS;
        _mm512_store_si512(word, _mm512_maskz_load_epi64((__mmask8)~ways, word));
    }
}

/* Pairs neighbouring vectors, and sends their even elements to the first half of the array and
 * their odd ones to the second. That rotates the bits of an element's index by one. */
static ALWAYS_INLINE void deinterleave(__m512i x[KECCAK_WAYS]) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    __m512i sorted[KECCAK_WAYS];
    UNROLL
    for (size_t i = 0; i < KECCAK_WAYS / 2; i++) {
        sorted[i] = _mm512_permutex2var_epi64(x[2 * i], even, x[2 * i + 1]);
        sorted[KECCAK_WAYS / 2 + i] = _mm512_permutex2var_epi64(x[2 * i], odd, x[2 * i + 1]);
    }
    UNROLL
    for (size_t i = 0; i < KECCAK_WAYS; i++) {
        x[i] = sorted[i];
    }
}

/* One rotation for each bit of the way exchanges the index of the word with it. */
static ALWAYS_INLINE void transpose_eight(keccak_block blocks[KECCAK_WAYS], const uint64_t *words) {
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m512i)) {
        __m512i x[KECCAK_WAYS];
        UNROLL
        for (size_t i = 0; i < KECCAK_WAYS; i++) {
            x[i] = _mm512_load_si512(words + (at / 8 + i) * KECCAK_WAYS);
        }
        deinterleave(x);
        deinterleave(x);
        deinterleave(x);
        UNROLL
        for (size_t way = 0; way < KECCAK_WAYS; way++) {
            _mm512_store_si512(blocks[way] + at, x[way]);
        }
    }
}

/* Between permutations of the lower half, 256 bits are faster: Intel's cores close a port while a
 * wider instruction is in flight. */
static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words,
                            keccak_ways ways) {
    if (ways >> KECCAK_HALF_WAYS == 0) {
        keccak_transpose_four(blocks, words, KECCAK_WAYS);
    } else {
        transpose_eight(blocks, words);
    }
}

#define KECCAK_CLEAR clear_ways
#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
