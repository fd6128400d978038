/* The NTT of 256 alpha coefficients, in two passes with eight vectors in registers.
 *
 * Levels 1 to 4 pair whole vectors and leave 16 blocks. One transposition gives each block a lane,
 * so the later levels pair whole vectors too, and the residues stay in that order. Include the back
 * end's transpose.h first, for store_blocks and load_blocks. */
#ifndef CTRU_VECTOR_PASSES_H
#define CTRU_VECTOR_PASSES_H

#include "butterflies.h" /* kernel code */

/* The vectors that it takes to give each block a lane. */
enum { BANDS = ROW_LANES / LANES };

_Static_assert(BANDS == 1 || BANDS == 2, "this NTT is for 8 or 16 lanes");

/* The twiddle for v[i]. Up to level 4, v spans one half of the polynomial, and after that whole
 * lanes of one band. `part` is the number of that half or band. */
static ALWAYS_INLINE twiddle vector_twiddle(const twiddle_table *table, int level, int part,
                                            int i) {
    return level <= 4 ? outer_twiddle(table, level, (8 * part + i) >> (5 - level))
                      : inner_twiddle(table, level, part * LANES, i >> (8 - level));
}

/* Levels `first` to `first` + 2. */

static ALWAYS_INLINE void forward_three(lanes v[8], int first, int part) {
    UNROLL
    for (int level = first; level < first + 3; level++) {
        const int gap = 4 >> (level - first);
        UNROLL
        for (int i = 0; i < 8; i++) {
            if ((i & gap) == 0) {
                const twiddle w = vector_twiddle(&FORWARD_TWIDDLES, level, part, i);
                forward_butterfly(&v[i], &v[i + gap], w, level);
            }
        }
    }
}

static ALWAYS_INLINE void inverse_three(lanes v[8], int first, int part) {
    UNROLL
    for (int level = first + 2; level >= first; level--) {
        const int gap = 4 >> (level - first);
        UNROLL
        for (int i = 0; i < 8; i++) {
            if ((i & gap) == 0) {
                const twiddle w = vector_twiddle(&INVERSE_TWIDDLES, level, part, i);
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

/* Levels 5 to 8, on the 16 alpha vectors of a band. */

static ALWAYS_INLINE void forward_band(lanes *x, int band, int alpha) {
    for (int j = 0; j < 2 * alpha; j++) {
        lanes v[8];
        copy8(v, 1, x + j, 2 * alpha);
        forward_three(v, 5, band);
        copy8(x + j, 2 * alpha, v, 1);
    }
#if LAST_RADIX > 1
    for (int v = 0; v < 8; v++) {
        forward_last(x + 2 * alpha * v, band * LANES, v);
    }
#endif
}

static ALWAYS_INLINE void inverse_band(lanes *x, int band, int alpha) {
#if LAST_RADIX > 1
    for (int v = 0; v < 8; v++) {
        inverse_last(x + 2 * alpha * v, band * LANES, v);
    }
#endif
    for (int j = 0; j < 2 * alpha; j++) {
        lanes v[8];
        copy8(v, 1, x + j, 2 * alpha);
        inverse_three(v, 5, band);
        copy8(x + j, 2 * alpha, v, 1);
    }
}

static ALWAYS_INLINE void ntt_forward(lanes *out, const lanes *in, int alpha) {
    const int block = BANDS * alpha; /* in vectors */
    for (int j = 0; j < block; j++) {
        lanes v[2][8];
        UNROLL
        for (int i = 0; i < 8; i++) {
            v[0][i] = in[block * i + j];
            v[1][i] = in[block * (i + 8) + j];
            forward_split(&v[0][i], &v[1][i]);
        }
        UNROLL
        for (int half = 0; half < 2; half++) {
            forward_three(v[half], 2, half);
            store_blocks(out, alpha, j, half, v[half]);
        }
    }
    for (int band = 0; band < BANDS; band++) {
        forward_band(out + 16 * alpha * band, band, alpha);
    }
}

/* Overwrites `in`. */
static ALWAYS_INLINE void ntt_inverse(lanes *out, lanes *in, int alpha) {
    const int block = BANDS * alpha;
    for (int band = 0; band < BANDS; band++) {
        inverse_band(in + 16 * alpha * band, band, alpha);
    }
    for (int j = 0; j < block; j++) {
        lanes v[2][8];
        UNROLL
        for (int half = 0; half < 2; half++) {
            load_blocks(v[half], in, alpha, j, half);
            inverse_three(v[half], 2, half);
        }
        UNROLL
        for (int i = 0; i < 8; i++) {
            inverse_split(&v[0][i], &v[1][i]);
            out[block * i + j] = v[0][i];
            out[block * (i + 8) + j] = v[1][i];
        }
    }
}

#endif
