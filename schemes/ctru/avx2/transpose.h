/* Transposing matrices of 16-bit values. */
#ifndef CTRU_AVX2_TRANSPOSE_H
#define CTRU_AVX2_TRANSPOSE_H

#include "common/simd/avx2.h"

/* The 8 by 8 matrix in the low halves of v, and that in the high halves. */
static ALWAYS_INLINE void transpose8(__m256i v[8]) {
    __m256i a[8];
    __m256i b[8];
    UNROLL
    for (int i = 0; i < 8; i += 2) {
        a[i] = _mm256_unpacklo_epi16(v[i], v[i + 1]);
        a[i + 1] = _mm256_unpackhi_epi16(v[i], v[i + 1]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int from = i + (i & 2);
        b[2 * i] = _mm256_unpacklo_epi32(a[from], a[from + 2]);
        b[2 * i + 1] = _mm256_unpackhi_epi32(a[from], a[from + 2]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        v[2 * i] = _mm256_unpacklo_epi64(b[i], b[i + 4]);
        v[2 * i + 1] = _mm256_unpackhi_epi64(b[i], b[i + 4]);
    }
}

/* Columns 8 half to 8 half + 7 of the 16 by 16 matrix whose row i is rows[i stride]. */

static ALWAYS_INLINE void load_columns(__m256i v[8], const __m256i *rows, int stride, int half) {
    UNROLL
    for (int i = 0; i < 8; i++) {
        v[i] = _mm256_loadu2_m128i((const __m128i *)&rows[(i + 8) * stride] + half,
                                   (const __m128i *)&rows[i * stride] + half);
    }
    transpose8(v);
}

static ALWAYS_INLINE void store_columns(__m256i *rows, int stride, int half, __m256i v[8]) {
    transpose8(v);
    UNROLL
    for (int i = 0; i < 8; i++) {
        _mm256_storeu2_m128i((__m128i *)&rows[(i + 8) * stride] + half,
                             (__m128i *)&rows[i * stride] + half, v[i]);
    }
}

static ALWAYS_INLINE void transpose16(__m256i *out, int out_stride, const __m256i *in,
                                      int in_stride) {
    for (int half = 0; half < 2; half++) {
        __m256i v[8];
        load_columns(v, in, in_stride, half);
        UNROLL
        for (int i = 0; i < 8; i++) {
            out[(8 * half + i) * out_stride] = v[i];
        }
    }
}

/* The rest is what vector/ needs; neon/transpose.h has the same functions. In the lane form of 256
 * alpha values, each sixteenth of their list, a block, has one lane: see RESIDUE_POSITION. */

/* v[i] is vector j of block 8 half + i. Storing overwrites v. */

static ALWAYS_INLINE void store_blocks(__m256i *out, int alpha, int j, int half, __m256i v[8]) {
    (void)alpha;
    store_columns(out + 16 * j, 1, half, v);
}

static ALWAYS_INLINE void load_blocks(__m256i v[8], const __m256i *in, int alpha, int j, int half) {
    (void)alpha;
    load_columns(v, in + 16 * j, 1, half);
}

/* Between the list and its lane form, whose vectors lie `stride` apart. */

static ALWAYS_INLINE void list_to_lanes_strided(__m256i *out, int stride, const __m256i *in,
                                                int alpha) {
    for (int j = 0; j < alpha; j++) {
        transpose16(out + 16 * j * stride, stride, in + j, alpha);
    }
}

static ALWAYS_INLINE void lanes_to_list_strided(__m256i *out, const __m256i *in, int stride,
                                                int alpha) {
    for (int j = 0; j < alpha; j++) {
        transpose16(out + j, alpha, in + 16 * j * stride, stride);
    }
}

static ALWAYS_INLINE void list_to_lanes(__m256i *out, const __m256i *in, int alpha) {
    list_to_lanes_strided(out, 1, in, alpha);
}

static ALWAYS_INLINE void lanes_to_list(__m256i *out, const __m256i *in, int alpha) {
    lanes_to_list_strided(out, in, 1, alpha);
}

#endif
