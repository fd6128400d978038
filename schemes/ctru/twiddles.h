/* The tables of the NTT, from the formulas of roots.h.
 *
 * Levels 2 to 4 pair whole vectors, so each block has a row with its twiddle in every lane. Level
 * l = 5 to 8 splits 2^(l-5) blocks in each lane: row v has those of the blocks v, v + 2^(l-5), ...
 *
 * Reversing the order of a level's blocks negates their exponents. So the inverse of a twiddle is
 * that of the mirror image, divided by a root of unity whose order is the radix. A formula reads
 * only its level's bits, so block 127 - b is the mirror image in every level. */
#ifndef CTRU_TWIDDLES_H
#define CTRU_TWIDDLES_H

#include "common/repeat.h"
#include "roots.h"

typedef struct {
    row outer[2 + 4 + 8];
    row inner[LAST_RADIX == 1 ? 1 + 2 + 4 : 1 + 2 + 4 + 8];
#if LAST_RADIX == 3
    row squares[8]; /* of the twiddles of level 8 */
#endif
} twiddle_table;

#define SQUARED_8(b) SQUARE(TWIDDLE_8(b))
#define FORWARD_ROW(f, first, step) ROW(1, f, first, step)
#define INVERSE_ROW(f, first, step) ROW(RING_Q - 1, f, 127 - (first), -(step))
#define FORWARD_ROW_8(v) ROW(1, TWIDDLE_8, v, 8)
#define INVERSE_ROW_8(v) ROW(LAST_ROOT_1_INVERSE, TWIDDLE_8, 127 - (v), -8)
#define FORWARD_SQUARES(v) ROW(1, SQUARED_8, v, 8)
#define INVERSE_SQUARES(v) ROW(ROOT_3, SQUARED_8, 127 - (v), -8)

/* clang-format off */
static const twiddle_table FORWARD_TWIDDLES = {
    .outer = {
        FORWARD_ROW(TWIDDLE_2, 0, 0), FORWARD_ROW(TWIDDLE_2, 1, 0),

        FORWARD_ROW(TWIDDLE_3, 0, 0), FORWARD_ROW(TWIDDLE_3, 1, 0),
        FORWARD_ROW(TWIDDLE_3, 2, 0), FORWARD_ROW(TWIDDLE_3, 3, 0),

        FORWARD_ROW(TWIDDLE_4, 0, 0), FORWARD_ROW(TWIDDLE_4, 1, 0),
        FORWARD_ROW(TWIDDLE_4, 2, 0), FORWARD_ROW(TWIDDLE_4, 3, 0),
        FORWARD_ROW(TWIDDLE_4, 4, 0), FORWARD_ROW(TWIDDLE_4, 5, 0),
        FORWARD_ROW(TWIDDLE_4, 6, 0), FORWARD_ROW(TWIDDLE_4, 7, 0),
    },
    .inner = {
        FORWARD_ROW(TWIDDLE_5, 0, 1),

        FORWARD_ROW(TWIDDLE_6, 0, 2), FORWARD_ROW(TWIDDLE_6, 1, 2),

        FORWARD_ROW(TWIDDLE_7, 0, 4), FORWARD_ROW(TWIDDLE_7, 1, 4),
        FORWARD_ROW(TWIDDLE_7, 2, 4), FORWARD_ROW(TWIDDLE_7, 3, 4),
#if LAST_RADIX > 1
        REPEAT_8(FORWARD_ROW_8, 0),
#endif
    },
#if LAST_RADIX == 3
    .squares = {REPEAT_8(FORWARD_SQUARES, 0)},
#endif
};

static const twiddle_table INVERSE_TWIDDLES = {
    .outer = {
        INVERSE_ROW(TWIDDLE_2, 0, 0), INVERSE_ROW(TWIDDLE_2, 1, 0),

        INVERSE_ROW(TWIDDLE_3, 0, 0), INVERSE_ROW(TWIDDLE_3, 1, 0),
        INVERSE_ROW(TWIDDLE_3, 2, 0), INVERSE_ROW(TWIDDLE_3, 3, 0),

        INVERSE_ROW(TWIDDLE_4, 0, 0), INVERSE_ROW(TWIDDLE_4, 1, 0),
        INVERSE_ROW(TWIDDLE_4, 2, 0), INVERSE_ROW(TWIDDLE_4, 3, 0),
        INVERSE_ROW(TWIDDLE_4, 4, 0), INVERSE_ROW(TWIDDLE_4, 5, 0),
        INVERSE_ROW(TWIDDLE_4, 6, 0), INVERSE_ROW(TWIDDLE_4, 7, 0),
    },
    .inner = {
        INVERSE_ROW(TWIDDLE_5, 0, 1),

        INVERSE_ROW(TWIDDLE_6, 0, 2), INVERSE_ROW(TWIDDLE_6, 1, 2),

        INVERSE_ROW(TWIDDLE_7, 0, 4), INVERSE_ROW(TWIDDLE_7, 1, 4),
        INVERSE_ROW(TWIDDLE_7, 2, 4), INVERSE_ROW(TWIDDLE_7, 3, 4),
#if LAST_RADIX > 1
        REPEAT_8(INVERSE_ROW_8, 0),
#endif
    },
#if LAST_RADIX == 3
    .squares = {REPEAT_8(INVERSE_SQUARES, 0)},
#endif
};
/* clang-format on */

static ALWAYS_INLINE twiddle outer_twiddle(const twiddle_table *table, int level, int block) {
    return row_twiddle(&table->outer[(1 << (level - 1)) + block - 2], 0);
}

/* For block v of a lane. */
static ALWAYS_INLINE twiddle inner_twiddle(const twiddle_table *table, int level, int lane, int v) {
    return row_twiddle(&table->inner[(1 << (level - 5)) + v - 1], lane);
}

#endif
