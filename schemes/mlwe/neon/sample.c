/* Algorithms 7 and 8 of FIPS 203, after their hashing. */
#include "common/simd/neon.h"

#include "common/repeat.h"
#include "common/simd/fields.h"
#include "poly.h"
#include "vector/kept.h"

_Static_assert(ETA1 <= 14 && ETA_E <= 14 && ETA2 <= 14, "eta bits must fit in a field");

#define BIT_COUNT(x) (((x) & 1) + ((x) >> 1 & 1))
#define NIBBLE_NOISE(x) (BIT_COUNT(x) - BIT_COUNT((x) >> 2))

static ALWAYS_INLINE void store_widened(int16_t *to, int8x16_t x) {
    lanes_store(to, vmovl_s8(vget_low_s8(x)));
    lanes_store(to + LANES, vmovl_high_s8(x));
}

/* With eta = 2, each nibble is one coefficient. The table is a register, so no address depends on
 * it. */
static ALWAYS_INLINE void sample_nibbles(poly *a, const uint8_t *in) {
    const int8x16_t noise = {REPEAT_16(NIBBLE_NOISE, 0)};
    UNROLL
    for (int i = 0; i < N; i += 4 * LANES) {
        const uint8x16_t x = vld1q_u8(in + i / 2);
        const int8x16_t even = vqtbl1q_s8(noise, x & vdupq_n_u8(15));
        const int8x16_t odd = vqtbl1q_s8(noise, vshrq_n_u8(x, 4));
        store_widened(a->c + i, vzip1q_s8(even, odd));
        store_widened(a->c + i + 2 * LANES, vzip2q_s8(even, odd));
    }
}

/* The next two count the bits of a coefficient with those of its second half flipped. That is eta
 * more than the difference of the halves. */

/* With eta = 4, each byte is one coefficient. */
static ALWAYS_INLINE void sample_bytes(poly *a, const uint8_t *in) {
    UNROLL
    for (int i = 0; i < N; i += 2 * LANES) {
        const uint8x16_t counts = vcntq_u8(vld1q_u8(in + i) ^ vdupq_n_u8(0xF0));
        store_widened(a->c + i, (int8x16_t)(counts - vdupq_n_u8(4)));
    }
}

/* Of lanes that hold `bits` bits. */
static ALWAYS_INLINE lanes bit_counts(lanes x, int bits) {
    const uint8x16_t counts = vcntq_u8((uint8x16_t)x);
    return bits <= 8 ? (lanes)counts : (lanes)vpaddlq_u8(counts);
}

/* For eta <= 7. */
static ALWAYS_INLINE void sample_narrow(poly *a, const uint8_t *in, int eta) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        const lanes x = lanes_unpack(in, i / 4 * eta, NOISE_BYTES(eta), 2 * eta);
        const lanes flipped = lanes_xor(x, splat(((1 << eta) - 1) << eta));
        lanes_store(a->c + i, lanes_sub(bit_counts(flipped, 2 * eta), splat(eta)));
    }
}

/* Both halves of a coefficient are fields of their own. */
static ALWAYS_INLINE void sample_wide(poly *a, const uint8_t *in, int eta) {
    UNROLL_LANES
    for (int i = 0; i < N; i += LANES) {
        const lanes low = lanes_unpack(in, i / 4 * eta, NOISE_BYTES(eta), eta);
        const lanes high = lanes_unpack(in, i / 4 * eta + eta, NOISE_BYTES(eta), eta);
        lanes_store(a->c + i, lanes_sub(bit_counts(vuzp1q_s16(low, high), eta),
                                        bit_counts(vuzp2q_s16(low, high), eta)));
    }
}

static ALWAYS_INLINE void sample_noise(poly *a, const uint8_t *in, int eta) {
    if (eta == 2) {
        sample_nibbles(a, in);
    } else if (eta == 4) {
        sample_bytes(a, in);
    } else if (2 * eta <= MAX_FIELD_BITS) {
        sample_narrow(a, in, eta);
    } else {
        sample_wide(a, in, eta);
    }
}

void poly_sample_noise(poly *a, const uint8_t *in, int eta) {
    WITH_CONSTANT_ETA(eta, sample_noise, a, in);
}

/* Appends the lanes of x whose mask is set in `keep` at `end`, and returns the new end. One sum of
 * these weights holds the offset into KEPT, and from bit 13 on the number of bytes kept. */
static ALWAYS_INLINE char *append(char *end, lanes x, uint16x8_t keep) {
#define WEIGHT(i) (sizeof(shuffle) << (i) | sizeof(int16_t) << 13)
    const uint16x8_t weights = {REPEAT_8(WEIGHT, 0)};
    const size_t sum = vaddlvq_u16(keep & weights);
    const uint8x16_t order = vld1q_u8((const uint8_t *)KEPT + (sum & 0x1FFF));
    vst1q_u8((uint8_t *)end, vqtbl1q_u8((uint8x16_t)x, order));
    return end + (sum >> 13);
}

size_t poly_sample_uniform(poly *a, size_t count, const uint8_t *in, size_t groups) {
    char *end = (char *)(a->c + count);
    UNROLL
    for (size_t i = 0; i < MAX_GROUPS; i++, in += GROUP_BYTES) {
        if ((i >= MIN_GROUPS && i >= groups) || end >= (char *)(a->c + N)) {
            break;
        }
        const lanes low = lanes_unpack(in, 0, GROUP_BYTES + GROUP_OVERREAD, Q_BITS);
        const lanes high = lanes_unpack(in, Q_BITS, GROUP_BYTES + GROUP_OVERREAD, Q_BITS);
        end = append(end, low, vcltq_s16(low, splat(Q)));
        end = append(end, high, vcltq_s16(high, splat(Q)));
    }
    return (size_t)((int16_t *)end - a->c);
}

static ALWAYS_INLINE char *append_words(char *end, uint8x16_t bytes) {
    const uint16x8_t words = (uint16x8_t)bytes;
    /* sqdmulh is signed, and doubles. The quotient is at most one too low. */
    const lanes quotient = vqdmulhq_s16((lanes)vshrq_n_u16(words, 1), splat(65536 / Q));
    const lanes x = vmlsq_s16((lanes)words, quotient, splat(Q));
    const uint16x8_t reduced = vminq_u16((uint16x8_t)x, (uint16x8_t)lanes_sub(x, splat(Q)));
    return append(end, (lanes)reduced, vcltq_u16(words, vdupq_n_u16(WORD_LIMIT)));
}

size_t poly_sample_words(poly *a, size_t count, const uint8_t in[XOF_BLOCK_BYTES]) {
    enum { STEP = 2 * sizeof(lanes), TAIL = XOF_BLOCK_BYTES - 8 };
    _Static_assert(TAIL % STEP == 0, "a block must be whole pairs of vectors and four words");
    char *end = (char *)(a->c + count);
    const char *const full = (char *)(a->c + N);
    UNROLL
    for (size_t i = 0; i < TAIL; i += STEP) {
        if (end >= full) {
            break;
        }
        end = append_words(end, vld1q_u8(in + i));
        end = append_words(end, vld1q_u8(in + i + sizeof(lanes)));
    }
    if (end < full) { /* the filling is rejected */
        end = append_words(end, vcombine_u8(vld1_u8(in + TAIL), vdup_n_u8(0xFF)));
    }
    return (size_t)((int16_t *)end - a->c);
}
