/* Reduction at this scheme's q, constant factors, and what carriers.h asks for. */
#ifndef NEV_AVX512_VECTOR_H
#define NEV_AVX512_VECTOR_H

#include "common/simd/avx512.h"
#include "poly.h"

/* A splat that the optimiser cannot read: gcc turns a product by a known constant into a chain of
 * shifts and additions, which is slower. */
static ALWAYS_INLINE lanes factor(int value) {
    lanes x = splat(value);
    __asm__("" : "+v"(x));
    return x;
}

/* As mod_reduce: |result| < q. */
static ALWAYS_INLINE lanes reduce(lanes x) {
    const lanes quotient = _mm512_mulhrs_epi16(x, splat(Q_BARRETT));
    return lanes_sub(x, lanes_low(quotient, factor(Q)));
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
