/* Algorithms 11 and 12 of FIPS 203, for residues of 1, 2 or 4 coefficients. */
#include <stddef.h>

#include "common/repeat.h"
#include "dot.h"
#include "ref/arithmetic.h"

/* Where coefficient s of residue i is stored. */
static ALWAYS_INLINE size_t position(size_t i, int s) {
    return (size_t)(s % PARTS * PART + s / PARTS) + i * (DEGREE / PARTS);
}

/* A factor has a row for each coefficient s of the residues, and a row s - DEGREE for gamma times
 * coefficient s > 0, all times R. So a_s reaches coefficient t of a product through row t - s. */
static ALWAYS_INLINE size_t row(int s) {
    return (size_t)(s + DEGREE - 1) * RESIDUES;
}

_Static_assert((2 * DEGREE - 1) * RESIDUES <= FACTOR_LENGTH, "the rows must fit in a factor");

void poly_prepare(poly_factor *restrict factor, const poly *a) {
    for (size_t i = 0; i < RESIDUES; i++) {
        UNROLL
        for (int s = 0; s < DEGREE; s++) {
            factor->c[row(s) + i] = multiply(a->c[position(i, s)], PREPARE);
        }
#ifndef PARAM_NTT_FULL
        static const int16_t GAMMAS[RESIDUES] = {REPEAT_128(PREPARE_GAMMA, 0)};
        UNROLL
        for (int s = 1; s < DEGREE; s++) {
            factor->c[row(s - DEGREE) + i] = multiply(a->c[position(i, s)], GAMMAS[i]);
        }
#endif
    }
}

void poly_dot(poly *restrict r, const poly a[K], const poly_factor b[K]) {
    for (size_t i = 0; i < RESIDUES; i++) {
        UNROLL
        for (int t = 0; t < DEGREE; t++) {
            int32_t sum = 0;
            UNROLL
            for (size_t j = 0; j < K; j++) {
                UNROLL
                for (int s = 0; s < DEGREE; s++) {
                    sum += a[j].c[position(i, s)] * b[j].c[row(t - s) + i];
                }
            }
            r->c[position(i, t)] = reduce_if(DOT_BOUND >= (int)Q, divide_by_r(sum));
        }
    }
}
