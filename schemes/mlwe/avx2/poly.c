/* Addition, packing and compression (Algorithms 5 and 6, and section 4.2.1 of FIPS 203). */
#include "poly.h"

#include "common/avx2/fields.h"
#include "common/avx2/modular.h"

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

/* Coefficients i to i + 15 of a polynomial packed at d bits. */
static ALWAYS_INLINE void pack(uint8_t *out, int i, int d, __m256i x) {
    fields_pack16(out, i / 8 * d, N / 8 * d, d, x);
}

static ALWAYS_INLINE __m256i unpack(const uint8_t *in, int i, int d) {
    return fields_unpack16(in, i / 8 * d, N / 8 * d, d);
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

static ALWAYS_INLINE void compress(uint8_t *out, const poly *a, int d, int32_t factor) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        pack(out, i, d, mod_compress16(load16(a->c + i), d, Q, factor));
    }
}

static ALWAYS_INLINE void decompress(poly *a, const uint8_t *in, int d) {
    UNROLL
    for (int i = 0; i < N; i += LANES) {
        store16(a->c + i, mod_decompress16(unpack(in, i, d), d, Q));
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
    for (int i = 0; i < N; i += 2 * LANES) {
        const __m256i low = mod_compress16(load16(a->c + i), 1, Q, COMPRESS_FACTOR(1, Q));
        const __m256i high = mod_compress16(load16(a->c + i + LANES), 1, Q, COMPRESS_FACTOR(1, Q));
        const __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0xD8);
        const uint32_t bits = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7));
        memcpy(m + i / 8, &bits, sizeof bits);
    }
}

void poly_from_message(poly *a, const uint8_t m[SEED_BYTES]) {
    const __m256i bit = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096,
                                          8192, 16384, INT16_MIN);
    for (int i = 0; i < N; i += LANES) {
        int16_t bits;
        memcpy(&bits, m + i / 8, sizeof bits);
        const __m256i set = _mm256_cmpeq_epi16(_mm256_and_si256(splat(bits), bit), bit);
        store16(a->c + i, _mm256_and_si256(set, splat((Q + 1) / 2)));
    }
}
