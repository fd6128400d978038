/* Packing and compression (Algorithms 5 and 6, and section 4.2.1 of FIPS 203) at a width d and a
 * modulus q known at compile time. `factor` is COMPRESS_FACTOR(d, q). */
#ifndef MLWE_VECTOR_COMPRESS_H
#define MLWE_VECTOR_COMPRESS_H

#include "common/simd/fields.h"
#include "poly.h"

/* Coefficients i to i + LANES - 1 of a polynomial packed at d bits. */
static ALWAYS_INLINE void pack(uint8_t *out, int i, int d, lanes x) {
    lanes_pack(out, i / 8 * d, N / 8 * d, d, x);
}

static ALWAYS_INLINE lanes unpack(const uint8_t *in, int i, int d) {
    return lanes_unpack(in, i / 8 * d, N / 8 * d, d);
}

static ALWAYS_INLINE void compress(uint8_t *out, const poly *a, int d, int16_t q, int32_t factor) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        pack(out, i, d, lanes_mod_compress(lanes_load(a->c + i), d, q, factor));
    }
}

static ALWAYS_INLINE void decompress(poly *a, const uint8_t *in, int d, int16_t q) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        lanes_store(a->c + i, lanes_mod_decompress(unpack(in, i, d), d, q));
    }
}

#endif
