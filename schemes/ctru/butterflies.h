/* The butterflies of the NTT and their twiddles, under the bounds of ring.h. Each inverse one
 * undoes its forward one up to a factor, which inverse_split removes. */
#ifndef CTRU_BUTTERFLIES_H
#define CTRU_BUTTERFLIES_H

#include "roots.h"

/* The twiddle of block b in level l is in row 2^(l-1) + b - 2 of `outer`, for l = 2 to 4. That of
 * block v of a lane is in row 2^(l-5) + v - 1 of `inner`, for l = 5 to 8. */
typedef struct {
    row outer[14];
    row inner[LAST_RADIX == 1 ? 7 : 15];
#if LAST_RADIX == 3
    row squares[8]; /* of the twiddles of level 8 */
#endif
} twiddle_table;

#define INNER_TWIDDLE(lane, l, v, d) TIMES(LANE_##l##_##lane##_##d, STEP_##v##_##d)
#define SQUARED_TWIDDLE(lane, v, d) TIMES(LAST_TWIDDLE(lane, v, d), LAST_TWIDDLE(lane, v, d))
#define OUTER_ROW(b, l, d) ROW(EVERY_LANE, OUTER_##l##_##b##_##d)
#define INNER_ROW(v, l, d) ROW(INNER_TWIDDLE, l, v, d)
#define LAST_ROW(v, f, d) ROW(f, v, d)
#define EACH_OF_2(f, ...) f(0, __VA_ARGS__), f(1, __VA_ARGS__)
#define EACH_OF_4(f, ...) EACH_OF_2(f, __VA_ARGS__), f(2, __VA_ARGS__), f(3, __VA_ARGS__)

#if LAST_RADIX == 1
#define LEVEL_8(d)
#else
#define LEVEL_8(d) EACH_OF_8(LAST_ROW, LAST_TWIDDLE, d)
#endif
#if LAST_RADIX == 3
#define SQUARES(d) {EACH_OF_8(LAST_ROW, SQUARED_TWIDDLE, d)}
#else
#define SQUARES(d)
#endif

#define TWIDDLE_TABLE(d)                                                                           \
    {{EACH_OF_2(OUTER_ROW, 2, d), EACH_OF_4(OUTER_ROW, 3, d), EACH_OF_8(OUTER_ROW, 4, d)},         \
     {INNER_ROW(0, 5, d), EACH_OF_2(INNER_ROW, 6, d), EACH_OF_4(INNER_ROW, 7, d), LEVEL_8(d)},     \
     SQUARES(d)}

static const twiddle_table FORWARD = TWIDDLE_TABLE(F);
static const twiddle_table INVERSE = TWIDDLE_TABLE(I);

static ALWAYS_INLINE twiddle outer_twiddle(const twiddle_table *table, int level, int block) {
    return row_twiddle(&table->outer[(1 << (level - 1)) + block - 2], 0);
}

static ALWAYS_INLINE twiddle inner_twiddle(const twiddle_table *table, int level, int lane, int v) {
    return row_twiddle(&table->inner[(1 << (level - 5)) + v - 1], lane);
}

/* Level 1: x^n - x^(n/2) + 1 = (x^(n/2) - z)(x^(n/2) - (1 - z)) for the sixth root of unity z. */
static ALWAYS_INLINE void forward_split(lanes *a, lanes *b) {
    const lanes t = lanes_scale(*b, CONSTANT_TWIDDLE(SIXTH_F));
    *b = lanes_sub(lanes_add(*a, *b), t);
    *a = lanes_add(*a, t);
}

/* The sum is 2a + b and the difference (2z - 1) b, both times residues/2; and (2z - 1)^2 = -3. */
static ALWAYS_INLINE void inverse_split(lanes *a, lanes *b) {
    enum {
        OF_SUM = RING_Q - (RING_Q - 1) / RING_RESIDUES,
        OF_DIFFERENCE = TIMES(2 * SIXTH_F - 1, (RING_Q - 1) / ZETA_ORDER),
    };
    const lanes half_b = lanes_scale(lanes_sub(*a, *b), CONSTANT_TWIDDLE(OF_DIFFERENCE));
    *a = lanes_sub(lanes_scale(lanes_add(*a, *b), CONSTANT_TWIDDLE(OF_SUM)), half_b);
    *b = lanes_add(half_b, half_b);
}

static ALWAYS_INLINE void forward_butterfly(lanes *a, lanes *b, twiddle w, int level) {
    const lanes x = lanes_reduce_if(FORWARD_REDUCES >> level & 1, *a);
    const lanes t = lanes_scale(*b, w);
    *a = lanes_add(x, t);
    *b = lanes_sub(x, t);
}

static ALWAYS_INLINE void inverse_butterfly(lanes *a, lanes *b, twiddle w, int level) {
    const lanes difference = lanes_sub(*a, *b);
    *a = lanes_reduce_if(INVERSE_REDUCES >> level & 1, lanes_add(*a, *b));
    *b = lanes_scale(difference, w);
}

#if LAST_RADIX > 1

/* Level 8 on block v of a lane, whose parts of k values become residues. */

static ALWAYS_INLINE void forward_last(lanes *block, int lane, int v) {
    UNROLL
    for (int i = 0; i < K; i++) {
        lanes *x = block + i;
#if LAST_RADIX == 3
        const lanes a = lanes_reduce_if(FORWARD_REDUCES_8, x[0]);
        const lanes b = lanes_scale(x[K], inner_twiddle(&FORWARD, 8, lane, v));
        const lanes c = lanes_scale(x[2 * K], row_twiddle(&FORWARD.squares[v], lane));
        const lanes t = lanes_scale(lanes_sub(b, c), CONSTANT_TWIDDLE(RHO_F));
        x[0] = lanes_add(lanes_add(a, b), c);
        x[K] = lanes_add(lanes_sub(a, c), t);
        x[2 * K] = lanes_sub(lanes_sub(a, b), t);
#else
        forward_butterfly(x, x + K, inner_twiddle(&FORWARD, 8, lane, v), 8);
#endif
    }
}

static ALWAYS_INLINE void inverse_last(lanes *block, int lane, int v) {
    UNROLL
    for (int i = 0; i < K; i++) {
        lanes *x = block + i;
#if LAST_RADIX == 3
        const lanes t = lanes_scale(lanes_sub(x[2 * K], x[K]), CONSTANT_TWIDDLE(RHO_F));
        const lanes b = lanes_add(lanes_sub(x[0], x[K]), t);
        const lanes c = lanes_sub(lanes_sub(x[0], x[2 * K]), t);
        x[0] = lanes_reduce_if(INVERSE_REDUCES_8, lanes_add(lanes_add(x[0], x[K]), x[2 * K]));
        x[K] = lanes_scale(b, inner_twiddle(&INVERSE, 8, lane, v));
        x[2 * K] = lanes_scale(c, row_twiddle(&INVERSE.squares[v], lane));
#else
        inverse_butterfly(x, x + K, inner_twiddle(&INVERSE, 8, lane, v), 8);
#endif
    }
}

#endif
#endif
