/* Transposing matrices of 16-bit values. */
#ifndef CTRU_NEON_TRANSPOSE_H
#define CTRU_NEON_TRANSPOSE_H

#include "common/simd/neon.h"

/* Each round rotates the six bits of (row, column) by one place. */
static ALWAYS_INLINE void transpose8(lanes v[8]) {
    UNROLL
    for (int round = 0; round < 3; round++) {
        lanes zipped[8];
        UNROLL
        for (int i = 0; i < 4; i++) {
            zipped[2 * i] = vzip1q_s16(v[i], v[i + 4]);
            zipped[2 * i + 1] = vzip2q_s16(v[i], v[i + 4]);
        }
        UNROLL
        for (int i = 0; i < 8; i++) {
            v[i] = zipped[i];
        }
    }
}

static ALWAYS_INLINE void transpose(lanes *out, int out_stride, const lanes *in, int in_stride) {
    lanes v[8];
    UNROLL
    for (int i = 0; i < 8; i++) {
        v[i] = in[i * in_stride];
    }
    transpose8(v);
    UNROLL
    for (int i = 0; i < 8; i++) {
        out[i * out_stride] = v[i];
    }
}

/* The rest is what vector/ needs, as in avx2/transpose.h. Here the lane form of 256 alpha values
 * has two bands of 16 alpha vectors: one for blocks 0 to 7, and one for the others. */

static ALWAYS_INLINE void store_blocks(lanes *out, int alpha, int j, int half, lanes v[8]) {
    transpose(out + 16 * alpha * half + 8 * j, 1, v, 1);
}

static ALWAYS_INLINE void load_blocks(lanes v[8], const lanes *in, int alpha, int j, int half) {
    transpose(v, 1, in + 16 * alpha * half + 8 * j, 1);
}

static ALWAYS_INLINE void list_to_lanes_strided(lanes *out, int stride, const lanes *in,
                                                int alpha) {
    for (int band = 0; band < 32 * alpha; band += 16 * alpha) {
        for (int j = 0; j < 2 * alpha; j++) {
            transpose(out + (band + 8 * j) * stride, stride, in + band + j, 2 * alpha);
        }
    }
}

static ALWAYS_INLINE void lanes_to_list_strided(lanes *out, const lanes *in, int stride,
                                                int alpha) {
    for (int band = 0; band < 32 * alpha; band += 16 * alpha) {
        for (int j = 0; j < 2 * alpha; j++) {
            transpose(out + band + j, 2 * alpha, in + (band + 8 * j) * stride, stride);
        }
    }
}

static ALWAYS_INLINE void list_to_lanes(lanes *out, const lanes *in, int alpha) {
    list_to_lanes_strided(out, 1, in, alpha);
}

static ALWAYS_INLINE void lanes_to_list(lanes *out, const lanes *in, int alpha) {
    lanes_to_list_strided(out, in, 1, alpha);
}

#endif
