/* Products of transformed polynomials. */
#include "avx512/neighbours.h"
#include "ring.h"

static ALWAYS_INLINE lanes swap_neighbours(lanes x) {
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

#include "vector/pair_product.h" /* kernel code */
