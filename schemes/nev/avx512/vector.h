/* Reduction at this scheme's q, constant factors, and what carriers.h asks for. */
#ifndef NEV_AVX512_VECTOR_H
#define NEV_AVX512_VECTOR_H

#include "common/simd/avx512.h"
#include "poly.h"

/* lanes_low keeps a product by a constant whole, so a factor need not be hidden. */
static ALWAYS_INLINE lanes factor(int value) {
    return splat(value);
}

/* |result| < q. */
static ALWAYS_INLINE lanes reduce(lanes x) {
    return lanes_mod_reduce(x, Q, Q_BARRETT);
}

/* x mod q in [0, q). */
static ALWAYS_INLINE lanes canonical(lanes x) {
    return lanes_mod_nonnegative(reduce(x), Q);
}

static ALWAYS_INLINE lanes load_halves(const int16_t *low, const int16_t *high) {
    const lanes x = _mm512_castsi256_si512(_mm256_load_si256((const __m256i *)low));
    return _mm512_inserti64x4(x, _mm256_load_si256((const __m256i *)high), 1);
}

static ALWAYS_INLINE void store_halves(int16_t *low, int16_t *high, lanes x) {
    _mm256_store_si256((__m256i *)low, _mm512_castsi512_si256(x));
    _mm256_store_si256((__m256i *)high, _mm512_extracti64x4_epi64(x, 1));
}

#endif
