/* The kernels that a back end provides, each with its contract. Index SLOTS s + t holds the
 * coefficient of x^(dt + s), or after the NTT slot t of sub-polynomial s (section 6.1). No
 * Montgomery factor crosses this interface. "Any" is any int16_t. */
#ifndef NEV_POLY_H
#define NEV_POLY_H

#include <stdbool.h>
#include <stdint.h>

#include "common/simd/alignment.h"
#include "params.h"

typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int16_t c[N];
} poly;

/* ring.c */

enum {
    FIELD_BOUND = (1 << Q_BITS) - 1,
    /* Each layer adds one product. */
    NTT_BOUND = Q + LAYERS * PRODUCT_BOUND(Q),
    /* This leaves room to add a transformed polynomial. */
    MULTIPLY_BOUND = INT16_MAX - NTT_BOUND,
};

/* |input| <= q; |output| <= NTT_BOUND. */
void poly_ntt(poly *a);
/* Input any; output any. */
void poly_inverse_ntt(poly *a);
/* In NTT form, into a: |a| <= FIELD_BOUND and b any; |output| <= MULTIPLY_BOUND. */
void poly_multiply(poly *restrict a, const poly *restrict b);
/* In NTT form and in place: input any; |output| < q. If there is no inverse, it returns false and
 * the output means nothing. The verdict is as secret as the input. */
bool poly_invert(poly *a);
/* v a, for v = 1 - x^256 and |a| < q; |r| <= 2 |a|. */
void poly_times_v(poly *restrict r, const poly *restrict a);
/* The caller keeps this from overflowing. */
void poly_add(poly *restrict a, const poly *restrict b);
/* Input any; |output| < q. */
void poly_reduce(poly *a);

/* compressed.c or uncompressed.c */

/* Input any. */
void poly_encode(uint8_t out[POLY_BYTES], const poly *a);
/* Takes any bytes, and gives [0, FIELD_BOUND] without reducing. */
void poly_decode(poly *a, const uint8_t in[POLY_BYTES]);

/* noise.c */

enum { BINOMIAL_BYTES = N / 4, TERNARY_BYTES = N, SHARE_BYTES = (2 * K - 1) * SEED_BYTES };

/* The index of carrier i of message bit b. */
#define CARRIER(b, i) ((b) / B * SLOTS + (b) % B + (i) * B)

/* Poly2Pt gives 1 where the distances of the carriers from 1/2 add up to less than this. */
enum { DECODING_THRESHOLD = K * (Q - 1) / 4 };

/* B_1: coefficient j is bit 2j minus bit 2j + 1. */
void poly_sample_binomial(poly *a, const uint8_t in[BINOMIAL_BYTES]);
/* T_{1/6}: the first four base-6 digits of each 32-bit fraction; 0 gives 1 and 5 gives -1. */
void poly_sample_ternary(poly *a, const uint8_t in[TERNARY_BYTES]);
/* Adds Pt2poly(m) / v, which is 0 or HALF, to |a| <= 1. */
void poly_add_message(poly *a, const uint8_t m[SEED_BYTES]);
/* Pt2noise with eta = 1: m is shared among the 2k - 1 given blocks and one more. */
void poly_pt2noise(poly *a, const uint8_t shares[SHARE_BYTES], const uint8_t m[SEED_BYTES]);
/* Poly2Pt; input any. */
void poly_to_message(uint8_t m[SEED_BYTES], const poly *a);

#endif
