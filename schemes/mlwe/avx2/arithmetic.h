/* Products and reductions at this scheme's q. */
#ifndef MLWE_AVX2_ARITHMETIC_H
#define MLWE_AVX2_ARITHMETIC_H

#include "common/simd/avx2.h"
#include "ring.h"
#include "vector/reduce.h"

/* Tables of factors hold 32-bit entries, one for each two neighbouring coefficients. */
#define PAIR(even, odd) ((uint32_t)(uint16_t)(even) | (uint32_t)(uint16_t)(odd) << 16)

typedef struct {
    lanes factor;
    lanes companion;
} twiddle;

static ALWAYS_INLINE twiddle constant_twiddle(int w) {
    return (twiddle){splat(w), splat(w * Q_INVERSE)};
}

static ALWAYS_INLINE twiddle table_twiddle(const uint32_t *factor, const uint32_t *companion,
                                           int vector) {
    return (twiddle){_mm256_load_si256((const lanes *)factor + vector),
                     _mm256_load_si256((const lanes *)companion + vector)};
}

static ALWAYS_INLINE lanes multiply(lanes a, twiddle w) {
    return lanes_mod_multiply(a, w.factor, w.companion, Q);
}

#endif
