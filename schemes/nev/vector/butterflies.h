/* The butterflies of the NTT, and its outer layers: those at distances of ROW and more. The
 * includer defines:
 *
 *   twiddle                a factor in each lane, in the form that suits its products
 *   scale(a, w)            a w for any a, below q in magnitude
 *   outer_twiddle(block)   the factor of that block of ntt.h, in every lane
 */
#ifndef NEV_VECTOR_BUTTERFLIES_H
#define NEV_VECTOR_BUTTERFLIES_H

#include "common/simd/lanes.h"
#include "ntt.h"

enum {
    INNER_LAYERS = LANES > 16 ? 5 : 4,
    OUTER_LAYERS = LAYERS - INNER_LAYERS,
    ROW = 1 << INNER_LAYERS,
    ROWS = SLOTS / ROW,
};

_Static_assert(LANES <= ROW, "the outer layers must pair whole vectors");

static ALWAYS_INLINE void forward_butterfly(lanes *a, lanes *b, twiddle w) {
    const lanes t = scale(*b, w);
    *b = lanes_sub(*a, t);
    *a = lanes_add(*a, t);
}

static ALWAYS_INLINE void inverse_butterfly(lanes *a, lanes *b, twiddle w) {
    const lanes difference = lanes_sub(*b, *a);
    *a = lanes_add(*a, *b);
    *b = scale(difference, w);
}

/* On one vector from each row of a sub-polynomial. */
static ALWAYS_INLINE void outer_butterflies(lanes x[ROWS], bool forward) {
    UNROLL
    for (int layer = 0; layer < OUTER_LAYERS; layer++) {
        const int level = forward ? OUTER_LAYERS - 1 - layer : layer;
        UNROLL
        for (int j = 0; j < ROWS / 2; j++) {
            const int block = j >> level;
            lanes *low = x + j + (block << level);
            lanes *high = low + (1 << level);
            if (forward) {
                forward_butterfly(low, high, outer_twiddle((ROWS / 2 >> level) + block));
            } else {
                inverse_butterfly(low, high, outer_twiddle((ROWS >> level) - 1 - block));
                *low = INVERSE_REDUCES(INNER_LAYERS + level) ? reduce(*low) : *low;
            }
        }
    }
}

static ALWAYS_INLINE void outer_column(int16_t *c, bool forward) {
    lanes x[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        x[i] = lanes_load(c + i * ROW);
    }
    outer_butterflies(x, forward);
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        lanes_store(c + i * ROW, x[i]);
    }
}

static ALWAYS_INLINE void outer_layers(poly *a, bool forward) {
    for (int column = 0; column < ROW; column += LANES) {
        for (int16_t *c = a->c; c < a->c + N; c += SLOTS) {
            outer_column(c + column, forward);
        }
    }
}

#endif
