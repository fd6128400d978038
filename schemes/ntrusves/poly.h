/* The ring Z_q[X]/(X^N - 1). Nothing declared here branches or indexes on a coefficient. */
#ifndef NTRUSVES_POLY_H
#define NTRUSVES_POLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/loader.h"
#include "common/modular.h"
#include "params.h"

enum {
    BLOCK = 64, /* the coefficients of a product that are summed in registers at once */
    PADDED = CEILING(N, BLOCK) * BLOCK,
    BIT_VECTORS = CEILING(N, 256),
    Q_INVERSE = INVERSE_MOD_R(Q),
    DENSE_BOUND = PRODUCT_BOUND(Q),
    /* Multiplying by this Montgomery factor undoes one division by R. */
    R_SQUARED = MONTGOMERY(65536 % Q, Q),
    R_SQUARED_COMPANION = (int16_t)(R_SQUARED * Q_INVERSE),
};

/* Coefficients lie in [0, q) unless stated. Those from N on are initialised, and mean nothing. */
typedef struct {
    _Alignas(64) int16_t c[PADDED];
} poly;

/* A binary polynomial, whose first N_LEN bytes are its BRE2OSP. The bits from N on are zero. */
typedef union {
    _Alignas(32) uint8_t bytes[32 * BIT_VECTORS];
    uint64_t words[4 * BIT_VECTORS];
} bits;

/* x mod q. The estimate of the quotient is at most one too small. */
static ALWAYS_INLINE int16_t residue(uint16_t x) {
    const uint16_t quotient = (uint16_t)((uint32_t)x * (65536 / Q) >> 16);
    return mod_nonnegative((int16_t)(x - quotient * Q - Q), Q);
}

/* Makes public a fact about secrets. Each caller says why it may. */
static ALWAYS_INLINE bool reveal(bool fact) {
    crypto_declassify(&fact, sizeof fact);
    return fact;
}

static inline void bits_trim(bits *b) {
    for (size_t i = N / 64; i < 4 * BIT_VECTORS; i++) {
        b->words[i] &= i == N / 64 ? ((uint64_t)1 << N % 64) - 1 : 0;
    }
}

static inline uint32_t bits_weight(const bits *b) {
    uint32_t weight = 0;
    for (size_t i = 0; i < CEILING(N, 64); i++) {
        weight += (uint32_t)__builtin_popcountll(b->words[i]);
    }
    return weight;
}

/* poly.c */

/* RE2OSP and its inverse, which says whether all coefficients were below q, and reduces them. */
void poly_encode(uint8_t *restrict bytes, const poly *restrict a);
bool poly_decode(poly *restrict a, const uint8_t *restrict bytes);

/* c = c + a, c = c - a, and c = a + 2 c, which turns a F into a f. */
void poly_add(poly *restrict c, const poly *restrict a);
void poly_subtract(poly *restrict c, const poly *restrict a);
void poly_double_and_add(poly *restrict c, const poly *restrict a);

/* divide.c. Outputs may be inputs. */

void poly_multiply(poly *c, const poly *a, const poly *b);

/* c = a / w, if w has an inverse; the result, which is secret, says whether it has. */
bool poly_divide(poly *c, const poly *a, const poly *w);

/* The back end's dense.c */

void poly_from_bits(poly *a, const bits *b);

/* a mod 2 */
void poly_to_bits(bits *b, const poly *a);

/* At least the first `count` coefficients of c = a(X) b(1/X). In all three, coefficients are at
 * most DENSE_BOUND in magnitude. c may be a or b. */
void poly_correlate(poly *c, const poly *a, const poly *b, size_t count);

_Static_assert((int64_t)N *DENSE_BOUND *DENSE_BOUND / 65536 + Q < INT16_MAX,
               "n and q are too large for sums of products in 32 bits");

#endif
