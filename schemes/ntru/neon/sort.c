/* Round 3's Fixed_Type: digits shuffled by sorting them under random keys. */
#include "common/simd/neon.h"

#include "common/ct.h"
#include "poly.h"
#include "vector.h"

typedef int32x4_t keys;

#include "vector/network.h" /* kernel code */

static ALWAYS_INLINE void order(keys *low, keys *high) {
    const keys least = vminq_s32(*low, *high);
    *high = vmaxq_s32(*low, *high);
    *low = least;
}

static ALWAYS_INLINE keys reversed(keys x) {
    const uint8x16_t sources = {12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3};
    return (keys)vqtbl1q_u8((uint8x16_t)x, sources);
}

/* Rotates the three bits of (vector, lane). */
static ALWAYS_INLINE void zip(keys *a, keys *b) {
    const keys low = vzip1q_s32(*a, *b);
    *b = vzip2q_s32(*a, *b);
    *a = low;
}

/* Two vectors at a time, so that no lane idles. */
static ALWAYS_INLINE void order_lanes(keys x[BLOCK]) {
    UNROLL
    for (int i = 0; i < BLOCK; i += 2) {
        zip(&x[i], &x[i + 1]);
        order(&x[i], &x[i + 1]);
        zip(&x[i], &x[i + 1]);
        order(&x[i], &x[i + 1]);
        zip(&x[i], &x[i + 1]);
    }
}

/* Each half of the block is a square, and gives half of each column. */
static ALWAYS_INLINE void transpose(keys x[BLOCK]) {
    keys columns[BLOCK];
    UNROLL
    for (int half = 0; half < 2; half++) {
        keys *square = x + KEY_LANES * half;
        zip(&square[0], &square[2]);
        zip(&square[1], &square[3]);
        zip(&square[0], &square[1]);
        zip(&square[2], &square[3]);
        UNROLL
        for (int i = 0; i < KEY_LANES; i++) {
            columns[2 * i + half] = square[i];
        }
    }
    UNROLL
    for (int i = 0; i < BLOCK; i++) {
        x[i] = columns[i];
    }
}

/* Words 4 i to 4 i + 3. Key j of the four starts 2 j bits before 32-bit word j of their bytes. */
static ALWAYS_INLINE keys tagged_keys(const uint8_t *bytes, int i) {
    const int32x4_t lane = {0, 1, 2, 3};
    const int32x4_t index = lane + KEY_LANES * i;
    const uint32x4_t loaded = (uint32x4_t)vld1q_u8(bytes + SORT_KEY_BITS / 2 * i);
    const uint32x4_t previous = vextq_u32(loaded, loaded, 3);
    const uint32x4_t fields = vshlq_u32(loaded, 2 * lane) | vshlq_u32(previous, 2 * lane - 32);
    const int32x4_t digits = ((index < WEIGHT) & 2) + (index < WEIGHT / 2);
    return vbslq_s32((uint32x4_t)(index < COUNT), vsliq_n_s32(digits, (keys)fields, 2),
                     vdupq_n_s32(INT32_MAX));
}

void poly_sample_fixed(poly *r, const uint8_t bytes[FIXED_BYTES + SAMPLE_SLACK]) {
    keys words[VECTORS];
    for (int i = 0; i < VECTORS; i++) {
        words[i] = KEY_LANES * i < COUNT ? tagged_keys(bytes, i) : vdupq_n_s32(INT32_MAX);
    }
    sort(words);
    for (int i = 0; KEY_LANES * i < COUNT; i += 2) {
        const vec low_halves = (vec)vuzp1q_s16((lanes)words[i], (lanes)words[i + 1]);
        vec_store(r->c + KEY_LANES * i, vec_mod3(low_halves & 3));
    }
    poly_truncate(r, COUNT);
    ct_wipe(words, sizeof words);
}
