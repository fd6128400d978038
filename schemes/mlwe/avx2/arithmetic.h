/* The functions of common/avx2/modular.h at this scheme's q. */
#ifndef MLWE_AVX2_ARITHMETIC_H
#define MLWE_AVX2_ARITHMETIC_H

#include <stdbool.h>

#include "common/avx2/modular.h"
#include "ring.h"

/* Tables of factors hold 32-bit entries, one for each two neighbouring coefficients. */
#define PAIR(even, odd) ((uint32_t)(uint16_t)(even) | (uint32_t)(uint16_t)(odd) << 16)

typedef struct {
    __m256i factor;
    __m256i companion;
} twiddle;

static ALWAYS_INLINE twiddle constant_twiddle(int w) {
    return (twiddle){splat(w), splat(w * Q_INVERSE)};
}

static ALWAYS_INLINE twiddle table_twiddle(const uint32_t *factor, const uint32_t *companion,
                                           int vector) {
    return (twiddle){_mm256_load_si256((const __m256i *)factor + vector),
                     _mm256_load_si256((const __m256i *)companion + vector)};
}

static ALWAYS_INLINE __m256i multiply(__m256i a, twiddle w) {
    return mod_multiply16(a, w.factor, w.companion, Q);
}

static ALWAYS_INLINE __m256i reduce_if(bool needed, __m256i x) {
    return needed ? mod_reduce16(x, Q, Q_BARRETT) : x;
}

#endif
