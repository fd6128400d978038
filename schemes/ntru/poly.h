/* Polynomials modulo x^n - 1 (the ring R) or Phi = 1 + x + ... + x^(n-1) (the ring S).
 * Algorithm numbers are those of Hülsing, Rijneveld, Schanck and Schwabe, "High-speed key
 * encapsulation from NTRU". An output may be one of the inputs, unless it is `restrict`. */
#ifndef NTRU_POLY_H
#define NTRU_POLY_H

#include <stdint.h>
#include <string.h>

#include "params.h"

enum { POLY_LENGTH = PADDED + 2 * WIDEST }; /* loops may overrun n by two vectors */

/* Coefficients count modulo q, and their higher bits are arbitrary. Those of a ternary polynomial
 * are exactly 0, 1 or 2^16 - 1. All from n on are zero. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) uint16_t c[POLY_LENGTH];
} poly;

/* Keeps the first `count` coefficients. */
static inline void poly_truncate(poly *a, int count) {
    memset(a->c + count, 0, sizeof a->c[0] * (size_t)(POLY_LENGTH - count));
}

/* poly.c */

void poly_add(poly *r, const poly *a, const poly *b);
void poly_subtract(poly *r, const poly *a, const poly *b);
void poly_triple(poly *r, const poly *a);
void poly_times_x_minus_1(poly *restrict r, const poly *restrict a);

/* Makes the last coefficient 0. */
void poly_mod_phi(poly *a);

/* Centres each coefficient in [-q/2, q/2), and reduces it modulo 3. The result is ternary. */
void poly_mod3(poly *a);

/* Both, in that order, for centred coefficients below 2^13 in magnitude. */
void poly_mod3_phi(poly *a);

/* a(1) modulo 2^16. */
uint16_t poly_sum(const poly *a);

/* The number of odd coefficients, and of those that are not 0, 1 or -1 modulo q. */
uint16_t poly_count_odd(const poly *a);
uint16_t poly_count_large(const poly *a);

/* (x - 1) t for the ternary t = m / (x - 1) in S/3, given a ternary m (Algorithm 8). */
void poly_lift(poly *r, const poly *m);

/* If the sum of v[i] v[i+1] is negative, negates the indices of this parity (Algorithm 4). */
void poly_plus(poly *v, int parity);

/* The samplers give ternary polynomials whose last coefficient is 0. */
void poly_sample_iid(poly *r, const uint8_t bytes[IID_BYTES + SAMPLE_SLACK]);
void poly_sample_cbd(poly *r, const uint8_t bytes[CBD_BYTES + SAMPLE_SLACK]);

/* The back end's sort.c: WEIGHT/2 coefficients each of 1 and -1. */
void poly_sample_fixed(poly *r, const uint8_t bytes[FIXED_BYTES + SAMPLE_SLACK]);

/* The back end's codec.c. Each handles PACKED coefficients; unpacking ignores the padding, and
 * reads a byte of ternary digits modulo 243. */

void poly_pack_q(uint8_t out[Q_BYTES], const poly *a);
void poly_unpack_q(poly *r, const uint8_t in[Q_BYTES]);
void poly_pack_3(uint8_t out[TRIT_BYTES], const poly *a);
void poly_unpack_3(poly *r, const uint8_t in[TRIT_BYTES]);

#endif
