/* The kernels that a back end provides, each with its contract. Coefficients are in the order in
 * which they are packed, and no Montgomery factor crosses this interface. "Any" is any int16_t. */
#ifndef MLWE_POLY_H
#define MLWE_POLY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "params.h"

enum { FACTOR_LENGTH = 2 * PART * (2 * PARTS - 1) };

/* A transformed polynomial made ready to be multiplied by; the layout is the back end's. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int16_t c[FACTOR_LENGTH];
} poly_factor;

/* ntt.c: see ring.h. */

/* product.c */

/* Input any. */
void poly_prepare(poly_factor *factor, const poly *a);
/* The sum of the k products a[i] b[i], for |a| < 2^Q_BITS; |output| < q. */
void poly_dot(poly *r, const poly a[K], const poly_factor b[K]);

/* poly.c */

/* The caller keeps these two from overflowing. */
void poly_add(poly *a, const poly *b);
void poly_subtract(poly *a, const poly *b);
/* Input any; |output| < q. */
void poly_reduce(poly *a);

/* ByteEncode and ByteDecode at Q_BITS. Encoding takes any; decoding does not reduce. */
void poly_encode(uint8_t out[POLY_BYTES], const poly *a);
void poly_decode(poly *a, const uint8_t in[POLY_BYTES]);
/* Whether every encoded coefficient is below q. For public data only. */
bool poly_encoding_is_reduced(const uint8_t in[POLY_BYTES]);

/* ByteEncode of Compress, which takes any, and its inverse, which gives [0, q). */
void poly_compress_u(uint8_t out[U_BYTES], const poly *a);
void poly_decompress_u(poly *a, const uint8_t in[U_BYTES]);
void poly_compress_v(uint8_t out[V_BYTES], const poly *a);
#ifdef PARAM_DK
void poly_compress_t(uint8_t out[T_BYTES], const poly *a);
void poly_decompress_t(poly *a, const uint8_t in[T_BYTES]);
#endif

/* message.c */

/* Decompress at dm bits. */
void poly_from_message(poly *a, const uint8_t m[MESSAGE_BYTES]);
/* Only where FUSED_MESSAGE is defined: poly_compress_v of a plus that, for |a| < 5q/4. */
void poly_compress_with_message(uint8_t out[V_BYTES], const poly *a,
                                const uint8_t m[MESSAGE_BYTES]);
/* Equations 7 and 8 of Shen, He, Liang, Wang and Zhao, "OSKR/OKAI", for |sigma| < q:
 * Compress(Decompress(v) - sigma), and round(2^dm (v / 2^dv - sigma / q)) mod 2^dm. */
void poly_two_roundings(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma);
void poly_one_rounding(uint8_t m[MESSAGE_BYTES], const uint8_t v[V_BYTES], const poly *sigma);

/* sample.c */

#define NOISE_BYTES(eta) (N / 4 * (eta))

/* SamplePolyCBD from NOISE_BYTES(eta) bytes; eta is ETA1, ETA_E or ETA2. */
void poly_sample_noise(poly *a, const uint8_t *in, int eta);

/* For back ends: calls f(a, in, eta) with eta as a compile-time constant. */
#define WITH_CONSTANT_ETA(eta, f, a, in)                                                           \
    ((eta) == ETA1 ? f(a, in, ETA1) : (eta) == ETA2 ? f(a, in, ETA2) : f(a, in, ETA_E))

enum {
    XOF_BLOCK_BYTES = 168,
    GROUP_BYTES = 2 * Q_BITS, /* 16 fields */
    GROUP_OVERREAD = 16,
    /* The whole groups in a block, together with what the block before it left over. */
    MIN_GROUPS = XOF_BLOCK_BYTES / GROUP_BYTES,
    MAX_GROUPS = (XOF_BLOCK_BYTES + GROUP_BYTES - 1) / GROUP_BYTES,
    WORD_LIMIT = 65535 / Q * Q,
};

/* Appends to the `count` < n coefficients of `a` those fields of Q_BITS bits that are below q.
 * `in` has MIN_GROUPS to MAX_GROUPS groups, and GROUP_OVERREAD readable bytes past them. Returns
 * the new count, which may exceed n. For public data only. */
size_t poly_sample_uniform(poly *a, size_t count, const uint8_t *in, size_t groups);

/* The same for the 16-bit words below WORD_LIMIT, taken modulo q. It reads nothing past `in`. */
size_t poly_sample_words(poly *a, size_t count, const uint8_t in[XOF_BLOCK_BYTES]);

#endif
