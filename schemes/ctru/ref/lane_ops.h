/* The operations of lanes.h on one coefficient. */
#ifndef CTRU_REF_LANE_OPS_H
#define CTRU_REF_LANE_OPS_H

#include <stdbool.h>

#include "common/ct.h"
#include "ring.h"

enum { LANES = 1 };

typedef int16_t lanes;

static ALWAYS_INLINE lanes splat(int value) {
    return (lanes)value;
}

static ALWAYS_INLINE lanes lanes_add(lanes a, lanes b) {
    return (lanes)(a + b);
}

static ALWAYS_INLINE lanes lanes_sub(lanes a, lanes b) {
    return (lanes)(a - b);
}

static ALWAYS_INLINE lanes lanes_and(lanes a, lanes b) {
    return (lanes)(a & b);
}

static ALWAYS_INLINE lanes lanes_xor(lanes a, lanes b) {
    return (lanes)(a ^ b);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes a, int bits) {
    return (lanes)((uint16_t)a << bits);
}

/* Shifts in zeros. */
static ALWAYS_INLINE lanes lanes_shift_right(lanes a, int bits) {
    return (lanes)((uint16_t)a >> bits);
}

/* The mask of a < b. */
static ALWAYS_INLINE lanes lanes_less(lanes a, lanes b) {
    return (lanes)ct_barrier((uint32_t)((a - b) >> 31));
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b) {
    return (lanes)(b ^ ((a ^ b) & lanes_less(a, b)));
}

/* The two halves of the signed product. */
static ALWAYS_INLINE lanes lanes_low(lanes a, lanes b) {
    return (lanes)(a * b);
}

static ALWAYS_INLINE lanes lanes_high(lanes a, lanes b) {
    return multiply_high(a, b);
}

/* The sum of a[-i] b[i] for i < count, over R. */
static ALWAYS_INLINE lanes lanes_convolve(const lanes *a, const lanes *b, int count) {
    int32_t sum = 0;
    UNROLL
    for (int i = 0; i < count; i++) {
        sum += a[-i] * b[i];
    }
    return mod_divide_by_r(sum, RING_Q, RING_Q_INVERSE);
}

static ALWAYS_INLINE lanes lanes_reduce(lanes x) {
    return mod_reduce(x, RING_Q, RING_BARRETT);
}

static ALWAYS_INLINE lanes lanes_nonnegative(lanes x) {
    return mod_nonnegative(x, RING_Q);
}

static ALWAYS_INLINE lanes lanes_compress(lanes x, int d, int32_t factor) {
    return mod_compress(x, d, RING_Q, factor);
}

static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    return (0 - ct_barrier((uint16_t)x)) >> 31;
}

#endif
