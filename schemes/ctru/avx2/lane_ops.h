/* The operations of ref/lane_ops.h on 16 coefficients, with the same results. */
#ifndef CTRU_AVX2_LANE_OPS_H
#define CTRU_AVX2_LANE_OPS_H

#include <stdbool.h>

#include "common/avx2/modular.h"
#include "ring.h"

typedef __m256i lanes;

#define lanes_add _mm256_add_epi16
#define lanes_sub _mm256_sub_epi16
#define lanes_and _mm256_and_si256
#define lanes_xor _mm256_xor_si256
#define lanes_shift_left _mm256_slli_epi16
#define lanes_shift_right _mm256_srli_epi16
#define lanes_less(a, b) _mm256_cmpgt_epi16(b, a)
#define lanes_min _mm256_min_epi16
#define lanes_low _mm256_mullo_epi16
#define lanes_high _mm256_mulhi_epi16

/* Two terms at a time, in 32 bits. Calls on the same operands share the unpacking. */
static ALWAYS_INLINE lanes lanes_convolve(const lanes *a, const lanes *b, int count) {
    const __m256i zero = _mm256_setzero_si256();
    __m256i x = zero;
    __m256i y = zero;
    UNROLL
    for (int i = 0; i < count; i += 2) {
        const __m256i a1 = i + 1 < count ? a[-i - 1] : zero;
        const __m256i b1 = i + 1 < count ? b[i + 1] : zero;
        x = _mm256_add_epi32(x, _mm256_madd_epi16(_mm256_unpacklo_epi16(a[-i], a1),
                                                  _mm256_unpacklo_epi16(b[i], b1)));
        y = _mm256_add_epi32(y, _mm256_madd_epi16(_mm256_unpackhi_epi16(a[-i], a1),
                                                  _mm256_unpackhi_epi16(b[i], b1)));
    }
    const __m256i halves_apart = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    x = _mm256_shuffle_epi8(x, halves_apart);
    y = _mm256_shuffle_epi8(y, halves_apart);
    const __m256i multiple = lanes_low(_mm256_unpacklo_epi64(x, y), splat(RING_Q_INVERSE));
    return lanes_sub(_mm256_unpackhi_epi64(x, y), lanes_high(multiple, splat(RING_Q)));
}

static ALWAYS_INLINE lanes lanes_reduce(lanes x) {
    return mod_reduce16(x, RING_Q, RING_BARRETT);
}

static ALWAYS_INLINE lanes lanes_nonnegative(lanes x) {
    return mod_nonnegative16(x, RING_Q);
}

static ALWAYS_INLINE lanes lanes_compress(lanes x, int d, int32_t factor) {
    return mod_compress16(x, d, RING_Q, factor);
}

static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    const uint32_t zeros = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi16(x, splat(0)));
    return ((uint64_t)zeros - 1) >> 63;
}

#endif
