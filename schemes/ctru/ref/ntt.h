/* The NTT in place, on `length` = n coefficients, or on 256 for the unified form. */
#ifndef CTRU_REF_NTT_H
#define CTRU_REF_NTT_H

#include "butterflies.h" /* kernel code */

_Static_assert(
    LANES == 1,
    "the order of residues depends on LANES, so a vector back end needs an NTT of its own");

static ALWAYS_INLINE twiddle block_twiddle(const twiddle_table *table, int level, int block) {
    if (level <= 4) {
        return outer_twiddle(table, level, block);
    }
    return inner_twiddle(table, level, block >> (level - 5), block & ((1 << (level - 5)) - 1));
}

static ALWAYS_INLINE void ntt_forward(int16_t *a, int length) {
    for (int j = 0; j < length / 2; j++) {
        forward_split(a + j, a + j + length / 2);
    }
    UNROLL
    for (int level = 2; level <= 7; level++) {
        const int half = length >> level;
        for (int block = 0; block < 1 << (level - 1); block++) {
            const twiddle w = block_twiddle(&FORWARD_TWIDDLES, level, block);
            int16_t *x = a + 2 * half * block;
            for (int j = 0; j < half; j++) {
                forward_butterfly(x + j, x + j + half, w, level);
            }
        }
    }
#if LAST_RADIX > 1
    for (int block = 0; block < 128; block++) {
        forward_last(a + block * (N / 128), block >> 3, block & 7);
    }
#endif
}

static ALWAYS_INLINE void ntt_inverse(int16_t *a, int length) {
#if LAST_RADIX > 1
    for (int block = 0; block < 128; block++) {
        inverse_last(a + block * (N / 128), block >> 3, block & 7);
    }
#endif
    UNROLL
    for (int level = 7; level >= 2; level--) {
        const int half = length >> level;
        for (int block = 0; block < 1 << (level - 1); block++) {
            const twiddle w = block_twiddle(&INVERSE_TWIDDLES, level, block);
            int16_t *x = a + 2 * half * block;
            for (int j = 0; j < half; j++) {
                inverse_butterfly(x + j, x + j + half, w, level);
            }
        }
    }
    for (int j = 0; j < length / 2; j++) {
        inverse_split(a + j, a + j + length / 2);
    }
}

#endif
