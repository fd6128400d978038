/* Noise and messages, from bytes and back. */
#include <string.h>

#include "common/repeat.h"
#include "neon/vector.h"

static ALWAYS_INLINE void store_widened(int16_t *to, int8x16_t x) {
    lanes_store(to, vmovl_s8(vget_low_s8(x)));
    lanes_store(to + LANES, vmovl_high_s8(x));
}

/* Each byte is copied to four places, and each of them tests its own two bits. */
void poly_sample_binomial(poly *a, const uint8_t in[BINOMIAL_BYTES]) {
#define SOURCE(j) ((j) / 4)
    const uint8x16_t order = {REPEAT_16(SOURCE, 0)};
#undef SOURCE
    const uint8x16_t even = (uint8x16_t)vdupq_n_u32(0x40100401);
    for (int i = 0; i < BINOMIAL_BYTES; i += 16) {
        const uint8x16_t bytes = vld1q_u8(in + i);
        UNROLL
        for (int j = 0; j < 16; j += 4) {
            const uint8x16_t x = vqtbl1q_u8(bytes, order + (uint8_t)j);
            const uint8x16_t difference = vtstq_u8(x, even + even) - vtstq_u8(x, even);
            store_widened(a->c + 4 * (i + j), (int8x16_t)difference);
        }
    }
}

/* The first base-6 digit of a fraction, less 6 if it is 3 or more: sqdmulh reads it as signed. */
static ALWAYS_INLINE int32x4_t first_digit(uint32x4_t fraction) {
    return vqdmulhq_n_s32((int32x4_t)fraction, 3);
}

void poly_sample_ternary(poly *a, const uint8_t in[TERNARY_BYTES]) {
    const int8x16_t coefficients = {0, 0, -1, 1}; /* of the digits 3, 4, 5, 0, 1 and 2 */
    uint32x4_t six = vdupq_n_u32(6);
    __asm__("" : "+w"(six)); /* as in factor() */
    for (int i = 0; i < N; i += 2 * LANES) {
        const uint32x4_t x = (uint32x4_t)vld1q_u8(in + i);
        int32x4_t digits = first_digit(x);
        digits = vsliq_n_s32(digits, first_digit(x * six), 8);
        digits = vsliq_n_s32(digits, first_digit(x * (six * six)), 16);
        digits = vsliq_n_s32(digits, first_digit(x * (six * six * six)), 24);
        store_widened(a->c + i, vqtbl1q_s8(coefficients, (uint8x16_t)digits + 3));
    }
}

/* Bits b to b + 7 of a block, in every byte. */
static ALWAYS_INLINE lanes bits_from(const uint8_t block[SEED_BYTES], int b) {
    return (lanes)vld1q_dup_u8(block + b / 8);
}

static ALWAYS_INLINE lanes bit_of_each_lane(void) {
    const lanes bits = {1, 2, 4, 8, 16, 32, 64, 128};
    return bits;
}

/* Lane j is -1 if its bit j is set, else 0. */
static ALWAYS_INLINE lanes lane_bit(lanes x) {
    return (lanes)vtstq_s16(x, bit_of_each_lane());
}

static ALWAYS_INLINE lanes magnitude(lanes x) {
    return vabsq_s16(x);
}

#include "vector/message.h" /* kernel code */

void poly_to_message(uint8_t m[SEED_BYTES], const poly *a) {
    const lanes places = bit_of_each_lane() | lanes_shift_left(bit_of_each_lane(), 8);
    for (int b = 0; b < MESSAGE_BITS; b += 2 * LANES) {
        const lanes masks = vsliq_n_s16(decide(a, b), decide(a, b + LANES), 8);
        const int16_t bits = lanes_sum(lanes_and(masks, places));
        memcpy(m + b / 8, &bits, sizeof bits);
    }
}
