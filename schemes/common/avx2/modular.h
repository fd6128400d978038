/* The functions of common/modular.h on 16 coefficients at once, with the same results. */
#ifndef KEMBENCH_AVX2_MODULAR_H
#define KEMBENCH_AVX2_MODULAR_H

#include <immintrin.h>

#include "common/modular.h"

#define LANES 16

static ALWAYS_INLINE __m256i splat(int value) {
    return _mm256_set1_epi16((int16_t)value);
}

/* These two need 32-byte alignment. */
static ALWAYS_INLINE __m256i load16(const int16_t *from) {
    return _mm256_load_si256((const __m256i *)from);
}

static ALWAYS_INLINE void store16(int16_t *to, __m256i x) {
    _mm256_store_si256((__m256i *)to, x);
}

static ALWAYS_INLINE __m256i mod_multiply16(__m256i a, __m256i w, __m256i companion, int16_t q) {
    const __m256i multiple = _mm256_mullo_epi16(a, companion);
    return _mm256_sub_epi16(_mm256_mulhi_epi16(a, w), _mm256_mulhi_epi16(multiple, splat(q)));
}

/* Takes eight 32-bit values for the even lanes, and eight for the odd ones. */
static ALWAYS_INLINE __m256i mod_divide_by_r16(__m256i even, __m256i odd, int16_t q,
                                               int32_t q_inverse) {
    const __m256i low = _mm256_blend_epi16(even, _mm256_slli_epi32(odd, 16), 0xAA);
    const __m256i high = _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xAA);
    const __m256i multiple = _mm256_mullo_epi16(low, splat(q_inverse));
    return _mm256_sub_epi16(high, _mm256_mulhi_epi16(multiple, splat(q)));
}

static ALWAYS_INLINE __m256i mod_reduce16(__m256i x, int16_t q, int16_t barrett) {
    const __m256i quotient = _mm256_mulhrs_epi16(x, splat(barrett));
    return _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, splat(q)));
}

static ALWAYS_INLINE __m256i mod_nonnegative16(__m256i x, int16_t q) {
    return _mm256_min_epu16(x, _mm256_add_epi16(x, splat(q)));
}

static ALWAYS_INLINE __m256i mod_compress16(__m256i x, int d, int16_t q, int32_t factor) {
    __m256i estimate = _mm256_mulhi_epi16(x, splat(factor));
    if (factor > INT16_MAX) { /* the signed product took it for factor - 2^16 */
        estimate = _mm256_add_epi16(estimate, x);
    }
    const __m256i remainder =
        _mm256_sub_epi16(_mm256_slli_epi16(x, d), _mm256_mullo_epi16(estimate, splat(q)));
    const __m256i up = _mm256_cmpgt_epi16(remainder, splat(q >> 1));
    return _mm256_and_si256(_mm256_sub_epi16(estimate, up), splat((1 << d) - 1));
}

static ALWAYS_INLINE __m256i mod_decompress16(__m256i y, int d, int16_t q) {
    return _mm256_mulhrs_epi16(_mm256_slli_epi16(y, 15 - d), splat(q));
}

#endif
