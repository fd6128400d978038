/* The byte formats of CTRU and CNTR. */
#include "neon/nibbles.h"
#include "neon/transpose.h"

#include "vector/packing.h" /* kernel code */

#define NIBBLE_NOISE(x) (((x) & 1) + ((x) >> 1 & 1) - ((x) >> 2 & 1) - ((x) >> 3))

/* With its last eta bits flipped, a field has eta more ones than its noise. */
static inline lanes binomial(lanes field) {
    const lanes flipped = lanes_xor(field, splat(((1 << ETA) - 1) << ETA));
    return vpadalq_s8(splat(-ETA), vcntq_s8((int8x16_t)flipped));
}

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    if (ETA > 2) {
        unpack(a, in, 2 * ETA, binomial);
    } else {
        poly_from_nibbles(a, NIBBLE_TABLE(NIBBLE_NOISE), in);
    }
}

#ifndef PARAM_ECC_NONE

#include "e8.h" /* kernel code */

#define CODEWORD(nibble) ((int8_t)E8_CODEWORD((unsigned)(nibble)))

void poly_e8_encode(poly *a, const uint8_t m[MESSAGE_BYTES]) {
    const lanes coordinate = {1, 2, 4, 8, 16, 32, 64, 128};
    for (int i = 0; i < MESSAGE_BYTES; i += 16) {
        const int8x16x2_t words = look_up_nibbles(NIBBLE_TABLE(CODEWORD), m + i);
        UNROLL
        for (int j = 0; j < 32; j++) {
            const lanes word = (lanes)vdupq_n_s8(words.val[j >> 4][j & 15]);
            WRITE(a)[2 * i + j] = (lanes)vtstq_s16(word, coordinate);
        }
    }
}

/* Eight octets at a time, one in each lane. */
void poly_e8_decode(uint8_t m[MESSAGE_BYTES], const poly *a) {
    for (int i = 0; i < MESSAGE_BYTES; i += 4) {
        lanes v[8];
        transpose(v, 1, READ(a) + 2 * i, 1);
        const uint32x4_t pairs = (uint32x4_t)e8_decode(v);
        const uint8x16_t low_bytes = {0, 4, 8, 12};
        const uint8x16_t bytes = vqtbl1q_u8((uint8x16_t)(pairs + (pairs >> 12)), low_bytes);
        const uint32_t four = vgetq_lane_u32((uint32x4_t)bytes, 0);
        memcpy(m + i, &four, sizeof four);
    }
}

#endif
