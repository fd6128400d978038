/* keccak_run on four ways. */
#include <immintrin.h>

#include "common/avx2/keccak_transpose.h"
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
    keccak_transpose_four(blocks, words, KECCAK_WAYS);
}

#define KECCAK_CLEAR clear_ways
#define KECCAK_TRANSPOSE transpose_words
#include "common/keccak_scheduler.h"
