/* The routines of poly.c that work lane by lane. Each back end's poly.c includes them. */
#ifndef MLWE_SUMS_H
#define MLWE_SUMS_H

#include "common/simd/lanes.h"
#include "poly.h"

void poly_add(poly *a, const poly *b) {
    UNROLL_LANES
    for (size_t i = 0; i < N; i += LANES) {
        lanes_store(&a->c[i], lanes_add(lanes_load(&a->c[i]), lanes_load(&b->c[i])));
    }
}

void poly_subtract(poly *a, const poly *b) {
    UNROLL_LANES
    for (size_t i = 0; i < N; i += LANES) {
        lanes_store(&a->c[i], lanes_sub(lanes_load(&a->c[i]), lanes_load(&b->c[i])));
    }
}

void poly_reduce(poly *a) {
    UNROLL_LANES
    for (size_t i = 0; i < N; i += LANES) {
        lanes_store(&a->c[i], lanes_mod_reduce(lanes_load(&a->c[i]), Q, Q_BARRETT));
    }
}

#endif
