/* keccak_run on four ways. */
#include <immintrin.h>

#include "common/avx2/keccak_wide.h"
#include "common/keccak_sponge.h"

static void clear_ways(uint64_t *words, keccak_ways ways) {
    const __m256i chosen =
        _mm256_and_si256(_mm256_set1_epi64x(ways), _mm256_setr_epi64x(1, 2, 4, 8));
    const __m256i kept = _mm256_cmpeq_epi64(chosen, _mm256_setzero_si256());
    UNROLL
    for (size_t i = 0; i < KECCAK_WORDS; i++) {
        ((__m256i *)words)[i] &= kept;
    }
}

static void transpose_words(keccak_block blocks[KECCAK_WAYS], const uint64_t *words,
                            keccak_ways ways) {
    (void)ways; /* it does all of them */
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m256i)) {
        UNROLL
        for (size_t way = 0; way < KECCAK_WAYS; way += 2) {
            const __m128i *pairs = (const __m128i *)(words + at / 8 * KECCAK_WAYS + way);
            const __m256i even = _mm256_set_m128i(pairs[4], pairs[0]);
            const __m256i odd = _mm256_set_m128i(pairs[6], pairs[2]);
            _mm256_store_si256((__m256i *)(blocks[way] + at), _mm256_unpacklo_epi64(even, odd));
            _mm256_store_si256((__m256i *)(blocks[way + 1] + at), _mm256_unpackhi_epi64(even, odd));
        }
    }
}

#define KECCAK_CLEAR clear_ways
#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
