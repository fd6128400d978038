/* The ring Z_q[x]/(x^n + 1). Coefficients lie in [0, q). */
#ifndef POLY_H
#define POLY_H

#include <stdbool.h>
#include <stdint.h>

enum {
    N = PARAM_N,
    Q = PARAM_Q,
    ETA = PARAM_ETA,
    Q_BITS = 9 + (Q > 512) + (Q > 1024) + (Q > 2048) + (Q > 4096),
    POLY_BYTES = N * Q_BITS / 8,
    SEED_BYTES = 32,
    MESSAGE_BITS = 8 * SEED_BYTES,
};

_Static_assert(N == 256 || N == 512 || N == 1024, "n must be 256, 512 or 1024");
_Static_assert(Q > 256 && Q < 8192 && Q % 2 == 1, "q must be a prime from 257 to 8191");
_Static_assert(ETA >= 1 && ETA <= 4, "the 2 eta bits of a coefficient must fit a byte");

typedef struct {
    int16_t c[N];
} poly;

/* The output may be an input. */
void poly_add(poly *sum, const poly *a, const poly *b);
void poly_mul(poly *product, const poly *a, const poly *b);

/* Returns whether there is an inverse; if not, the output is 0. */
bool poly_invert(poly *inverse, const poly *a);

void poly_noise(poly *a, const uint8_t seed[SEED_BYTES], uint8_t nonce);
void poly_pack(uint8_t out[POLY_BYTES], const poly *a);
void poly_unpack(poly *a, const uint8_t in[POLY_BYTES]);

/* The encoder: a coefficient is 0 or (q + 1) / 2, and decoding removes the noise from it. */
void encode(poly *a, const uint8_t m[SEED_BYTES]);
void decode(uint8_t m[SEED_BYTES], const poly *a);

/* From 0 to q / 2, for the nearer of 0 and q. */
static inline int32_t distance_from_zero(int16_t x) {
    return x + (((Q / 2 - x) >> 15) & (Q - 2 * x));
}

#endif
