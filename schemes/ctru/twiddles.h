/* The tables of the NTT, from the formulas of roots.h.
 *
 * Levels 2 to LANE_LEVEL are the outer ones. They pair whole vectors, so each block has a row with
 * its twiddle in every lane. On 32 lanes, though, two blocks share a vector in level 4 and four in
 * level 5, and so a row, in the order of avx512/ntt.h. Each later level splits m = 1, 2, 4, ...
 * blocks in each lane: row v has the twiddles of the blocks v, v + m, ...
 *
 * Reversing the order of a level's blocks negates their exponents. So the inverse of a twiddle is
 * that of the mirror image, divided by a root of unity whose order is the radix. A formula reads
 * only its level's bits, so block 127 - b is the mirror image in every level. */
#ifndef CTRU_TWIDDLES_H
#define CTRU_TWIDDLES_H

#include "roots.h"

typedef struct {
    row outer[2 + 4 + 8];
    row inner[LAST_RADIX == 1 ? LANE_BLOCKS - 1 : 2 * LANE_BLOCKS - 1];
#if LAST_RADIX == 3
    row squares[LANE_BLOCKS]; /* of the twiddles of level 8 */
#endif
} twiddle_table;

#define SQUARED_8(b) SQUARE(TWIDDLE_8(b))
#define FORWARD_ROW(f, first, step, width) SPREAD_ROW(1, f, first, step, width)
#define INVERSE_ROW(f, first, step, width) SPREAD_ROW(RING_Q - 1, f, 127 - (first), -(step), width)
#define FORWARD_ROW_8(v) ROW(1, TWIDDLE_8, v, LANE_BLOCKS)
#define INVERSE_ROW_8(v) ROW(LAST_ROOT_1_INVERSE, TWIDDLE_8, 127 - (v), -LANE_BLOCKS)
#define FORWARD_SQUARES(v) ROW(1, SQUARED_8, v, LANE_BLOCKS)
#define INVERSE_SQUARES(v) ROW(ROOT_3, SQUARED_8, 127 - (v), -LANE_BLOCKS)

/* The rows of levels 2 to 7, which `make` gives their direction. */
/* clang-format off */
#define LEVELS_2_AND_3(make)                                                                       \
    make(TWIDDLE_2, 0, 0, 1), make(TWIDDLE_2, 1, 0, 1),                                            \
    make(TWIDDLE_3, 0, 0, 1), make(TWIDDLE_3, 1, 0, 1),                                            \
    make(TWIDDLE_3, 2, 0, 1), make(TWIDDLE_3, 3, 0, 1)

#if LANE_LEVEL == 4
#define OUTER_ROWS(make)                                                                           \
    LEVELS_2_AND_3(make),                                                                          \
    make(TWIDDLE_4, 0, 0, 1), make(TWIDDLE_4, 1, 0, 1),                                            \
    make(TWIDDLE_4, 2, 0, 1), make(TWIDDLE_4, 3, 0, 1),                                            \
    make(TWIDDLE_4, 4, 0, 1), make(TWIDDLE_4, 5, 0, 1),                                            \
    make(TWIDDLE_4, 6, 0, 1), make(TWIDDLE_4, 7, 0, 1)
#define INNER_ROWS(make)                                                                           \
    make(TWIDDLE_5, 0, 1, 1),                                                                      \
    make(TWIDDLE_6, 0, 2, 1), make(TWIDDLE_6, 1, 2, 1),                                            \
    make(TWIDDLE_7, 0, 4, 1), make(TWIDDLE_7, 1, 4, 1),                                            \
    make(TWIDDLE_7, 2, 4, 1), make(TWIDDLE_7, 3, 4, 1)
#else
#define OUTER_ROWS(make)                                                                           \
    LEVELS_2_AND_3(make),                                                                          \
    make(TWIDDLE_4, 0, 2, 16), make(TWIDDLE_4, 4, 2, 16),                                          \
    make(TWIDDLE_4, 1, 2, 16), make(TWIDDLE_4, 5, 2, 16),                                          \
    make(TWIDDLE_5, 0, 4, 8), make(TWIDDLE_5, 1, 4, 8),                                            \
    make(TWIDDLE_5, 2, 4, 8), make(TWIDDLE_5, 3, 4, 8)
#define INNER_ROWS(make)                                                                           \
    make(TWIDDLE_6, 0, 1, 1),                                                                      \
    make(TWIDDLE_7, 0, 2, 1), make(TWIDDLE_7, 1, 2, 1)
#endif

static const twiddle_table FORWARD_TWIDDLES = {
    .outer = {OUTER_ROWS(FORWARD_ROW)},
    .inner = {
        INNER_ROWS(FORWARD_ROW),
#if LAST_RADIX > 1
        EACH_LANE_BLOCK(FORWARD_ROW_8),
#endif
    },
#if LAST_RADIX == 3
    .squares = {EACH_LANE_BLOCK(FORWARD_SQUARES)},
#endif
};

static const twiddle_table INVERSE_TWIDDLES = {
    .outer = {OUTER_ROWS(INVERSE_ROW)},
    .inner = {
        INNER_ROWS(INVERSE_ROW),
#if LAST_RADIX > 1
        EACH_LANE_BLOCK(INVERSE_ROW_8),
#endif
    },
#if LAST_RADIX == 3
    .squares = {EACH_LANE_BLOCK(INVERSE_SQUARES)},
#endif
};
/* clang-format on */

/* For block v of a level, or for its row v where blocks share one. */
static ALWAYS_INLINE twiddle outer_twiddle(const twiddle_table *table, int level, int v) {
    const int first = level == 5 ? 2 + 4 + 4 : (1 << (level - 1)) - 2;
    return row_twiddle(&table->outer[first + v], 0);
}

/* For block v of a lane. */
static ALWAYS_INLINE twiddle inner_twiddle(const twiddle_table *table, int level, int lane, int v) {
    return row_twiddle(&table->inner[(1 << (level - LANE_LEVEL - 1)) + v - 1], lane);
}

#endif
