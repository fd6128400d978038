/* Addition, packing and compression (Algorithms 5 and 6, and section 4.2.1 of FIPS 203). */
#include "poly.h"

#include <stddef.h>

#include "common/ct.h"
#include "common/fields.h"

void poly_add(poly *a, const poly *b) {
    for (size_t i = 0; i < N; i++) {
        a->c[i] = (int16_t)(a->c[i] + b->c[i]);
    }
}

void poly_subtract(poly *a, const poly *b) {
    for (size_t i = 0; i < N; i++) {
        a->c[i] = (int16_t)(a->c[i] - b->c[i]);
    }
}

void poly_reduce(poly *a) {
    for (size_t i = 0; i < N; i++) {
        a->c[i] = mod_reduce(a->c[i], Q, Q_BARRETT);
    }
}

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

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    poly reduced;
    for (size_t i = 0; i < N; i++) {
        reduced.c[i] = mod_nonnegative(mod_reduce(a->c[i], Q, Q_BARRETT), Q);
    }
    pack(out, &reduced, Q_BITS);
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    unpack(a, in, Q_BITS);
}

bool poly_encoding_is_reduced(const uint8_t in[POLY_BYTES]) {
    poly a;
    int16_t excess = 0;
    poly_decode(&a, in);
    for (size_t i = 0; i < N; i++) {
        excess = (int16_t)(excess | (Q - 1 - a.c[i]));
    }
    return excess >= 0;
}

static ALWAYS_INLINE void compress(uint8_t *out, const poly *a, int d, int32_t factor) {
    poly rounded;
    for (size_t i = 0; i < N; i++) {
        rounded.c[i] = mod_compress(a->c[i], d, Q, factor);
    }
    pack(out, &rounded, d);
}

static ALWAYS_INLINE void decompress(poly *a, const uint8_t *in, int d) {
    unpack(a, in, d);
    for (size_t i = 0; i < N; i++) {
        a->c[i] = mod_decompress(a->c[i], d, Q);
    }
}

void poly_compress_u(uint8_t out[U_BYTES], const poly *a) {
    compress(out, a, DU, COMPRESS_FACTOR(DU, Q));
}

void poly_decompress_u(poly *a, const uint8_t in[U_BYTES]) {
    decompress(a, in, DU);
}

void poly_compress_v(uint8_t out[V_BYTES], const poly *a) {
    compress(out, a, DV, COMPRESS_FACTOR(DV, Q));
}

void poly_decompress_v(poly *a, const uint8_t in[V_BYTES]) {
    decompress(a, in, DV);
}

void poly_to_message(uint8_t m[SEED_BYTES], const poly *a) {
    compress(m, a, 1, COMPRESS_FACTOR(1, Q));
}

/* Not decompress: clang sees that a product by one bit is a choice, and may branch on it. */
void poly_from_message(poly *a, const uint8_t m[SEED_BYTES]) {
    for (size_t i = 0; i < SEED_BYTES; i++) {
        UNROLL
        for (size_t j = 0; j < 8; j++) {
            const uint32_t mask = ct_barrier(0 - (uint32_t)(m[i] >> j & 1));
            a->c[8 * i + j] = (int16_t)(mask & (Q + 1) / 2);
        }
    }
}
