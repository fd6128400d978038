/* Packing and compression (Algorithms 5 and 6, and section 4.2.1 of FIPS 203) at a width d and a
 * modulus q known at compile time. `factor` is COMPRESS_FACTOR(d, q). */
#ifndef MLWE_REF_COMPRESS_H
#define MLWE_REF_COMPRESS_H

#include <stddef.h>

#include "common/ct.h"
#include "common/fields.h"
#include "poly.h"

/* Packs and then wipes `a`. */
static ALWAYS_INLINE void pack(uint8_t *out, poly *a, int d) {
    for (size_t i = 0; i < N; i += 8, out += d) {
        fields_pack8(out, a->c + i, d);
    }
    ct_wipe(a, sizeof *a);
}

static ALWAYS_INLINE void unpack(poly *restrict a, const uint8_t *in, int d) {
    for (size_t i = 0; i < N; i += 8, in += d) {
        fields_unpack8(a->c + i, in, d);
    }
}

static ALWAYS_INLINE void compress(uint8_t *out, const poly *a, int d, int16_t q, int32_t factor) {
    poly rounded;
    for (size_t i = 0; i < N; i++) {
        rounded.c[i] = mod_compress(a->c[i], d, q, factor);
    }
    pack(out, &rounded, d);
}

static ALWAYS_INLINE void decompress(poly *a, const uint8_t *in, int d, int16_t q) {
    unpack(a, in, d);
    for (size_t i = 0; i < N; i++) {
        a->c[i] = mod_decompress(a->c[i], d, q);
    }
}

#endif
