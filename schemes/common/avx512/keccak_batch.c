/* keccak_run on eight ways. */
#include <immintrin.h>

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
static ALWAYS_INLINE void deinterleave(__m512i *x, size_t count) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    __m512i sorted[KECCAK_WAYS];
    UNROLL
    for (size_t i = 0; i < count / 2; i++) {
        sorted[i] = _mm512_permutex2var_epi64(x[2 * i], even, x[2 * i + 1]);
        sorted[count / 2 + i] = _mm512_permutex2var_epi64(x[2 * i], odd, x[2 * i + 1]);
    }
    UNROLL
    for (size_t i = 0; i < count; i++) {
        x[i] = sorted[i];
    }
}

/* Eight words of the first `count` ways, which is 4 or 8, word by word. */
static ALWAYS_INLINE void load_words(__m512i *x, const uint64_t *words, size_t count) {
    UNROLL
    for (size_t i = 0; i < count; i++) {
        if (count == KECCAK_WAYS) {
            x[i] = _mm512_load_si512(words + i * KECCAK_WAYS);
        } else {
            const __m256i *halves = (const __m256i *)(words + 2 * i * KECCAK_WAYS);
            x[i] = _mm512_inserti64x4(_mm512_castsi256_si512(halves[0]), halves[2], 1);
        }
    }
}

/* One rotation for each bit of the way exchanges the index of the word with it. */
static ALWAYS_INLINE void transpose_first(keccak_block *blocks, const uint64_t *words,
                                          size_t count) {
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m512i)) {
        __m512i x[KECCAK_WAYS];
        load_words(x, words + at / 8 * KECCAK_WAYS, count);
        deinterleave(x, count);
        deinterleave(x, count);
        if (count == KECCAK_WAYS) {
            deinterleave(x, count);
        }
        UNROLL
        for (size_t way = 0; way < count; way++) {
            _mm512_store_si512(blocks[way] + at, x[way]);
        }
    }
}

static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words,
                            keccak_ways ways) {
    if (ways >> KECCAK_WAYS / 2 == 0) {
        transpose_first(blocks, words, KECCAK_WAYS / 2);
    } else {
        transpose_first(blocks, words, KECCAK_WAYS);
    }
}

#define KECCAK_CLEAR clear_ways
#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
