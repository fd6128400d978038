/* The NTT of 256 alpha coefficients, in two passes with eight vectors in registers.
 *
 * Levels 1 to 4 pair whole vectors and leave 16 blocks. One transposition gives each block a lane,
 * so the later levels pair whole vectors too, and the residues stay in that order. */
#ifndef CTRU_AVX2_NTT_H
#define CTRU_AVX2_NTT_H

#include "avx2/transpose.h"
#include "butterflies.h" /* kernel code */

/* The twiddle for v[i], when v spans one half of the polynomial (level <= 4) or whole lanes. */
static ALWAYS_INLINE twiddle vector_twiddle(const twiddle_table *table, int level, int half,
                                            int i) {
    return level <= 4 ? outer_twiddle(table, level, (8 * half + i) >> (5 - level))
                      : inner_twiddle(table, level, 0, i >> (8 - level));
}

/* Levels `first` to `first` + 2. */

static ALWAYS_INLINE void forward_three(lanes v[8], int first, int half) {
    UNROLL
    for (int level = first; level < first + 3; level++) {
        const int gap = 4 >> (level - first);
        UNROLL
        for (int i = 0; i < 8; i++) {
            if ((i & gap) == 0) {
                const twiddle w = vector_twiddle(&FORWARD_TWIDDLES, level, half, i);
                forward_butterfly(&v[i], &v[i + gap], w, level);
            }
        }
    }
}

static ALWAYS_INLINE void inverse_three(lanes v[8], int first, int half) {
    UNROLL
    for (int level = first + 2; level >= first; level--) {
        const int gap = 4 >> (level - first);
        UNROLL
        for (int i = 0; i < 8; i++) {
            if ((i & gap) == 0) {
                const twiddle w = vector_twiddle(&INVERSE_TWIDDLES, level, half, i);
                inverse_butterfly(&v[i], &v[i + gap], w, level);
            }
        }
    }
}

static ALWAYS_INLINE void copy8(lanes *to, int to_stride, const lanes *from, int from_stride) {
    UNROLL
    for (int i = 0; i < 8; i++) {
        to[i * to_stride] = from[i * from_stride];
    }
}

static ALWAYS_INLINE void ntt_forward(lanes *out, const lanes *in, int alpha) {
    for (int j = 0; j < alpha; j++) {
        lanes v[2][8];
        UNROLL
        for (int i = 0; i < 8; i++) {
            v[0][i] = in[alpha * i + j];
            v[1][i] = in[alpha * (i + 8) + j];
            forward_split(&v[0][i], &v[1][i]);
        }
        UNROLL
        for (int half = 0; half < 2; half++) {
            forward_three(v[half], 2, half);
            store_columns(out + 16 * j, 1, half, v[half]);
        }
    }
    for (int j = 0; j < 2 * alpha; j++) {
        lanes v[8];
        copy8(v, 1, out + j, 2 * alpha);
        forward_three(v, 5, 0);
        copy8(out + j, 2 * alpha, v, 1);
    }
#if LAST_RADIX > 1
    for (int v = 0; v < 8; v++) {
        forward_last(out + 2 * alpha * v, 0, v);
    }
#endif
}

/* Overwrites `in`. */
static ALWAYS_INLINE void ntt_inverse(lanes *out, lanes *in, int alpha) {
#if LAST_RADIX > 1
    for (int v = 0; v < 8; v++) {
        inverse_last(in + 2 * alpha * v, 0, v);
    }
#endif
    for (int j = 0; j < 2 * alpha; j++) {
        lanes v[8];
        copy8(v, 1, in + j, 2 * alpha);
        inverse_three(v, 5, 0);
        copy8(in + j, 2 * alpha, v, 1);
    }
    for (int j = 0; j < alpha; j++) {
        lanes v[2][8];
        UNROLL
        for (int half = 0; half < 2; half++) {
            load_columns(v[half], in + 16 * j, 1, half);
            inverse_three(v[half], 2, half);
        }
        UNROLL
        for (int i = 0; i < 8; i++) {
            inverse_split(&v[0][i], &v[1][i]);
            out[alpha * i + j] = v[0][i];
            out[alpha * (i + 8) + j] = v[1][i];
        }
    }
}

#endif
