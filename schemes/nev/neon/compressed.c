/* The compressed packing, eight groups at a time. */
#include "compressed.h" /* kernel code */

#include "common/repeat.h"
#include "neon/vector.h"

enum { WORDS = GROUP_BYTES / 2 };

/* Bytes of five vectors. tbl reaches the first four, and tbx fills in those of the last. */
static ALWAYS_INLINE lanes pick(uint8x16x4_t first_four, uint8x16_t last, uint8x16_t sources) {
    return (lanes)vqtbx1q_u8(vqtbl4q_u8(first_four, sources), last, sources - 64);
}

static ALWAYS_INLINE void load_members(lanes members[GROUP], const int16_t *in) {
    const uint8x16x4_t first_four = vld1q_u8_x4((const uint8_t *)in);
    const uint8x16_t last = (uint8x16_t)lanes_load_unaligned(in + 4 * LANES);
    UNROLL
    for (int i = 0; i < GROUP; i++) {
#define SOURCE(j) (uint8_t)(2 * (GROUP * ((j) / 2) + i) + (j) % 2)
        members[i] = pick(first_four, last, (uint8x16_t){REPEAT_16(SOURCE, 0)});
#undef SOURCE
    }
}

static ALWAYS_INLINE lanes place_member(lanes x, int i) {
    (void)i;
    return x;
}

static ALWAYS_INLINE void store_members(int16_t *out, const lanes members[GROUP]) {
    const uint8x16x4_t first_four = {{(uint8x16_t)members[0], (uint8x16_t)members[1],
                                      (uint8x16_t)members[2], (uint8x16_t)members[3]}};
#define SOURCE(j) (16 * ((j) / 2 % GROUP) + 2 * ((j) / 2 / GROUP) + (j) % 2)
    static const uint8_t SOURCES[GROUP * 16] = {REPEAT_64(SOURCE, 0), REPEAT_16(SOURCE, 64)};
#undef SOURCE
    UNROLL
    for (int v = 0; v < GROUP; v++) {
        const lanes x = pick(first_four, (uint8x16_t)members[4], vld1q_u8(SOURCES + 16 * v));
        lanes_store_unaligned(out + v * LANES, x);
    }
}

/* ld3 and st3 take any address, but C wants that of a uint16_t to be even. So they move bytes, in
 * threes: each word is then half in one vector and half in the next. */

static ALWAYS_INLINE void load_words(lanes words[WORDS], const uint8_t *in) {
    const uint8x16x3_t thirds = vld3q_u8(in); /* bytes 0 and 3, 1 and 4, 2 and 5 */
    words[0] = (lanes)vtrn1q_u8(thirds.val[0], thirds.val[1]);
    words[1] = lanes_select(splat(0xFF), (lanes)thirds.val[2], (lanes)thirds.val[0]);
    words[2] = (lanes)vtrn2q_u8(thirds.val[1], thirds.val[2]);
}

static ALWAYS_INLINE void store_words(uint8_t *out, const lanes words[WORDS]) {
    const uint8x16x3_t thirds = {{
        (uint8x16_t)lanes_select(splat(0xFF), words[0], words[1]),
        vtrn1q_u8((uint8x16_t)lanes_shift_right(words[0], 8), (uint8x16_t)words[2]),
        (uint8x16_t)lanes_select(splat(0xFF), words[1], words[2]),
    }};
    vst3q_u8(out, thirds);
}

static ALWAYS_INLINE lanes weigh_bytes(lanes x, int low, int high) {
    const lanes first = lanes_and(x, splat(0xFF));
    const lanes second = lanes_shift_right(x, 8);
    return lanes_add(lanes_low(first, low > 1 ? factor(low) : splat(low)),
                     lanes_low(second, high > 1 ? factor(high) : splat(high)));
}

static ALWAYS_INLINE lanes weigh_bit(lanes bit, int weight) {
    return lanes_and(lanes_sub(splat(0), bit), splat(weight));
}

static ALWAYS_INLINE lanes unsigned_high(lanes a, lanes b) {
    const uint16x8_t x = (uint16x8_t)a;
    const uint16x8_t y = (uint16x8_t)b;
    return vuzp2q_s16((lanes)vmull_u16(vget_low_u16(x), vget_low_u16(y)),
                      (lanes)vmull_high_u16(x, y));
}

#include "vector/radix.h" /* kernel code */
