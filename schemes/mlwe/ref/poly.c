/* Addition, packing and compression. */
#include "poly.h"

#include "ref/compress.h" /* kernel code */
#include "sums.h"         /* kernel code */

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

void poly_compress_u(uint8_t out[U_BYTES], const poly *a) {
    compress(out, a, DU, Q, COMPRESS_FACTOR(DU, Q));
}

void poly_decompress_u(poly *a, const uint8_t in[U_BYTES]) {
    decompress(a, in, DU, Q);
}

void poly_compress_v(uint8_t out[V_BYTES], const poly *a) {
    compress(out, a, DV, Q, COMPRESS_FACTOR(DV, Q));
}

#ifdef PARAM_DK
void poly_compress_t(uint8_t out[T_BYTES], const poly *a) {
    compress(out, a, DK, Q, COMPRESS_FACTOR(DK, Q));
}

void poly_decompress_t(poly *a, const uint8_t in[T_BYTES]) {
    decompress(a, in, DK, Q);
}
#endif
