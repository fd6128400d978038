/* The factors of neon/ntt.c, in the order of its shuffles. They are for Barrett multiplication, so
 * they have no factor R, and each has its ratio to q beside it. */
#ifndef MLWE_NEON_TWIDDLES_H
#define MLWE_NEON_TWIDDLES_H

#include "common/repeat.h"
#include "common/simd/neon.h"
#include "ntt.h"

enum {
    VECTORS = PART / LANES,
    PAIRS = VECTORS / 2,
    OUTER_LAYERS = PART == 256 ? 5 : 6,
    INNER_LAYERS = LAYERS - OUTER_LAYERS,
};

#if PART == 256
#define EACH_VECTOR REPEAT_32
#define EACH_PAIR REPEAT_16
#else
#define EACH_VECTOR REPEAT_64
#define EACH_PAIR REPEAT_32
#endif

typedef struct {
    lanes factor;
    lanes ratio;
} twiddle;

static ALWAYS_INLINE twiddle constant_twiddle(int w) {
    return (twiddle){splat(w), splat(BARRETT_RATIO(w, Q))};
}

static ALWAYS_INLINE lanes multiply(lanes a, twiddle w) {
    return barrett_multiply(a, w.factor, w.ratio, Q);
}

/* A twiddle as the tables spell it, with the first lane lowest. One ldp loads it. */
__extension__ typedef unsigned __int128 eight_lanes;
typedef struct {
    eight_lanes factor;
    eight_lanes ratio;
} table_entry;

static ALWAYS_INLINE twiddle load_twiddle(const table_entry *entry) {
    return (twiddle){lanes_load((const int16_t *)&entry->factor),
                     lanes_load((const int16_t *)&entry->ratio)};
}

#define FACTOR(block) CENTERED(TIMES_ZETA(1, block), Q)
#define RATIO(block) BARRETT_RATIO(FACTOR(block), Q)

/* The 1, 2, 4 or 8 blocks that a pair of vectors holds: `first`, and on in steps of s. A product by
 * a constant with a 1 in several lanes copies a value to them. */
#define AT_LANE(lane, value) ((eight_lanes)(uint16_t)(value) << 16 * (lane))
#define EVERY_FOURTH (AT_LANE(0, 1) | AT_LANE(4, 1))
#define FOUR_FROM(lane, gap, f, first, s)                                                          \
    (AT_LANE(lane, f(first)) | AT_LANE((lane) + (gap), f((first) + (s))) |                         \
     AT_LANE((lane) + 2 * (gap), f((first) + 2 * (s))) |                                           \
     AT_LANE((lane) + 3 * (gap), f((first) + 3 * (s))))
#define ONE_BLOCK(f, first, s) (AT_LANE(0, f(first)) * 0x0001000100010001 * EVERY_FOURTH)
#define TWO_BLOCKS(f, first, s)                                                                    \
    ((AT_LANE(0, f(first)) | AT_LANE(2, f((first) + (s)))) * 0x00010001 * EVERY_FOURTH)
#define FOUR_BLOCKS(f, first, s) (FOUR_FROM(0, 2, f, first, s) * 0x00010001)
#define EIGHT_BLOCKS(f, first, s)                                                                  \
    (FOUR_FROM(0, 1, f, first, s) | FOUR_FROM(4, 1, f, (first) + 4 * (s), s))

#define ENTRY(blocks, first, s) {blocks(FACTOR, first, s), blocks(RATIO, first, s)}
#define OUTER_ENTRY(block) ENTRY(ONE_BLOCK, block, 0)
#define FORWARD_0(pair) ENTRY(TWO_BLOCKS, VECTORS + 2 * (pair), 1)
#define FORWARD_1(pair) ENTRY(FOUR_BLOCKS, 2 * VECTORS + 4 * (pair), 1)
#define FORWARD_2(pair) ENTRY(EIGHT_BLOCKS, 4 * VECTORS + 8 * (pair), 1)
/* The inverse takes each layer's factors in reverse. */
#define INVERSE_0(pair) ENTRY(TWO_BLOCKS, 2 * VECTORS - 1 - 2 * (pair), -1)
#define INVERSE_1(pair) ENTRY(FOUR_BLOCKS, 4 * VECTORS - 1 - 4 * (pair), -1)

static const table_entry OUTER[VECTORS] = {EACH_VECTOR(OUTER_ENTRY, 0)};
static const table_entry FORWARD[INNER_LAYERS][PAIRS] = {
    {EACH_PAIR(FORWARD_0, 0)},
    {EACH_PAIR(FORWARD_1, 0)},
#ifdef PARAM_NTT_FULL
    {EACH_PAIR(FORWARD_2, 0)},
#endif
};
static const table_entry INVERSE[2][PAIRS] = {{EACH_PAIR(INVERSE_0, 0)}, {EACH_PAIR(INVERSE_1, 0)}};

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    return load_twiddle(&OUTER[block]);
}

/* For inner layer 0 to 2 of the forward transform, and a pair of vectors. */
static ALWAYS_INLINE twiddle forward_twiddle(int inner, int pair) {
    return load_twiddle(&FORWARD[inner][pair]);
}

/* What undoes forward_twiddle. The full NTT's last layer, the largest table, is not stored twice.
 */
static ALWAYS_INLINE twiddle inverse_twiddle(int inner, int pair) {
    if (inner < 2) {
        return load_twiddle(&INVERSE[inner][pair]);
    }
    const twiddle w = forward_twiddle(INNER_LAYERS - 1, PAIRS - 1 - pair);
    return (twiddle){lanes_reverse(w.factor), lanes_reverse(w.ratio)};
}

#endif
