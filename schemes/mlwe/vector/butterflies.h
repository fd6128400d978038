/* The layers of Algorithms 9 and 10 of FIPS 203 on vectors of any width. The outer layers pair
 * whole vectors. The inner ones pair neighbouring vectors that the back end has shuffled.
 *
 * The includer defines VECTORS, OUTER_LAYERS and INNER_LAYERS; the type `twiddle`, with
 * multiply(x, w) below q; outer_twiddle(block), forward_twiddle(inner, pair) and
 * inverse_twiddle(inner, pair); and forward_reduces(layer), for the bound of its products. */
#ifndef MLWE_VECTOR_BUTTERFLIES_H
#define MLWE_VECTOR_BUTTERFLIES_H

#include "ntt.h"
#include "vector/reduce.h"

/* A group of vectors stays in registers for all layers but the top ones. */
enum { GROUP = 8, TOP_LAYERS = OUTER_LAYERS - 3 };

static ALWAYS_INLINE void forward_butterfly(lanes *x, lanes *y, twiddle w, int layer) {
    const lanes a = reduce_if(forward_reduces(layer), *x);
    const lanes t = multiply(*y, w);
    *x = lanes_add(a, t);
    *y = lanes_sub(a, t);
}

static ALWAYS_INLINE void inverse_butterfly(lanes *x, lanes *y, twiddle w, int layer) {
    const lanes difference = lanes_sub(*y, *x);
    *x = reduce_if(INVERSE_REDUCES(layer), lanes_add(*x, *y));
    *y = multiply(difference, w);
}

/* Layers are numbered as the forward transform runs them. `v` holds `count` vectors of the
 * polynomial: vector `first`, and every `stride`-th after it. */

static ALWAYS_INLINE void forward_outer(lanes *v, int first, int count, int stride, int layer) {
    const int length = (VECTORS >> layer) / stride;
    UNROLL
    for (int i = 0; i < count; i++) {
        if ((i & length) == 0) {
            const int block = (VECTORS + first + i * stride) >> (OUTER_LAYERS + 1 - layer);
            forward_butterfly(&v[i], &v[i + length], outer_twiddle(block), layer);
        }
    }
}

static ALWAYS_INLINE void inverse_outer(lanes *v, int first, int count, int stride, int layer) {
    const int length = (VECTORS >> layer) / stride;
    UNROLL
    for (int i = 0; i < count; i++) {
        if ((i & length) == 0) {
            const int block = (2 * VECTORS - 1 - first - i * stride) >> (OUTER_LAYERS + 1 - layer);
            inverse_butterfly(&v[i], &v[i + length], outer_twiddle(block), LAYERS + 1 - layer);
        }
    }
}

static ALWAYS_INLINE void forward_inner(lanes v[GROUP], int first, int inner) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const twiddle w = forward_twiddle(inner, (first + i) >> 1);
        forward_butterfly(&v[i], &v[i + 1], w, OUTER_LAYERS + 1 + inner);
    }
}

static ALWAYS_INLINE void inverse_inner(lanes v[GROUP], int first, int inner) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const twiddle w = inverse_twiddle(inner, (first + i) >> 1);
        inverse_butterfly(&v[i], &v[i + 1], w, INNER_LAYERS - inner);
    }
}

static ALWAYS_INLINE void copy_group(lanes *to, const lanes *from) {
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        to[i] = from[i];
    }
}

#endif
