#include "common/simd/neon.h"

#include "common/repeat.h"
#include "poly.h"
#include "vector.h"
#include "vector/packing.h" /* kernel code */

/* Ternary digits go eight bytes at a time. The last step overlaps the one before it. */
enum { STEP = 8 };

static ALWAYS_INLINE int first_byte(int i) {
    return i < TRIT_BYTES - STEP ? i : TRIT_BYTES - STEP;
}

/* Sixteen coefficients as bytes, with 2 for -1. */
static ALWAYS_INLINE uint8x16_t digits_of(vec first, vec second) {
    return vminq_u8(vuzp1q_u8((uint8x16_t)first, (uint8x16_t)second), vdupq_n_u8(2));
}

void poly_pack_3(uint8_t out[TRIT_BYTES], const poly *a) {
    const uint8x8_t lowest = {0, 5, 10, 15, 20, 25, 30, 35};
    for (int i = 0; i < TRIT_BYTES; i += STEP) {
        const uint16_t *c = a->c + 5 * first_byte(i);
        const uint8x16x3_t digits = {{
            digits_of(vec_load(c), vec_load(c + WIDTH)),
            digits_of(vec_load(c + 2 * WIDTH), vec_load(c + 3 * WIDTH)),
            digits_of(vec_load(c + 4 * WIDTH), vec_splat(0)),
        }};
        uint8x8_t bytes = vqtbl3_u8(digits, lowest + 4);
        UNROLL
        for (int j = 3; j >= 0; j--) {
            bytes = vmla_u8(vqtbl3_u8(digits, lowest + (uint8_t)j), bytes, vdup_n_u8(3));
        }
        vst1_u8(out + first_byte(i), bytes);
    }
}

/* Digit j is floor(byte / 3^j) modulo 3. The byte is doubled, and sqdmulh doubles again, so the
 * factor is 2^14 / 3^j, rounded up. */
void poly_unpack_3(poly *r, const uint8_t in[TRIT_BYTES]) {
#define SOURCE(i) (0x0100 + 0x0202 * ((i) / 5))
#define POWER(j) ((j) == 0 ? 1 : (j) == 1 ? 3 : (j) == 2 ? 9 : (j) == 3 ? 27 : 81)
#define RECIPROCAL(i) CEILING(16384, POWER((i) % 5))
    static const int16_t SOURCES[5 * STEP] = {REPEAT_32(SOURCE, 0), REPEAT_8(SOURCE, 32)};
    static const int16_t RECIPROCALS[5 * STEP] = {REPEAT_32(RECIPROCAL, 0),
                                                  REPEAT_8(RECIPROCAL, 32)};
#undef SOURCE
#undef POWER
#undef RECIPROCAL
    for (int i = 0; i < TRIT_BYTES; i += STEP) {
        const uint8x16_t doubled = (uint8x16_t)vshll_n_u8(vld1_u8(in + first_byte(i)), 1);
        UNROLL
        for (int j = 0; j < 5 * STEP; j += WIDTH) {
            const lanes spread = (lanes)vqtbl1q_u8(doubled, (uint8x16_t)lanes_load(SOURCES + j));
            const lanes quotients = vqdmulhq_s16(spread, lanes_load(RECIPROCALS + j));
            vec_store(r->c + 5 * first_byte(i) + j, vec_mod3((vec)quotients));
        }
    }
    poly_truncate(r, PACKED);
}
