/* H-NTT(n, alpha, beta) of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI", section 4.2, for alpha and
 * beta from 0 to 2 known at compile time. Pt-NTT is beta = 0, T-NTT is alpha = 0, and the classic
 * NTT is both.
 *
 * A polynomial is split into 2^alpha parts in y = x^(2^alpha). Each is transformed, all but the
 * last beta layers, to residues modulo y^(2^beta) - gamma. The parts are stored one after another.
 */
#ifndef MLWE_STUDY_HYBRID_NTT_H
#define MLWE_STUDY_HYBRID_NTT_H

#include "ref/butterflies.h"

enum { MAX_TERMS = 4 };

/* Entry 2^l + i is R gamma for residue i after l < LAYERS layers. The classic NTT needs none. */
#define GAMMA(i) MONTGOMERY(TIMES_ZETA((i) & 1 ? Q - 1 : 1, (i) / 2), Q)
static const int16_t GAMMAS[RESIDUES] = {REPEAT_256(GAMMA, 0)};

/* T-NTT of one part, and its inverse times `factor`, with the ranges of ref/butterflies.h. */

static ALWAYS_INLINE void truncated_forward(int16_t *part, int alpha, int beta) {
    forward_layers(part, N >> alpha, LAYERS - alpha - beta);
}

static ALWAYS_INLINE void truncated_inverse(int16_t *part, int alpha, int beta, int factor) {
    const int scale = (ONE_OVER_RESIDUES << (alpha + beta)) % Q * factor % Q;
    inverse_layers(part, N >> alpha, LAYERS - alpha - beta, (int16_t)MONTGOMERY(scale, Q),
                   (int16_t)MONTGOMERY(scale * ROOT_0 % Q, Q));
}

static ALWAYS_INLINE void decompose(poly *restrict parts, const poly *f, int alpha) {
    const size_t size = N >> alpha;
    for (size_t j = 0; j < size; j++) {
        UNROLL
        for (size_t part = 0; part < 1U << alpha; part++) {
            parts->c[part * size + j] = f->c[(j << alpha) + part];
        }
    }
}

static ALWAYS_INLINE void combine(poly *restrict f, const poly *parts, int alpha) {
    const size_t size = N >> alpha;
    for (size_t j = 0; j < size; j++) {
        UNROLL
        for (size_t part = 0; part < 1U << alpha; part++) {
            f->c[(j << alpha) + part] = parts->c[part * size + j];
        }
    }
}

/* r = a b modulo y^terms - gamma, unreduced, where gamma comes times R. For |a|, |b| < 2q, sums of
 * two fit in 16 bits and |r| < 17 q^2. */
static ALWAYS_INLINE void multiply_residues(int32_t *r, const int16_t *a, const int16_t *b,
                                            int terms, int16_t gamma, bool karatsuba) {
    int32_t wide[2 * MAX_TERMS] = {0};
    UNROLL
    for (int i = 0; i < terms; i++) {
        wide[2 * i] += a[i] * b[i];
        UNROLL
        for (int j = 0; j < i; j++) {
            wide[i + j] += karatsuba ? (int16_t)(a[i] + a[j]) * (int16_t)(b[i] + b[j]) -
                                           a[i] * b[i] - a[j] * b[j]
                                     : a[i] * b[j] + a[j] * b[i];
        }
    }
    UNROLL
    for (int i = 0; i < terms; i++) {
        r[i] = wide[i] + (i + 1 < terms ? divide_by_r(wide[i + terms]) * gamma : 0);
    }
}

/* One residue of every part: Karatsuba across the parts, over multiply_residues. The pointers are
 * at the residue in part 0. No sum exceeds 26 q^2 < 2^31. */
static ALWAYS_INLINE void multiply_parts(int16_t *restrict r, const int16_t *a, const int16_t *b,
                                         int alpha, int beta, int16_t gamma, bool karatsuba) {
    const int parts = 1 << alpha;
    const int terms = 1 << beta;
    const int size = N >> alpha;
    int32_t diagonal[MAX_TERMS][MAX_TERMS];
    int32_t wide[2 * MAX_TERMS][MAX_TERMS] = {{0}};
    UNROLL
    for (int i = 0; i < parts; i++) {
        multiply_residues(diagonal[i], a + i * size, b + i * size, terms, gamma, karatsuba);
        UNROLL
        for (int t = 0; t < terms; t++) {
            wide[2 * i][t] += diagonal[i][t];
        }
        UNROLL
        for (int j = 0; j < i; j++) {
            int16_t a_sum[MAX_TERMS];
            int16_t b_sum[MAX_TERMS];
            int32_t cross[MAX_TERMS];
            UNROLL
            for (int t = 0; t < terms; t++) {
                a_sum[t] = (int16_t)(a[i * size + t] + a[j * size + t]);
                b_sum[t] = (int16_t)(b[i * size + t] + b[j * size + t]);
            }
            multiply_residues(cross, a_sum, b_sum, terms, gamma, karatsuba);
            UNROLL
            for (int t = 0; t < terms; t++) {
                wide[i + j][t] += cross[t] - diagonal[i][t] - diagonal[j][t];
            }
        }
    }
    /* x^parts is y, which moves each term up, and the top one round to gamma. */
    UNROLL
    for (int i = 0; i < parts; i++) {
        UNROLL
        for (int t = 0; t < terms; t++) {
            int32_t sum = wide[i][t];
            if (i + 1 < parts) {
                const int32_t *high = wide[i + parts];
                sum += t > 0 ? high[t - 1] : divide_by_r(high[terms - 1]) * gamma;
            }
            r[i * size + t] = reduce_if(alpha + beta > 1, divide_by_r(sum));
        }
    }
}

/* a b / R, for |a|, |b| < q; |r| < q. */
static ALWAYS_INLINE void hybrid_multiply(poly *restrict r, const poly *a, const poly *b, int alpha,
                                          int beta, bool karatsuba) {
    const int16_t *gammas = GAMMAS + (RESIDUES >> (alpha + beta));
    for (size_t residue = 0; residue < (size_t)RESIDUES >> (alpha + beta); residue++) {
        const size_t i = residue << beta;
        const int16_t gamma = (int16_t)(alpha + beta > 0 ? gammas[residue] : 0);
        multiply_parts(r->c + i, a->c + i, b->c + i, alpha, beta, gamma, karatsuba);
    }
}

#endif
