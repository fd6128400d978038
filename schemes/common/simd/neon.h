/* The vocabulary of simd/lanes.h on the 128-bit registers of 64-bit Arm. simd/ref.h says what each
 * function does.
 *
 * Shifts are written with C's operators: the intrinsics want a literal, which an argument is not
 * until it has been inlined. */
#ifndef KEMBENCH_SIMD_NEON_H
#define KEMBENCH_SIMD_NEON_H

#ifdef KEMBENCH_SIMD_CHOSEN
#error "include a back end's header before simd/lanes.h"
#endif
#define KEMBENCH_SIMD_CHOSEN

#include <arm_neon.h>
#include <stdbool.h>

#include "common/modular.h"

#define LANES 8
#define SLICE_WORDS 2
#define UNROLL_LANES _Pragma("GCC unroll 64")

typedef int16x8_t lanes;
typedef uint64x2_t slice;

static ALWAYS_INLINE lanes splat(int value) {
    return vdupq_n_s16((int16_t)value);
}

/* For NEON code only. */

/* LANES sums of 32 bits. */
typedef struct {
    int32x4_t low;
    int32x4_t high;
} wide_lanes;

static ALWAYS_INLINE wide_lanes wide_product(lanes a, lanes b) {
    return (wide_lanes){vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)};
}

static ALWAYS_INLINE wide_lanes wide_add_product(wide_lanes sum, lanes a, lanes b) {
    return (wide_lanes){vmlal_s16(sum.low, vget_low_s16(a), vget_low_s16(b)),
                        vmlal_high_s16(sum.high, a, b)};
}

static ALWAYS_INLINE lanes wide_high_halves(wide_lanes x) {
    return vuzp2q_s16((lanes)x.low, (lanes)x.high);
}

/* mod_divide_by_r, where its result fits in 16 bits. */
static ALWAYS_INLINE lanes wide_divide_by_r(wide_lanes x, int16_t q, int32_t q_inverse) {
    const lanes multiple =
        (lanes)(vuzp1q_u16((uint16x8_t)x.low, (uint16x8_t)x.high) * (uint16_t)q_inverse);
    return wide_high_halves(wide_add_product(x, multiple, splat(-q)));
}

/* a w mod q for a known |w| < q/2, with no factor R, in three instructions: Becker, Hwang,
 * Kannwischer, Yang and Yang, "Neon NTT". `ratio` is BARRETT_RATIO(w, q). The result is at most
 * q/2 + |a| q / 2^16 in magnitude, so below q for any a. That is more than PRODUCT_BOUND. */
static ALWAYS_INLINE lanes barrett_multiply(lanes a, lanes w, lanes ratio, int16_t q) {
    return vmlsq_s16((lanes)((uint16x8_t)a * (uint16x8_t)w), vqrdmulhq_s16(a, ratio), splat(q));
}

/* round(2^15 w / q), for |w| < q/2. */
#define BARRETT_RATIO(w, q) ((((w) + (q)) * 32768 + (q) / 2) / (q) - 32768)

/* Loads and stores. */

static ALWAYS_INLINE lanes lanes_load(const int16_t *from) {
    return vld1q_s16(from);
}

static ALWAYS_INLINE void lanes_store(int16_t *to, lanes x) {
    vst1q_s16(to, x);
}

static ALWAYS_INLINE lanes lanes_load_unaligned(const int16_t *from) {
    return vld1q_s16(from);
}

static ALWAYS_INLINE void lanes_store_unaligned(int16_t *to, lanes x) {
    vst1q_s16(to, x);
}

static ALWAYS_INLINE lanes lanes_load_bytes(const uint8_t *from) {
    return (lanes)vmovl_u8(vld1_u8(from));
}

static ALWAYS_INLINE void lanes_store_zipped(int16_t *to, lanes even, lanes odd) {
    vst1q_s16(to, vzip1q_s16(even, odd));
    vst1q_s16(to + LANES, vzip2q_s16(even, odd));
}

/* Lane by lane. Sums and products are unsigned, since gcc takes signed ones not to wrap. */

static ALWAYS_INLINE lanes lanes_add(lanes a, lanes b) {
    return (lanes)((uint16x8_t)a + (uint16x8_t)b);
}

static ALWAYS_INLINE lanes lanes_sub(lanes a, lanes b) {
    return (lanes)((uint16x8_t)a - (uint16x8_t)b);
}

static ALWAYS_INLINE lanes lanes_low(lanes a, lanes b) {
    return (lanes)((uint16x8_t)a * (uint16x8_t)b);
}

/* Not sqdmulh, which saturates on (-2^15)^2. */
static ALWAYS_INLINE lanes lanes_high(lanes a, lanes b) {
    return wide_high_halves(wide_product(a, b));
}

static ALWAYS_INLINE lanes lanes_and(lanes a, lanes b) {
    return vandq_s16(a, b);
}

static ALWAYS_INLINE lanes lanes_xor(lanes a, lanes b) {
    return veorq_s16(a, b);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes a, int bits) {
    return (lanes)((uint16x8_t)a << (uint16_t)bits);
}

static ALWAYS_INLINE lanes lanes_shift_right(lanes a, int bits) {
    return (lanes)((uint16x8_t)a >> (uint16_t)bits);
}

static ALWAYS_INLINE lanes lanes_negative(lanes a) {
    return (lanes)vcltzq_s16(a);
}

static ALWAYS_INLINE lanes lanes_less(lanes a, lanes b) {
    return (lanes)vcltq_s16(a, b);
}

static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes a, lanes b) {
    return vbslq_s16((uint16x8_t)mask, a, b);
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b) {
    return vminq_s16(a, b);
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b) {
    return vmaxq_s16(a, b);
}

/* Modulo q. */

/* sqdmulh doubles both products. Their low halves are equal, so halving the difference is exact. */
static ALWAYS_INLINE lanes lanes_mod_multiply(lanes a, lanes w, lanes companion, int16_t q) {
    return vhsubq_s16(vqdmulhq_s16(a, w), vqdmulhq_s16(lanes_low(a, companion), splat(q)));
}

static ALWAYS_INLINE lanes lanes_mod_reduce(lanes x, int16_t q, int16_t barrett) {
    return vmlsq_s16(x, vqrdmulhq_s16(x, splat(barrett)), splat(q));
}

static ALWAYS_INLINE lanes lanes_mod_nonnegative(lanes x, int16_t q) {
    return (lanes)vminq_u16((uint16x8_t)x, (uint16x8_t)lanes_add(x, splat(q)));
}

/* sqdmulh takes round(2^(15 + d) / q). The estimate is then the floor of a value within 1/2 of the
 * quotient, and the remainder, in (-q/2, 3q/2), settles the rounding. */
static ALWAYS_INLINE lanes lanes_mod_compress(lanes x, int d, int16_t q, int32_t factor) {
    const int32_t half = factor >> 1;
    const int32_t rounded = half + ((1 << (15 + d)) - half * q > q >> 1);
    const lanes estimate = vqdmulhq_s16(x, splat(rounded));
    const lanes remainder = vmlsq_s16(lanes_shift_left(x, d), estimate, splat(q));
    const lanes up = lanes_less(splat(q >> 1), remainder);
    return lanes_and(lanes_sub(estimate, up), splat((1 << d) - 1));
}

static ALWAYS_INLINE lanes lanes_mod_decompress(lanes y, int d, int16_t q) {
    return vqrdmulhq_s16(lanes_shift_left(y, 15 - d), splat(q));
}

static ALWAYS_INLINE lanes lanes_mod_convolve(const lanes *a, const lanes *b, int count, int16_t q,
                                              int32_t q_inverse) {
    if (count == 0) {
        return splat(0);
    }
    wide_lanes sum = wide_product(a[0], b[0]);
    UNROLL
    for (int i = 1; i < count; i++) {
        sum = wide_add_product(sum, a[-i], b[i]);
    }
    return wide_divide_by_r(sum, q, q_inverse);
}

/* Across the lanes. */

static ALWAYS_INLINE lanes lanes_index(void) {
    const lanes index = {0, 1, 2, 3, 4, 5, 6, 7};
    return index;
}

static ALWAYS_INLINE lanes lanes_reverse(lanes x) {
    const uint8x16_t order = {14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1};
    return (lanes)vqtbl1q_u8((uint8x16_t)x, order);
}

static ALWAYS_INLINE lanes lanes_running_sum(lanes x) {
    x = lanes_add(x, vextq_s16(splat(0), x, LANES - 1));
    x = lanes_add(x, vextq_s16(splat(0), x, LANES - 2));
    return lanes_add(x, vextq_s16(splat(0), x, LANES - 4));
}

static ALWAYS_INLINE lanes lanes_last(lanes x) {
    return vdupq_laneq_s16(x, LANES - 1);
}

static ALWAYS_INLINE int16_t lanes_sum(lanes x) {
    return vaddvq_s16(x);
}

static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    return vminvq_u16(vtstq_s16(x, x)) & 1;
}

/* Slices. */

static ALWAYS_INLINE slice slice_down(slice x) {
    const int64x2_t last_word = {0, -1};
    return vshlq_u64(vextq_u64(x, x, 1), last_word);
}

static ALWAYS_INLINE slice slice_up(slice x) {
    return vextq_u64(vaddq_u64(x, x), x, 1);
}

static ALWAYS_INLINE slice slice_negative(slice x) {
    return vcltzq_s64((int64x2_t)x);
}

static ALWAYS_INLINE slice slice_first(slice x) {
    return vtstq_u64(vdupq_laneq_u64(x, 0), vdupq_n_u64(1));
}

#endif
