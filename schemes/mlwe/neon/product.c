/* Algorithms 11 and 12 of FIPS 203, for residues of 1, 2 or 4 coefficients, eight residues at a
 * time.
 *
 * For those eight, a factor has a row for each coefficient s, and a row s - DEGREE for gamma times
 * coefficient s > 0, all times R. So a_s reaches coefficient t of a product through row t - s. */
#include "common/simd/neon.h"

#include "common/repeat.h"
#include "dot.h"
#include "vector/reduce.h"

enum { ROWS = 2 * DEGREE - 1, IN_A_PART = DEGREE / PARTS };

_Static_assert(FACTOR_LENGTH >= ROWS * RESIDUES, "the rows must fit in a factor");

/* Where row s of the residues from the i-th on is stored. */
static ALWAYS_INLINE int row(int i, int s) {
    return i * ROWS + (s + DEGREE - 1) * LANES;
}

/* x[s] is coefficient s of the residues from the i-th on. It is stored in part s mod PARTS. */
static ALWAYS_INLINE void load_residues(lanes x[DEGREE], const poly *a, int i) {
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        const int16_t *from = a->c + part * PART + i * IN_A_PART;
        if (IN_A_PART == 1) {
            x[part] = lanes_load(from);
        } else {
            const int16x8x2_t both = vld2q_s16(from);
            x[part] = both.val[0];
            x[DEGREE - PARTS + part] = both.val[1];
        }
    }
}

static ALWAYS_INLINE void store_residues(poly *a, int i, const lanes x[DEGREE]) {
    UNROLL
    for (int part = 0; part < PARTS; part++) {
        int16_t *to = a->c + part * PART + i * IN_A_PART;
        if (IN_A_PART == 1) {
            lanes_store(to, x[part]);
        } else {
            lanes_store_zipped(to, x[part], x[DEGREE - PARTS + part]);
        }
    }
}

void poly_prepare(poly_factor *restrict factor, const poly *a) {
    for (int i = 0; i < RESIDUES; i += LANES) {
        lanes x[DEGREE];
        load_residues(x, a, i);
        UNROLL
        for (int s = 0; s < DEGREE; s++) {
            lanes_store(factor->c + row(i, s),
                        lanes_mod_multiply(x[s], splat(PREPARE), splat(PREPARE * Q_INVERSE), Q));
        }
#ifndef PARAM_NTT_FULL
#define GAMMA_COMPANION(i) (int16_t)(PREPARE_GAMMA(i) * Q_INVERSE)
        static const int16_t GAMMAS[2][RESIDUES] = {{REPEAT_128(PREPARE_GAMMA, 0)},
                                                    {REPEAT_128(GAMMA_COMPANION, 0)}};
        const lanes gamma = lanes_load(GAMMAS[0] + i);
        const lanes companion = lanes_load(GAMMAS[1] + i);
        UNROLL
        for (int s = 1; s < DEGREE; s++) {
            lanes_store(factor->c + row(i, s - DEGREE),
                        lanes_mod_multiply(x[s], gamma, companion, Q));
        }
#endif
    }
}

void poly_dot(poly *restrict r, const poly a[K], const poly_factor b[K]) {
    for (int i = 0; i < RESIDUES; i += LANES) {
        wide_lanes sums[DEGREE];
        lanes x[DEGREE];
        UNROLL
        for (int j = 0; j < K; j++) {
            load_residues(x, &a[j], i);
            UNROLL
            for (int s = 0; s < DEGREE; s++) {
                UNROLL
                for (int t = 0; t < DEGREE; t++) {
                    const lanes y = lanes_load(b[j].c + row(i, t - s));
                    sums[t] =
                        j + s == 0 ? wide_product(x[s], y) : wide_add_product(sums[t], x[s], y);
                }
            }
        }
        UNROLL
        for (int t = 0; t < DEGREE; t++) {
            x[t] = reduce_if(DOT_BOUND >= (int)Q, wide_divide_by_r(sums[t], Q, Q_INVERSE));
        }
        store_residues(r, i, x);
    }
}
