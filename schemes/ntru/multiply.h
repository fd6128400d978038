/* Multiplication in R/q. */
#ifndef NTRU_MULTIPLY_H
#define NTRU_MULTIPLY_H

#include "poly.h"

/* Room for `count` coefficients and for a vector that starts at any of them. What a vector holds
 * past the end is arbitrary, and never reaches a result. */
#define ROOM(count) (ROUND_UP(count, 16) + 16)

enum { POINTS = 2 * PARTS - 1 };

/* Holds secrets after a product. An operation keeps one for all its products, and wipes it once. */
typedef struct {
    _Alignas(64) uint16_t matrix[ROOM(2 * PADDED)];
    uint16_t vector[ROOM(PADDED)];
    uint16_t products[POINTS][ROOM(PART)];
    uint16_t halves[7 * PART + 5 * 32 * DEPTH]; /* Karatsuba's, for all its levels */
#if PARAM_LOG_Q <= 13
    uint16_t matrices[POINTS][ROOM(2 * PART)];
    uint16_t vectors[POINTS][ROOM(PART)];
#endif
} workspace;

void poly_mul(poly *r, const poly *a, const poly *b, workspace *w);

/* The back end's hankel.c: r[i] is the sum of h[i + j] v[j] modulo 2^16, for i and j below BASE. */
void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v);

#endif
