/* The roots of unity of the NTT, as constant expressions.
 *
 * After level l, block b of 2^l is a residue modulo x^(n / 2^l) - zeta^EXPONENT(l, b). Each of the
 * 16 blocks after level 4 is a "lane". Below it, a root is the product of a part that depends on
 * the lane alone and a "step" that does not, so the tables are rows of 16 lanes. */
#ifndef CTRU_ROOTS_H
#define CTRU_ROOTS_H

#include "lanes.h"

enum { ROW_LANES = 16 };

/* Factors for mod_multiply. */
typedef struct {
    _Alignas(32) int16_t factor[ROW_LANES];
    int16_t companion[ROW_LANES];
} row;

/* `lane` is a multiple of LANES. */
static ALWAYS_INLINE twiddle row_twiddle(const row *r, int lane) {
    return (twiddle){*(const lanes *)&r->factor[lane], *(const lanes *)&r->companion[lane]};
}

#define TIMES(a, b) ((a) * (b) % RING_Q)

enum {
    ZETA_1 = RING_ZETA,
    ZETA_2 = TIMES(ZETA_1, ZETA_1),
    ZETA_4 = TIMES(ZETA_2, ZETA_2),
    ZETA_8 = TIMES(ZETA_4, ZETA_4),
    ZETA_16 = TIMES(ZETA_8, ZETA_8),
    ZETA_32 = TIMES(ZETA_16, ZETA_16),
    ZETA_64 = TIMES(ZETA_32, ZETA_32),
    ZETA_128 = TIMES(ZETA_64, ZETA_64),
    ZETA_256 = TIMES(ZETA_128, ZETA_128),
    ZETA_512 = TIMES(ZETA_256, ZETA_256),
    ZETA_1024 = TIMES(ZETA_512, ZETA_512),
};

#define IF_BIT(e, bit) ((e) & (bit) ? ZETA_##bit : 1)
#define POWER(e)                                                                                   \
    (IF_BIT(e, 1) * IF_BIT(e, 2) % RING_Q * IF_BIT(e, 4) % RING_Q * IF_BIT(e, 8) % RING_Q *        \
     IF_BIT(e, 16) % RING_Q * IF_BIT(e, 32) % RING_Q * IF_BIT(e, 64) % RING_Q * IF_BIT(e, 128) %   \
     RING_Q * IF_BIT(e, 256) % RING_Q * IF_BIT(e, 512) % RING_Q * IF_BIT(e, 1024) % RING_Q)

/* Declares name_F = zeta^e for the forward transform, and name_I = zeta^-e for the inverse. */
#define ROOT(name, e)                                                                              \
    name##_E = (e), name##_F = POWER(name##_E), name##_I = POWER(ZETA_ORDER - name##_E)

/* Level 1 gives the exponents order/6 and 5 order/6, and each later level turns e into e/2 and
 * e/2 + order/2. These are for l <= 4, and for three more levels within a lane. */
#define FRACTION(b) (ZETA_ORDER / 8 * (((b) & 1) << 2 | ((b) & 2) | ((b) & 4) >> 2))
#define EXPONENT(l, b)                                                                             \
    ((ZETA_ORDER / 6 * (1 + 4 * ((b) >> ((l) - 1))) >> ((l) - 1)) +                                \
     FRACTION((b) % (1 << ((l) - 1))))

#define EACH_OF_8(f, ...)                                                                          \
    f(0, __VA_ARGS__), f(1, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__), f(4, __VA_ARGS__), \
        f(5, __VA_ARGS__), f(6, __VA_ARGS__), f(7, __VA_ARGS__)
#define EACH_LANE(f, ...)                                                                          \
    f(0, __VA_ARGS__), f(1, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__), f(4, __VA_ARGS__), \
        f(5, __VA_ARGS__), f(6, __VA_ARGS__), f(7, __VA_ARGS__), f(8, __VA_ARGS__),                \
        f(9, __VA_ARGS__), f(10, __VA_ARGS__), f(11, __VA_ARGS__), f(12, __VA_ARGS__),             \
        f(13, __VA_ARGS__), f(14, __VA_ARGS__), f(15, __VA_ARGS__)

/* A level of radix r splits a block with the r-th root of that block's root. For block v of a lane,
 * this is LANE_level_lane STEP_v. An absent level 8 counts as one of radix 1. */
#define OUTER_ROOT(b, l) ROOT(OUTER_##l##_##b, EXPONENT((l) - 1, (b) % (1 << ((l) - 1))) / 2)
#define LANE_ROOT(lane, l, divisor) ROOT(LANE_##l##_##lane, EXPONENT(4, lane) / (divisor))
#define STEP_ROOT(v, name, radix) ROOT(name##_##v, FRACTION(v) / (radix))

enum {
    ROOT(SIXTH, ZETA_ORDER / 6),
    ROOT(RHO, ZETA_ORDER / 3),
    EACH_OF_8(OUTER_ROOT, 2),
    EACH_OF_8(OUTER_ROOT, 3),
    EACH_OF_8(OUTER_ROOT, 4),
    EACH_LANE(LANE_ROOT, 5, 2),
    EACH_LANE(LANE_ROOT, 6, 4),
    EACH_LANE(LANE_ROOT, 7, 8),
    EACH_LANE(LANE_ROOT, 8, 8 * LAST_RADIX),
    EACH_OF_8(STEP_ROOT, STEP, 2),
    EACH_OF_8(STEP_ROOT, LAST_STEP, LAST_RADIX),
};

_Static_assert(TIMES(SIXTH_F, SIXTH_F) == SIXTH_F - 1, "zeta must have order 3 residues modulo q");

/* The row whose lane i multiplies by f(i, ...) in [0, q). */
#define ROW_FACTOR(lane, f, ...) MONTGOMERY(f(lane, __VA_ARGS__), RING_Q)
#define ROW_COMPANION(lane, f, ...) (int16_t)(ROW_FACTOR(lane, f, __VA_ARGS__) * RING_Q_INVERSE)
#define ROW(...)                                                                                   \
    {                                                                                              \
        {EACH_LANE(ROW_FACTOR, __VA_ARGS__)}, {                                                    \
            EACH_LANE(ROW_COMPANION, __VA_ARGS__)                                                  \
        }                                                                                          \
    }

#define EVERY_LANE(lane, x) (x)
#define LAST_TWIDDLE(lane, v, direction)                                                           \
    TIMES(LANE_8_##lane##_##direction, LAST_STEP_##v##_##direction)

#endif
