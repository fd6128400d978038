/* What the AVX2 files share. */
#ifndef NEV_AVX2_VECTOR_H
#define NEV_AVX2_VECTOR_H

#include "common/avx2/modular.h"
#include "poly.h"

/* A splat that the optimiser cannot read: gcc turns a product by a known constant into a chain of
 * shifts and additions, which is slower. */
static ALWAYS_INLINE __m256i factor(int value) {
    __m256i x = splat(value);
    __asm__("" : "+x"(x));
    return x;
}

/* As mod_reduce16: |result| < q. */
static ALWAYS_INLINE __m256i reduce(__m256i x) {
    const __m256i quotient = _mm256_mulhrs_epi16(x, splat(Q_BARRETT));
    return _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, factor(Q)));
}

/* x mod q in [0, q). */
static ALWAYS_INLINE __m256i canonical(__m256i x) {
    return mod_nonnegative16(reduce(x), Q);
}

#endif
