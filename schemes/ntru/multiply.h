/* Multiplication in R/q. */
#ifndef NTRU_MULTIPLY_H
#define NTRU_MULTIPLY_H

#include <stdbool.h>

#include "poly.h"

/* Room for `count` coefficients and for a vector that starts at any of them. What a vector holds
 * past the end is arbitrary, and never reaches a result. */
#define ROOM(count) (ROUND_UP(count, WIDEST) + WIDEST)

enum { POINTS = 2 * PARTS - 1 };

/* Holds secrets after a product. An operation keeps one for all its products, and wipes it once. */
typedef struct {
    _Alignas(64) uint16_t matrix[ROOM(2 * PADDED)];
    uint16_t vector[ROOM(PADDED)];
    uint16_t products[POINTS][ROOM(PART)];
    uint16_t halves[ROUND_UP(7 * PART, WIDEST) +
                    5 * 2 * WIDEST * DEPTH]; /* Karatsuba's, for all its levels */
#if PARAM_LOG_Q <= 13
    uint16_t matrices[POINTS][ROOM(2 * PART)];
    uint16_t vectors[POINTS][ROOM(PART)];
#endif
} workspace;

void poly_mul(poly *r, const poly *a, const poly *b, workspace *w);

/* The back end's hankel.c: r[i] is the sum of h[i + j] v[j] modulo 2^16, for i and j below BASE. */
void hankel_base(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v);

/* What a caller knows about a product a b. A back end may use it, or not. */
typedef struct {
    int bits;    /* if not 0, only so many low bits of the result count */
    int bound;   /* if not 0, a is ternary, and no coefficient of b is greater in magnitude */
    bool same_a; /* the workspace's last product had this a */
} hints;

/* The back end with 32 lanes multiplies bytes twice as fast as words. */
#define BYTE_PRODUCTS (VECTOR_ALIGNMENT == 64)

#if BYTE_PRODUCTS

void poly_mul_hinted(poly *r, const poly *a, const poly *b, hints known, workspace *w);

/* hankel_base modulo 2^8. */
void hankel_low(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v);

/* hankel_base for signed entries of at most SMALL_ENTRY in magnitude. */
enum { SMALL_ENTRY = 63 };
void hankel_small(uint16_t r[restrict ROOM(BASE)], const uint16_t *h, const uint16_t *v);

#else

static inline void poly_mul_hinted(poly *r, const poly *a, const poly *b, hints known,
                                   workspace *w) {
    (void)known;
    poly_mul(r, a, b, w);
}

#endif

#endif
