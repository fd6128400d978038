/* The routines of poly.c that pack and compress, for the back ends that have vectors. */
#ifndef MLWE_VECTOR_PACKING_H
#define MLWE_VECTOR_PACKING_H

#include "vector/compress.h" /* kernel code */

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        pack(out, i, Q_BITS,
             lanes_mod_nonnegative(lanes_mod_reduce(lanes_load(a->c + i), Q, Q_BARRETT), Q));
    }
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        lanes_store(a->c + i, unpack(in, i, Q_BITS));
    }
}

bool poly_encoding_is_reduced(const uint8_t in[POLY_BYTES]) {
    lanes largest = splat(0);
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        largest = lanes_max(largest, unpack(in, i, Q_BITS));
    }
    return lanes_all_nonzero(lanes_less(largest, splat(Q)));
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

#endif
