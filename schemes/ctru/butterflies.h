/* The butterflies of the NTT, under the bounds of ring.h. Each inverse one
 * undoes its forward one up to a factor, which inverse_split removes. */
#ifndef CTRU_BUTTERFLIES_H
#define CTRU_BUTTERFLIES_H

#include "twiddles.h"

/* Level 1: x^n - x^(n/2) + 1 = (x^(n/2) - z)(x^(n/2) - (1 - z)) for the sixth root of unity z. */
static ALWAYS_INLINE void forward_split(lanes *a, lanes *b) {
    const lanes t = lanes_scale(*b, CONSTANT_TWIDDLE(ROOT_6));
    *b = lanes_sub(lanes_add(*a, *b), t);
    *a = lanes_add(*a, t);
}

/* The sum is 2a + b and the difference (2z - 1) b, both times residues/2; and (2z - 1)^2 = -3. */
static ALWAYS_INLINE void inverse_split(lanes *a, lanes *b) {
    enum {
        OF_SUM = RING_Q - (RING_Q - 1) / RING_RESIDUES,
        OF_DIFFERENCE = TIMES(2 * ROOT_6 - 1, (RING_Q - 1) / ZETA_ORDER),
    };
    const lanes half_b = lanes_scale(lanes_sub(*a, *b), CONSTANT_TWIDDLE(OF_DIFFERENCE));
    *a = lanes_sub(lanes_scale(lanes_add(*a, *b), CONSTANT_TWIDDLE(OF_SUM)), half_b);
    *b = lanes_add(half_b, half_b);
}

static ALWAYS_INLINE void forward_butterfly(lanes *a, lanes *b, twiddle w, int level) {
    const lanes x = lanes_reduce_if(FORWARD_REDUCES >> level & 1, *a);
    const lanes t = lanes_scale(*b, w);
    *a = lanes_add(x, t);
    *b = lanes_sub(x, t);
}

static ALWAYS_INLINE void inverse_butterfly(lanes *a, lanes *b, twiddle w, int level) {
    const lanes difference = lanes_sub(*a, *b);
    *a = lanes_reduce_if(INVERSE_REDUCES >> level & 1, lanes_add(*a, *b));
    *b = lanes_scale(difference, w);
}

#if LAST_RADIX > 1

/* Level 8 on block v of a lane, whose parts of k values become residues. */

static ALWAYS_INLINE void forward_last(lanes *block, int lane, int v) {
    UNROLL
    for (int i = 0; i < K; i++) {
        lanes *x = block + i;
#if LAST_RADIX == 3
        const lanes a = lanes_reduce_if(FORWARD_REDUCES_8, x[0]);
        const lanes b = lanes_scale(x[K], inner_twiddle(&FORWARD_TWIDDLES, 8, lane, v));
        const lanes c = lanes_scale(x[2 * K], row_twiddle(&FORWARD_TWIDDLES.squares[v], lane));
        const lanes t = lanes_scale(lanes_sub(b, c), CONSTANT_TWIDDLE(ROOT_3));
        x[0] = lanes_add(lanes_add(a, b), c);
        x[K] = lanes_add(lanes_sub(a, c), t);
        x[2 * K] = lanes_sub(lanes_sub(a, b), t);
#else
        forward_butterfly(x, x + K, inner_twiddle(&FORWARD_TWIDDLES, 8, lane, v), 8);
#endif
    }
}

static ALWAYS_INLINE void inverse_last(lanes *block, int lane, int v) {
    UNROLL
    for (int i = 0; i < K; i++) {
        lanes *x = block + i;
#if LAST_RADIX == 3
        const lanes t = lanes_scale(lanes_sub(x[2 * K], x[K]), CONSTANT_TWIDDLE(ROOT_3));
        const lanes b = lanes_add(lanes_sub(x[0], x[K]), t);
        const lanes c = lanes_sub(lanes_sub(x[0], x[2 * K]), t);
        x[0] = lanes_reduce_if(INVERSE_REDUCES_8, lanes_add(lanes_add(x[0], x[K]), x[2 * K]));
        x[K] = lanes_scale(b, inner_twiddle(&INVERSE_TWIDDLES, 8, lane, v));
        x[2 * K] = lanes_scale(c, row_twiddle(&INVERSE_TWIDDLES.squares[v], lane));
#else
        inverse_butterfly(x, x + K, inner_twiddle(&INVERSE_TWIDDLES, 8, lane, v), 8);
#endif
    }
}

#endif
#endif
