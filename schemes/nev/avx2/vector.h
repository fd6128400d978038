/* Reduction at this scheme's q, and constant factors. */
#ifndef NEV_AVX2_VECTOR_H
#define NEV_AVX2_VECTOR_H

#include "common/simd/avx2.h"
#include "poly.h"

/* A splat that the optimiser cannot read: gcc turns a product by a known constant into a chain of
 * shifts and additions, which is slower. */
static ALWAYS_INLINE lanes factor(int value) {
    lanes x = splat(value);
    __asm__("" : "+x"(x));
    return x;
}

/* As mod_reduce: |result| < q. */
static ALWAYS_INLINE lanes reduce(lanes x) {
    const lanes quotient = _mm256_mulhrs_epi16(x, splat(Q_BARRETT));
    return lanes_sub(x, lanes_low(quotient, factor(Q)));
}

/* x mod q in [0, q). */
static ALWAYS_INLINE lanes canonical(lanes x) {
    return lanes_mod_nonnegative(reduce(x), Q);
}

#endif
