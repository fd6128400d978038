/* The vocabulary of simd/lanes.h in portable C, with one lane. The Cortex-M4 uses it too. */
#ifndef KEMBENCH_SIMD_REF_H
#define KEMBENCH_SIMD_REF_H

#ifdef KEMBENCH_SIMD_CHOSEN
#error "include a back end's header before simd/lanes.h"
#endif
#define KEMBENCH_SIMD_CHOSEN

#include <stdbool.h>

#include "common/ct.h"
#include "common/modular.h"

#define LANES 1
#define SLICE_WORDS 1

/* Goes before a short loop over `lanes`. Unrolling single lanes would only add code. */
#define UNROLL_LANES

typedef int16_t lanes;
typedef uint64_t slice;

/* The low 16 bits of `value`, in every lane. */
static ALWAYS_INLINE lanes splat(int value) {
    return (lanes)value;
}

/* Loads and stores. The first two need the alignment of `lanes`. */

static ALWAYS_INLINE lanes lanes_load(const int16_t *from) {
    return *from;
}

static ALWAYS_INLINE void lanes_store(int16_t *to, lanes x) {
    *to = x;
}

static ALWAYS_INLINE lanes lanes_load_unaligned(const int16_t *from) {
    return *from;
}

static ALWAYS_INLINE void lanes_store_unaligned(int16_t *to, lanes x) {
    *to = x;
}

/* One byte in each lane. */
static ALWAYS_INLINE lanes lanes_load_bytes(const uint8_t *from) {
    return *from;
}

/* Stores 2 LANES values, taken from the two in turn. */
static ALWAYS_INLINE void lanes_store_zipped(int16_t *to, lanes even, lanes odd) {
    to[0] = even;
    to[1] = odd;
}

/* Lane by lane. */

static ALWAYS_INLINE lanes lanes_add(lanes a, lanes b) {
    return (lanes)(a + b);
}

static ALWAYS_INLINE lanes lanes_sub(lanes a, lanes b) {
    return (lanes)(a - b);
}

/* The two halves of the signed product. */
static ALWAYS_INLINE lanes lanes_low(lanes a, lanes b) {
    return (lanes)(a * b);
}

static ALWAYS_INLINE lanes lanes_high(lanes a, lanes b) {
    return multiply_high(a, b);
}

static ALWAYS_INLINE lanes lanes_and(lanes a, lanes b) {
    return (lanes)(a & b);
}

static ALWAYS_INLINE lanes lanes_xor(lanes a, lanes b) {
    return (lanes)(a ^ b);
}

static ALWAYS_INLINE lanes lanes_shift_left(lanes a, int bits) {
    return (lanes)((uint16_t)a << bits);
}

/* Shifts in zeros. */
static ALWAYS_INLINE lanes lanes_shift_right(lanes a, int bits) {
    return (lanes)((uint16_t)a >> bits);
}

/* The mask of a < 0, for use in sums. To choose by a secret, take lanes_less: this mask is not
 * hidden from the optimiser. */
static ALWAYS_INLINE lanes lanes_negative(lanes a) {
    return (lanes)(a >> 15);
}

/* The mask of a < b. */
static ALWAYS_INLINE lanes lanes_less(lanes a, lanes b) {
    return (lanes)ct_barrier((uint32_t)((a - b) >> 31));
}

/* a where the mask is set, else b. */
static ALWAYS_INLINE lanes lanes_select(lanes mask, lanes a, lanes b) {
    return (lanes)(b ^ ((a ^ b) & mask));
}

static ALWAYS_INLINE lanes lanes_min(lanes a, lanes b) {
    return lanes_select(lanes_less(a, b), a, b);
}

static ALWAYS_INLINE lanes lanes_max(lanes a, lanes b) {
    return lanes_select(lanes_less(a, b), b, a);
}

/* Modulo q: the functions of common/modular.h, under its bounds. */

static ALWAYS_INLINE lanes lanes_mod_multiply(lanes a, lanes w, lanes companion, int16_t q) {
    return mod_multiply(a, w, companion, q);
}

static ALWAYS_INLINE lanes lanes_mod_reduce(lanes x, int16_t q, int16_t barrett) {
    return mod_reduce(x, q, barrett);
}

static ALWAYS_INLINE lanes lanes_mod_nonnegative(lanes x, int16_t q) {
    return mod_nonnegative(x, q);
}

static ALWAYS_INLINE lanes lanes_mod_compress(lanes x, int d, int16_t q, int32_t factor) {
    return mod_compress(x, d, q, factor);
}

static ALWAYS_INLINE lanes lanes_mod_decompress(lanes y, int d, int16_t q) {
    return mod_decompress(y, d, q);
}

/* mod_divide_by_r of the sum of a[-i] b[i] for i < count. The sum must stay within 2^30. */
static ALWAYS_INLINE lanes lanes_mod_convolve(const lanes *a, const lanes *b, int count, int16_t q,
                                              int32_t q_inverse) {
    int32_t sum = 0;
    UNROLL
    for (int i = 0; i < count; i++) {
        sum += a[-i] * b[i];
    }
    return mod_divide_by_r(sum, q, q_inverse);
}

/* Across the lanes. */

/* 0, 1, ..., LANES - 1. */
static ALWAYS_INLINE lanes lanes_index(void) {
    return 0;
}

static ALWAYS_INLINE lanes lanes_reverse(lanes x) {
    return x;
}

/* Each lane plus all those before it. */
static ALWAYS_INLINE lanes lanes_running_sum(lanes x) {
    return x;
}

/* The last lane, in every lane. */
static ALWAYS_INLINE lanes lanes_last(lanes x) {
    return x;
}

static ALWAYS_INLINE int16_t lanes_sum(lanes x) {
    return x;
}

/* Takes no branch, so the answer may be secret. */
static ALWAYS_INLINE bool lanes_all_nonzero(lanes x) {
    return (0 - ct_barrier((uint16_t)x)) >> 31;
}

/* A slice as a string of bits: position p is bit p / SLICE_WORDS of word p % SLICE_WORDS. */

/* Every bit moves one position down, or up. A zero enters. */
static ALWAYS_INLINE slice slice_down(slice x) {
    return x >> 1;
}

static ALWAYS_INLINE slice slice_up(slice x) {
    return x << 1;
}

/* All ones in each word that is negative. The barrier keeps the mask from becoming a branch. */
static ALWAYS_INLINE slice slice_negative(slice x) {
    x = 0 - (x >> 63);
    __asm__("" : "+r"(x));
    return x;
}

/* The bit at position 0, in every position. */
static ALWAYS_INLINE slice slice_first(slice x) {
    return slice_negative(x << 63);
}

#endif
