/* Polynomials in R/2, one bit to a coefficient. */
#ifndef NTRU_BINARY_H
#define NTRU_BINARY_H

#include "poly.h"

enum { BINARY_WORDS = 2 * CEILING(N, 128) };

/* Bits from n on are zero. */
typedef struct {
    _Alignas(16) uint64_t words[BINARY_WORDS];
} binary;

/* invert.c */

void binary_mul(binary *r, const binary *a, const binary *b);

/* The back end's binary.c */

void binary_from_poly(binary *r, const poly *a);
void binary_to_poly(poly *r, const binary *a);

/* The product in F_2[x]. */
void binary_mul_wide(uint64_t r[2 * BINARY_WORDS], const binary *a, const binary *b);

/* r[i] = a[i stride mod n], for a public stride below n. For stride = 2^-k this is a^(2^k). */
void binary_permute(binary *restrict r, const binary *restrict a, int stride);

static inline void binary_truncate(binary *a) {
    a->words[N / 64] &= ((uint64_t)1 << N % 64) - 1;
    for (int i = N / 64 + 1; i < BINARY_WORDS; i++) {
        a->words[i] = 0;
    }
}

#endif
