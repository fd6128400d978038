/* Addition, packing and compression. */
#include "poly.h"

#include "avx2/compress.h" /* kernel code */
#include "sums.h"          /* kernel code */

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        pack(out, i, Q_BITS,
             lanes_mod_nonnegative(lanes_mod_reduce(lanes_load(a->c + i), Q, Q_BARRETT), Q));
    }
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        lanes_store(a->c + i, unpack(in, i, Q_BITS));
    }
}

bool poly_encoding_is_reduced(const uint8_t in[POLY_BYTES]) {
    lanes largest = _mm256_setzero_si256();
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
