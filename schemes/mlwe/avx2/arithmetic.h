/* Products at this scheme's q, and the operations on neighbouring lanes that they need. */
#ifndef MLWE_AVX2_ARITHMETIC_H
#define MLWE_AVX2_ARITHMETIC_H

#include "common/simd/avx2.h"

#include "vector/montgomery.h"

static ALWAYS_INLINE lanes flip_neighbours(lanes x) {
    const lanes swap = _mm256_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13, 2, 3,
                                        0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
    return _mm256_shuffle_epi8(x, swap);
}

static ALWAYS_INLINE lanes join_neighbours(lanes x, lanes y) {
    return _mm256_blend_epi16(x, y, 0xAA);
}

static ALWAYS_INLINE lanes add_pair_products(lanes sums, lanes x, lanes y) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(x, y));
}

static ALWAYS_INLINE lanes divide_sums_by_r(lanes even, lanes odd) {
    return mod_divide_by_r16(even, odd, Q, Q_INVERSE);
}

#endif
