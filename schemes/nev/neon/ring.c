/* The partial NTT with Barrett's product, and the arithmetic of residues.h eight slots at a time.
 */
#include "neon/vector.h"

#include "common/repeat.h"
#include "ntt.h"

#define WIDE_SUMS /* smlal adds a product in 32 bits at no extra cost */

static ALWAYS_INLINE lanes multiply(lanes a, lanes b) {
    return lanes_mod_multiply(a, b, lanes_low(b, factor(Q_INVERSE)), Q);
}

/* The factors of barrett_multiply, which carry no R. */
typedef struct {
    lanes value;
    lanes ratio;
} twiddle;

#define VALUE(block) CENTERED(BLOCK_ROOT(block), Q)
#define RATIO(block) BARRETT_RATIO(VALUE(block), Q)

static ALWAYS_INLINE lanes scale(lanes a, twiddle w) {
    return barrett_multiply(a, w.value, w.ratio, Q);
}

static ALWAYS_INLINE twiddle outer_twiddle(int block) {
    static const int16_t VALUES[8] = {REPEAT_8(VALUE, 0)};
    static const int16_t RATIOS[8] = {REPEAT_8(RATIO, 0)};
    return (twiddle){factor(VALUES[block]), splat(RATIOS[block])};
}

/* Each forward layer adds one such product, whose bound grows with its operand. */
#define AFTER_LAYER(bound) ((bound) + Q / 2 + 1 + (bound) * Q / 65536)
enum {
    BOUND_3 = AFTER_LAYER(AFTER_LAYER(AFTER_LAYER(Q))),
    BOUND_6 = AFTER_LAYER(AFTER_LAYER(AFTER_LAYER(BOUND_3))),
};

_Static_assert((LAYERS == 7 ? AFTER_LAYER(BOUND_6) : BOUND_6) <= (int)NTT_BOUND,
               "the NTT exceeds its bound");

#include "residues.h"           /* kernel code */
#include "vector/butterflies.h" /* kernel code */

/* The inner layers stay within a row, which is a pair of vectors. A position in it has the bits
 * (vector; w2, w1, w0). Interleaving rotates them, and so brings each bit of the index in turn to
 * the vector's place:
 *
 *   inner layer   distance   position
 *   0             8          (i3; i2, i1, i0)   as in memory
 *   1             4          (i2; i1, i0, i3)
 *   2             2          (i1; i0, i3, i2)
 *   3             1          (i0; i3, i2, i1)
 */
enum { TOGETHER = 4 };

/* Entry j of a table is for lane j % LANES of row j / LANES % ROWS, in inner layer j / (SLOTS/2).
 * That layer has m = 2^layer blocks in each row. */
#define BLOCK(m, j) ((ROWS + (j) / LANES % ROWS) * (m) + (j) % (m))
#define LANE_VALUE(j) VALUE(BLOCK(1 << (j) / (SLOTS / 2), j))
#define LANE_RATIO(j) RATIO(BLOCK(1 << (j) / (SLOTS / 2), j))
/* The inverse of a block's factor is minus that of its mirror image within the layer. */
#define MIRRORED_VALUE(j) LANE_VALUE((j) ^ (SLOTS / 2 - 1))
#define MIRRORED_RATIO(j) LANE_RATIO((j) ^ (SLOTS / 2 - 1))

typedef struct {
    _Alignas(16) int16_t values[INNER_LAYERS * ROWS * LANES];
    int16_t ratios[INNER_LAYERS * ROWS * LANES];
} inner_table;

static const inner_table INNER_FORWARD = {
    {REPEAT_SLOTS(LANE_VALUE, 0), REPEAT_SLOTS(LANE_VALUE, SLOTS)},
    {REPEAT_SLOTS(LANE_RATIO, 0), REPEAT_SLOTS(LANE_RATIO, SLOTS)},
};
static const inner_table INNER_INVERSE = {
    {REPEAT_SLOTS(MIRRORED_VALUE, 0), REPEAT_SLOTS(MIRRORED_VALUE, SLOTS)},
    {REPEAT_SLOTS(MIRRORED_RATIO, 0), REPEAT_SLOTS(MIRRORED_RATIO, SLOTS)},
};

static ALWAYS_INLINE twiddle inner_twiddle(const inner_table *table, int layer, int row) {
    const int at = (layer * ROWS + row) * LANES;
    return (twiddle){lanes_load(table->values + at), lanes_load(table->ratios + at)};
}

static ALWAYS_INLINE void interleave(lanes pair[2]) {
    const lanes low = vzip1q_s16(pair[0], pair[1]);
    pair[1] = vzip2q_s16(pair[0], pair[1]);
    pair[0] = low;
}

static ALWAYS_INLINE void deinterleave(lanes pair[2]) {
    const lanes even = vuzp1q_s16(pair[0], pair[1]);
    pair[1] = vuzp2q_s16(pair[0], pair[1]);
    pair[0] = even;
}

/* These two take the same row of TOGETHER sub-polynomials, which share their factors. */

static ALWAYS_INLINE void inner_forward(int16_t *c, int row) {
    lanes x[TOGETHER][2];
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        x[s][0] = lanes_load(c + s * SLOTS);
        x[s][1] = lanes_load(c + s * SLOTS + LANES);
    }
    UNROLL
    for (int layer = 0; layer < INNER_LAYERS; layer++) {
        const twiddle w = inner_twiddle(&INNER_FORWARD, layer, row);
        UNROLL
        for (int s = 0; s < TOGETHER; s++) {
            forward_butterfly(x[s], x[s] + 1, w);
            interleave(x[s]);
        }
    }
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        lanes_store(c + s * SLOTS, x[s][0]);
        lanes_store(c + s * SLOTS + LANES, x[s][1]);
    }
}

static ALWAYS_INLINE void inner_inverse(int16_t *c, int row) {
    enum { ONE_OVER_SLOTS = -(Q - 1) / SLOTS };
    const twiddle first = {factor(ONE_OVER_SLOTS), splat(BARRETT_RATIO(ONE_OVER_SLOTS, Q))};
    lanes x[TOGETHER][2];
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        x[s][0] = scale(lanes_load(c + s * SLOTS), first);
        x[s][1] = scale(lanes_load(c + s * SLOTS + LANES), first);
    }
    UNROLL
    for (int layer = 0; layer < INNER_LAYERS; layer++) {
        const twiddle w = inner_twiddle(&INNER_INVERSE, INNER_LAYERS - 1 - layer, row);
        UNROLL
        for (int s = 0; s < TOGETHER; s++) {
            deinterleave(x[s]);
            inverse_butterfly(x[s], x[s] + 1, w);
            x[s][0] = INVERSE_REDUCES(layer) ? reduce(x[s][0]) : x[s][0];
        }
    }
    UNROLL
    for (int s = 0; s < TOGETHER; s++) {
        lanes_store(c + s * SLOTS, x[s][0]);
        lanes_store(c + s * SLOTS + LANES, x[s][1]);
    }
}

void poly_ntt(poly *a) {
    outer_layers(a, true);
    for (int start = 0; start < N; start += TOGETHER * SLOTS) {
        for (int row = 0; row < ROWS; row++) {
            inner_forward(a->c + start + row * ROW, row);
        }
    }
}

void poly_inverse_ntt(poly *a) {
    for (int start = 0; start < N; start += TOGETHER * SLOTS) {
        for (int row = 0; row < ROWS; row++) {
            inner_inverse(a->c + start + row * ROW, row);
        }
    }
    outer_layers(a, false);
}
