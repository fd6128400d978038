/* Addition, packing and compression. */
#include "poly.h"

#include "avx2/compress.h"

void poly_add(poly *a, const poly *b) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        store16(a->c + i, _mm256_add_epi16(load16(a->c + i), load16(b->c + i)));
    }
}

void poly_subtract(poly *a, const poly *b) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        store16(a->c + i, _mm256_sub_epi16(load16(a->c + i), load16(b->c + i)));
    }
}

void poly_reduce(poly *a) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        store16(a->c + i, mod_reduce16(load16(a->c + i), Q, Q_BARRETT));
    }
}

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        pack(out, i, Q_BITS, mod_nonnegative16(mod_reduce16(load16(a->c + i), Q, Q_BARRETT), Q));
    }
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        store16(a->c + i, unpack(in, i, Q_BITS));
    }
}

bool poly_encoding_is_reduced(const uint8_t in[POLY_BYTES]) {
    __m256i largest = _mm256_setzero_si256();
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        largest = _mm256_max_epi16(largest, unpack(in, i, Q_BITS));
    }
    return _mm256_movemask_epi8(_mm256_cmpgt_epi16(largest, splat(Q - 1))) == 0;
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
