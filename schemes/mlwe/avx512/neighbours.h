/* Shuffles within each pair of neighbouring lanes. */
#ifndef MLWE_AVX512_NEIGHBOURS_H
#define MLWE_AVX512_NEIGHBOURS_H

#include "common/simd/avx512.h"

/* The control of a byte shuffle that exchanges them. */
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

#endif
