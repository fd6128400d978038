/* Signed 16-bit arithmetic modulo an odd q < 2^14, with R = 2^16. The macros are constant
 * expressions, so that tables are written as their formulas. */
#ifndef KEMBENCH_MODULAR_H
#define KEMBENCH_MODULAR_H

#include <stdint.h>

#include "common/compiler.h"

/* The representative of x >= 0 in (-q/2, q/2). */
#define CENTERED(x, q) (((x) + (q) / 2) % (q) - (q) / 2)

/* x R mod q, centred, for 0 <= x < q. */
#define MONTGOMERY(x, q) CENTERED((x) * 65536, q)

/* 1/q mod 2^16. q is its own inverse to 3 bits, and each Newton step doubles that. */
#define NEWTON_STEP(x, q) ((x) * (2U - (unsigned)(q) * (x)))
#define INVERSE_MOD_R(q) (NEWTON_STEP(NEWTON_STEP(NEWTON_STEP((unsigned)(q), q), q), q) & 0xFFFF)

/* |mod_multiply| is at most this: q/2 from the reduction, and 2^15 (q/2) / R from the product. */
#define PRODUCT_BOUND(q) (3 * (q) / 4 + 1)

/* mod_reduce estimates x/q as x BARRETT(q) / 2^15, which is off by at most
 * |2^15 - q BARRETT(q)| / q < 1/2. So |mod_reduce| <= REDUCED_BOUND(q) < q. */
#define BARRETT(q) ((32768 + (q) / 2) / (q))
#define BARRETT_ERROR(q) (32768 - (q) * BARRETT(q))
#define REDUCED_BOUND(q) ((q) / 2 + (BARRETT_ERROR(q) < 0 ? -BARRETT_ERROR(q) : BARRETT_ERROR(q)))

/* round(2^(16 + d) / q), below 2^16 since 2^d < q. */
#define COMPRESS_FACTOR(d, q) ((int32_t)((((int64_t)1 << (16 + (d))) + (q) / 2) / (q)))

static ALWAYS_INLINE int16_t multiply_high(int16_t a, int16_t b) {
    return (int16_t)((a * b) >> 16);
}

/* a w / R mod q, for any a and |w| < q/2. The companion of w is w/q mod 2^16. */
static ALWAYS_INLINE int16_t mod_multiply(int16_t a, int16_t w, int16_t companion, int16_t q) {
    return (int16_t)(multiply_high(a, w) - multiply_high((int16_t)(a * companion), q));
}

/* x / R mod q; the result is at most |x| / R + q/2 in magnitude. */
static ALWAYS_INLINE int16_t mod_divide_by_r(int32_t x, int16_t q, int32_t q_inverse) {
    const int16_t multiple = (int16_t)((uint32_t)x * (uint32_t)q_inverse);
    return (int16_t)((x >> 16) - multiply_high(multiple, q));
}

static ALWAYS_INLINE int16_t mod_reduce(int16_t x, int16_t q, int16_t barrett) {
    const int16_t quotient = (int16_t)((x * barrett + (1 << 14)) >> 15);
    return (int16_t)(x - quotient * q);
}

/* x mod q in [0, q), for |x| < q. */
static ALWAYS_INLINE int16_t mod_nonnegative(int16_t x, int16_t q) {
    return (int16_t)(x + ((x >> 15) & q));
}

/* round(2^d x / q) mod 2^d for any x, without a division. The estimate is the floor of a value
 * within 1/4 of the quotient, so the remainder lies in [-q/4, 5q/4) and settles the rounding. */
static ALWAYS_INLINE int16_t mod_compress(int16_t x, int d, int16_t q, int32_t factor) {
    const int16_t estimate = (int16_t)((x * factor) >> 16);
    const int16_t remainder = (int16_t)(x * (1 << d) - estimate * q);
    return (int16_t)((estimate - ((int16_t)((q >> 1) - remainder) >> 15)) & ((1 << d) - 1));
}

/* round(q y / 2^d) for 0 <= y < 2^d. */
static ALWAYS_INLINE int16_t mod_decompress(int16_t y, int d, int16_t q) {
    return (int16_t)((y * q + (1 << (d - 1))) >> d);
}

#endif
