/* Reduction at this scheme's q, and constant factors. */
#ifndef NEV_NEON_VECTOR_H
#define NEV_NEON_VECTOR_H

#include "common/simd/neon.h"
#include "poly.h"

/* A splat that the optimiser cannot read: gcc turns a product by a known constant into a chain of
 * shifts and additions, where one mla would do. */
static ALWAYS_INLINE lanes factor(int value) {
    lanes x = splat(value);
    __asm__("" : "+w"(x));
    return x;
}

/* As mod_reduce: |result| < q. */
static ALWAYS_INLINE lanes reduce(lanes x) {
    return lanes_mod_reduce(x, Q, Q_BARRETT);
}

/* x mod q in [0, q). */
static ALWAYS_INLINE lanes canonical(lanes x) {
    return lanes_mod_nonnegative(reduce(x), Q);
}

#endif
