/* The roots of unity of the NTT, as constant expressions. twiddles.h and residues.h make their
 * tables from these formulas, so the compiler computes them for any q and zeta.
 *
 * After level l, the polynomial is a list of 2^l blocks. Block b is its residue modulo
 * x^(n / 2^l) - zeta^e(l, b), where with N the order of zeta
 *
 *   e(1, 0) = N/6,  e(1, 1) = 5N/6,  e(l, 2b) = e(l - 1, b) / 2,  e(l, 2b + 1) = e(l, 2b) + N/2.
 *
 * A level of radix r splits block b with the twiddle zeta^(e(l - 1, b) / r). That exponent is a sum
 * with one term for each bit of b, so the twiddle is a product with one factor for each. */
#ifndef CTRU_ROOTS_H
#define CTRU_ROOTS_H

#include "common/repeat.h"
#include "lanes.h"

#define TIMES(a, b) ((a) * (b) % RING_Q)
#define SQUARE(a) TIMES(a, a)
#define FIFTH_POWER(a) TIMES(a, SQUARE(SQUARE(a)))
/* a^LAST_RADIX. An absent level 8 counts as one of radix 1. */
#define LAST_POWER(a) TIMES(TIMES(a, LAST_RADIX > 1 ? (a) : 1), LAST_RADIX > 2 ? (a) : 1)

/* ROOT_m = zeta^(N / m) has order m. LAST_ROOT_m = zeta^(N / (m LAST_RADIX)) serves level 8. */
enum {
    LAST_ROOT_384 = RING_ZETA,
    LAST_ROOT_128 = TIMES(LAST_ROOT_384, SQUARE(LAST_ROOT_384)),
    LAST_ROOT_64 = SQUARE(LAST_ROOT_128),
    LAST_ROOT_32 = SQUARE(LAST_ROOT_64),
    LAST_ROOT_16 = SQUARE(LAST_ROOT_32),
    LAST_ROOT_8 = SQUARE(LAST_ROOT_16),
    LAST_ROOT_4 = SQUARE(LAST_ROOT_8),
    LAST_ROOT_2 = SQUARE(LAST_ROOT_4),
    LAST_ROOT_1 = SQUARE(LAST_ROOT_2),
    LAST_ROOT_1_INVERSE = LAST_RADIX == 3 ? SQUARE(LAST_ROOT_1) : LAST_ROOT_1,
    LAST_ROOT_384_FIFTH = FIFTH_POWER(LAST_ROOT_384),

    ROOT_384 = LAST_POWER(LAST_ROOT_384),
    ROOT_192 = SQUARE(ROOT_384),
    ROOT_96 = SQUARE(ROOT_192),
    ROOT_48 = SQUARE(ROOT_96),
    ROOT_24 = SQUARE(ROOT_48),
    ROOT_12 = SQUARE(ROOT_24),
    ROOT_6 = SQUARE(ROOT_12),
    ROOT_3 = SQUARE(ROOT_6),

    ROOT_64 = LAST_POWER(LAST_ROOT_64),
    ROOT_32 = SQUARE(ROOT_64),
    ROOT_16 = SQUARE(ROOT_32),
    ROOT_8 = SQUARE(ROOT_16),
    ROOT_4 = SQUARE(ROOT_8),
};

_Static_assert(SQUARE(ROOT_6) == ROOT_6 - 1, "zeta must have order 3 residues modulo q");

#define IF_BIT(b, bit, root) ((b) >> (bit) & 1 ? (root) : 1)

/* The twiddle of block b in level l, for l = 2 to 7. The top bit of b, which is bit l - 2, chooses
 * between ROOT_(3 2^l) and its fifth power. Each lower bit j brings a factor ROOT_(4 2^j). */
#define TWIDDLE_2(b) TIMES(ROOT_12, IF_BIT(b, 0, ROOT_3))
#define TWIDDLE_3(b) TIMES(TIMES(ROOT_24, IF_BIT(b, 1, ROOT_6)), LOW_BITS_1(b))
#define TWIDDLE_4(b) TIMES(TIMES(ROOT_48, IF_BIT(b, 2, ROOT_12)), LOW_BITS_2(b))
#define TWIDDLE_5(b) TIMES(TIMES(ROOT_96, IF_BIT(b, 3, ROOT_24)), LOW_BITS_3(b))
#define TWIDDLE_6(b) TIMES(TIMES(ROOT_192, IF_BIT(b, 4, ROOT_48)), LOW_BITS_4(b))
#define TWIDDLE_7(b) TIMES(TIMES(ROOT_384, IF_BIT(b, 5, ROOT_96)), LOW_BITS_5(b))

#define LOW_BITS_1(b) IF_BIT(b, 0, ROOT_4)
#define LOW_BITS_2(b) TIMES(LOW_BITS_1(b), IF_BIT(b, 1, ROOT_8))
#define LOW_BITS_3(b) TIMES(LOW_BITS_2(b), IF_BIT(b, 2, ROOT_16))
#define LOW_BITS_4(b) TIMES(LOW_BITS_3(b), IF_BIT(b, 3, ROOT_32))
#define LOW_BITS_5(b) TIMES(LOW_BITS_4(b), IF_BIT(b, 4, ROOT_64))

/* The same for level 8, of radix LAST_RADIX. */
#define TWIDDLE_8(b)                                                                               \
    (((b) >> 6 & 1 ? LAST_ROOT_384_FIFTH : LAST_ROOT_384) * IF_BIT(b, 0, LAST_ROOT_2) % RING_Q *   \
     IF_BIT(b, 1, LAST_ROOT_4) % RING_Q * IF_BIT(b, 2, LAST_ROOT_8) % RING_Q *                     \
     IF_BIT(b, 3, LAST_ROOT_16) % RING_Q * IF_BIT(b, 4, LAST_ROOT_32) % RING_Q *                   \
     IF_BIT(b, 5, LAST_ROOT_64) % RING_Q)

/* Tables are rows with a factor for each block after LANE_LEVEL. Level 7 leaves LANE_BLOCKS of its
 * 128 blocks in each of these lanes. */
enum { ROW_LANES = 1 << LANE_LEVEL, LANE_BLOCKS = 128 / ROW_LANES };

/* For lanes_scale: R x, centred, and that times 1/q modulo 2^16. */
typedef struct {
    _Alignas(VECTOR_ALIGNMENT) int16_t factor[ROW_LANES];
    int16_t companion[ROW_LANES];
} row;

#define FACTOR(x) MONTGOMERY(x, RING_Q)
#define COMPANION(x) (int16_t)(FACTOR(x) * RING_Q_INVERSE)

/* The row whose lane i multiplies by unit f(first + i step). In a SPREAD_ROW, `width` neighbours
 * count as one lane. */
#define ROW(unit, f, first, step) SPREAD_ROW(unit, f, first, step, 1)
#define SPREAD_ROW(...)                                                                            \
    {                                                                                              \
        {ROW_OF(FACTOR, __VA_ARGS__)}, {                                                           \
            ROW_OF(COMPANION, __VA_ARGS__)                                                         \
        }                                                                                          \
    }
#define ONE_OF(i, form, unit, f, first, step, width)                                               \
    form(TIMES(unit, f((first) + (i) / (width) * (step))))
#define FOUR_OF(i, ...)                                                                            \
    ONE_OF(i, __VA_ARGS__), ONE_OF((i) + 1, __VA_ARGS__), ONE_OF((i) + 2, __VA_ARGS__),            \
        ONE_OF((i) + 3, __VA_ARGS__)
#define SIXTEEN_OF(i, ...)                                                                         \
    FOUR_OF(i, __VA_ARGS__), FOUR_OF((i) + 4, __VA_ARGS__), FOUR_OF((i) + 8, __VA_ARGS__),         \
        FOUR_OF((i) + 12, __VA_ARGS__)

/* EACH_LANE_BLOCK(f) is the list f(0), ..., f(LANE_BLOCKS - 1). */
#if LANE_LEVEL == 4
#define ROW_OF(...) SIXTEEN_OF(0, __VA_ARGS__)
#define EACH_LANE_BLOCK(f) REPEAT_8(f, 0)
#else
#define ROW_OF(...) SIXTEEN_OF(0, __VA_ARGS__), SIXTEEN_OF(16, __VA_ARGS__)
#define EACH_LANE_BLOCK(f) REPEAT_4(f, 0)
#endif

/* `lane` is a multiple of LANES. As `factor + lane`, gcc computes the addresses more slowly. */
static ALWAYS_INLINE twiddle row_twiddle(const row *r, int lane) {
    return (twiddle){lanes_load(&r->factor[lane]), lanes_load(&r->companion[lane])};
}

#endif
