/* Code that treats all coefficients alike is written once, over the type `lanes`: one int16_t in
 * portable C, sixteen in AVX2. Sums wrap, a mask is 0 or -1, and the modulus is RING_Q. */
#ifndef CTRU_LANES_H
#define CTRU_LANES_H

#include <stdbool.h>

#include "poly.h"

#ifdef FEATURE_AVX2
#include "avx2/lane_ops.h"
#else
#include "ref/lane_ops.h"
#endif

enum { VECTORS = N / LANES };

#define WRITE(a) ((lanes *)(a)->c)
#define READ(a) ((const lanes *)(a)->c)

/* A factor of lanes_scale. */
typedef struct {
    lanes factor;
    lanes companion;
} twiddle;

/* a w / R, at most SCALED in magnitude for any a. */
static ALWAYS_INLINE lanes lanes_scale(lanes a, twiddle w) {
    return lanes_sub(lanes_high(a, w.factor), lanes_high(lanes_low(a, w.companion), splat(RING_Q)));
}

/* a b / R, at most |a b| / R + q/2 in magnitude. */
static ALWAYS_INLINE lanes lanes_multiply(lanes a, lanes b) {
    return lanes_scale(a, (twiddle){b, lanes_low(b, splat(RING_Q_INVERSE))});
}

/* The twiddle that multiplies by the constant x in [0, q). */
#define CONSTANT_TWIDDLE(x)                                                                        \
    ((twiddle){splat(MONTGOMERY(x, RING_Q)), splat(MONTGOMERY(x, RING_Q) * RING_Q_INVERSE)})

/* For a condition that is known at compile time; `?:` would widen a scalar to int. */
static ALWAYS_INLINE lanes lanes_choose(bool condition, lanes a, lanes b) {
    if (condition) {
        return a;
    }
    return b;
}

static ALWAYS_INLINE lanes lanes_reduce_if(bool needed, lanes x) {
    return lanes_choose(needed, lanes_reduce(x), x);
}

/* Any x to [0, q). */
static ALWAYS_INLINE lanes lanes_canonical(lanes x) {
    return lanes_nonnegative(lanes_reduce(x));
}

#endif
