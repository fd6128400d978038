#include "common/simd/neon.h"

#include "binary.h"

#include "vector.h"

enum { BLOCKS = BINARY_WORDS / 2 }; /* of 128 bits */

/* Zero beyond the last. */
static ALWAYS_INLINE uint8x16_t block(const binary *a, int i) {
    return i < BLOCKS ? (uint8x16_t)vld1q_u64(a->words + 2 * i) : vdupq_n_u8(0);
}

void binary_from_poly(binary *r, const poly *a) {
    *r = (binary){0};
    for (int i = 0; i < N; i += 2 * WIDTH) {
        const vec both = vsliq_n_u16(vec_load(a->c + i), vec_load(a->c + i + WIDTH), 8);
        const uint16_t bits = vec_sum((both & 0x0101) << vec_count_from(0));
        memcpy((uint8_t *)r->words + i / 8, &bits, sizeof bits);
    }
}

void binary_to_poly(poly *r, const binary *a) {
    const uint8_t *bytes = (const uint8_t *)a->words;
    for (int i = 0; i < CEILING(N, WIDTH); i++) {
        vec_store(r->c + WIDTH * i, (vec)vld1q_dup_u8(bytes + i) >> vec_count_from(0) & 1);
    }
    poly_truncate(r, N);
}

/* The carry-less products of the low words of two blocks, and of their high words. */

static ALWAYS_INLINE uint8x16_t low_product(uint8x16_t x, uint8x16_t y) {
    return vreinterpretq_u8_p128(
        vmull_p64(vgetq_lane_p64((poly64x2_t)x, 0), vgetq_lane_p64((poly64x2_t)y, 0)));
}

static ALWAYS_INLINE uint8x16_t high_product(uint8x16_t x, uint8x16_t y) {
    return vreinterpretq_u8_p128(vmull_high_p64((poly64x2_t)x, (poly64x2_t)y));
}

/* The sum of a block's two words, in both. */
static ALWAYS_INLINE uint8x16_t folded(uint8x16_t x) {
    return x ^ vextq_u8(x, x, 8);
}

/* Schoolbook over blocks, a column at a time, and Karatsuba within a block. */
void binary_mul_wide(uint64_t r[2 * BINARY_WORDS], const binary *a, const binary *b) {
    const uint8x16_t zero = vdupq_n_u8(0);
    uint8x16_t carry = zero;
    UNROLL
    for (int k = 0; k < 2 * BLOCKS; k++) {
        uint8x16_t low = zero;
        uint8x16_t middle = zero;
        uint8x16_t high = zero;
        UNROLL
        for (int i = 0; i < BLOCKS; i++) {
            if (0 <= k - i && k - i < BLOCKS) {
                const uint8x16_t x = block(a, i);
                const uint8x16_t y = block(b, k - i);
                low ^= low_product(x, y);
                high ^= high_product(x, y);
                middle ^= high_product(folded(x), folded(y));
            }
        }
        middle ^= low ^ high;
        vst1q_u64(r + 2 * k, (uint64x2_t)(carry ^ low ^ vextq_u8(zero, middle, 8)));
        carry = high ^ vextq_u8(middle, zero, 8);
    }
}

/* x + step mod n, for both below n. */
static ALWAYS_INLINE lanes advance(lanes x, int step) {
    return lanes_mod_nonnegative(lanes_add(x, splat(step - N)), N);
}

/* The bits at sixteen places, as masks. tbl reaches four blocks, and gives zero beyond them. */
static ALWAYS_INLINE uint8x16_t bits_at(const binary *a, lanes first, lanes second) {
    const uint8x16_t byte = vshrn_high_n_u16(vshrn_n_u16((vec)first, 3), (vec)second, 3);
    const uint8x16_t place = vuzp1q_u8((uint8x16_t)first, (uint8x16_t)second) & 7;
    uint8x16_t found = vdupq_n_u8(0);
    UNROLL
    for (int k = 0; k < BLOCKS; k += 4) {
        const uint8x16x4_t four = {
            {block(a, k), block(a, k + 1), block(a, k + 2), block(a, k + 3)}};
        found |= vqtbl4q_u8(four, byte - (uint8_t)(16 * k));
    }
    return vtstq_u8(found, vdupq_n_u8(1) << place);
}

/* A block at a time: each lane gathers one byte of it, a bit in each turn. */
void binary_permute(binary *restrict r, const binary *restrict a, int stride) {
    const int by_8 = 8 * stride % N;
    const int by_64 = 64 * stride % N;
    const lanes start = lanes_low(lanes_index(), splat(by_8));
    lanes block_start = lanes_mod_nonnegative(lanes_mod_reduce(start, N, BARRETT(N)), N);

    for (int i = 0; i < BLOCKS; i++) {
        lanes first = block_start;
        lanes second = advance(first, by_64);
        block_start = advance(second, by_64);
        uint8x16_t bytes = vdupq_n_u8(0);
        UNROLL
        for (int bit = 0; bit < 8; bit++) {
            bytes = vsriq_n_u8(bits_at(a, first, second), bytes, 1);
            first = advance(first, stride);
            second = advance(second, stride);
        }
        vst1q_u64(r->words + 2 * i, (uint64x2_t)bytes);
    }
    binary_truncate(r);
}
