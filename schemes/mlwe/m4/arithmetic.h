/* Two coefficients to a register, on the DSP instructions of ARMv7E-M, with Plantard's reduction.
 *
 * For a factor f = x / q mod 2^32, the top half of (top half of f) q + 2^15 is -x / 2^32 mod q. It
 * is exact while |x| + 2^16 q < 2^31, and its magnitude is below q/2 + |x| / 2^32. */
#ifndef MLWE_M4_ARITHMETIC_H
#define MLWE_M4_ARITHMETIC_H

#include <arm_acle.h>
#include <stdbool.h>

#include "ntt.h"

_Static_assert(LAYERS == 7, "m4 needs the NTT `pairs` or `hybrid`, whose last layer keeps pairs");

typedef int32_t __attribute__((may_alias)) pair;

enum { PAIRS = PART / 2, MINUS_R2 = Q - R_MOD_Q * R_MOD_Q % Q };

/* One more Newton step takes 1/q from 16 bits to 32. */
#define OVER_Q NEWTON_STEP((unsigned)Q_INVERSE, Q)

/* The form in which `multiply` takes 0 <= w < q. */
#define PLANTARD(w) ((int32_t)((unsigned)((w) * MINUS_R2 % Q) * OVER_Q))

static ALWAYS_INLINE int32_t times_bottom(int32_t w, pair a) {
    int32_t r;
    __asm__("smulwb %0, %1, %2" : "=r"(r) : "r"(w), "r"(a));
    return r;
}

static ALWAYS_INLINE int32_t times_top(int32_t w, pair a) {
    int32_t r;
    __asm__("smulwt %0, %1, %2" : "=r"(r) : "r"(w), "r"(a));
    return r;
}

static ALWAYS_INLINE pair tops(int32_t low, int32_t high) {
    pair r;
    __asm__("pkhtb %0, %1, %2, asr #16" : "=r"(r) : "r"(high), "r"(low));
    return r;
}

static ALWAYS_INLINE pair bottoms(int32_t low, int32_t high) {
    pair r;
    __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(r) : "r"(low), "r"(high));
    return r;
}

static ALWAYS_INLINE pair bottom_and_top(int32_t low, int32_t high) {
    pair r;
    __asm__("pkhbt %0, %1, %2" : "=r"(r) : "r"(low), "r"(high));
    return r;
}

/* Both halves of any pair times w; |output| < q/2. */
static ALWAYS_INLINE pair multiply(pair a, int32_t w) {
    return tops(__smlabb(times_bottom(w, a), Q, 1 << 15), __smlabb(times_top(w, a), Q, 1 << 15));
}

static ALWAYS_INLINE pair reduce_if(bool needed, pair a) {
    return needed ? multiply(a, PLANTARD(1)) : a;
}

/* -x / 2^32 mod q, in the top half. */
static ALWAYS_INLINE int32_t divide_by_minus_r2(int32_t x) {
    return __smlatb((int32_t)((uint32_t)x * OVER_Q), Q, 1 << 15);
}

#endif
