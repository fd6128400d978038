/* For a back end with four Keccak ways or more. */
#ifndef KEMBENCH_AVX2_KECCAK_TRANSPOSE_H
#define KEMBENCH_AVX2_KECCAK_TRANSPOSE_H

#include <immintrin.h>

#include "common/keccak_sponge.h"

/* Sets out the first SHAKE128_RATE bytes or more of each of the four lowest ways. Word i of way w
 * is words[i stride + w]. */
static ALWAYS_INLINE void keccak_transpose_four(keccak_block *blocks, const uint64_t *words,
                                                size_t stride) {
    const size_t row = stride / 2; /* the pairs from one word of a way to the next */
    UNROLL
    for (size_t at = 0; at < SHAKE128_RATE; at += sizeof(__m256i)) {
        UNROLL
        for (size_t way = 0; way < 4; way += 2) {
            const __m128i *pairs = (const __m128i *)(words + at / 8 * stride + way);
            const __m256i even = _mm256_set_m128i(pairs[2 * row], pairs[0]);
            const __m256i odd = _mm256_set_m128i(pairs[3 * row], pairs[row]);
            _mm256_store_si256((__m256i *)(blocks[way] + at), _mm256_unpacklo_epi64(even, odd));
            _mm256_store_si256((__m256i *)(blocks[way + 1] + at), _mm256_unpackhi_epi64(even, odd));
        }
    }
}

#endif
