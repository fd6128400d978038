/* Products at this scheme's q, and the operations on neighbouring lanes that they need. */
#ifndef MLWE_AVX512_ARITHMETIC_H
#define MLWE_AVX512_ARITHMETIC_H

#include "common/simd/avx512.h"

#include "vector/montgomery.h"

/* The control of a byte shuffle that exchanges neighbours. */
static ALWAYS_INLINE lanes other_neighbour(void) {
    return (lanes)((byte_index() & 15) ^ 2);
}

/* From (x0, x1) and (y0, y1) to (x0, y0) and (x1, y1). */
static ALWAYS_INLINE void transpose_neighbours(lanes *x, lanes *y) {
    const __mmask64 odd_lanes = 0xCCCCCCCCCCCCCCCC;
    const lanes even = _mm512_mask_shuffle_epi8(*x, odd_lanes, *y, other_neighbour());
    *y = _mm512_mask_shuffle_epi8(*y, ~odd_lanes, *x, other_neighbour());
    *x = even;
}

static ALWAYS_INLINE lanes flip_neighbours(lanes x) {
    return _mm512_shuffle_epi8(x, other_neighbour());
}

static ALWAYS_INLINE lanes join_neighbours(lanes x, lanes y) {
    return _mm512_mask_blend_epi16(0xAAAAAAAA, x, y);
}

static ALWAYS_INLINE lanes add_pair_products(lanes sums, lanes x, lanes y) {
    return _mm512_dpwssd_epi32(sums, x, y);
}

static ALWAYS_INLINE lanes divide_sums_by_r(lanes even, lanes odd) {
    lanes low = even;
    lanes high = odd;
    transpose_neighbours(&low, &high);
    return lanes_sub(high, lanes_high(lanes_low(low, splat(Q_INVERSE)), splat(Q)));
}

#endif
