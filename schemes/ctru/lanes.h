/* The vocabulary of common/simd/lanes.h at the modulus RING_Q. */
#ifndef CTRU_LANES_H
#define CTRU_LANES_H

#include "ring.h"
#include "rows.h"

/* After this level of the NTT each block gets a lane, so that the later levels need no shuffle. */
#define LANE_LEVEL (LANES > 16 ? 5 : 4)

/* Where entry i of a list of residues is kept. The list is cut into these blocks, or runs. With
 * fewer lanes than runs, the first LANES runs fill the first vectors, and so on. */
enum { RUN = N >> LANE_LEVEL };
#define RESIDUE_POSITION(i) (((i) / RUN / LANES * RUN + (i) % RUN) * LANES + (i) / RUN % LANES)

/* A factor of lanes_scale. */
typedef struct {
    lanes factor;
    lanes companion;
} twiddle;

/* a w / R, at most SCALED in magnitude for any a. */
static ALWAYS_INLINE lanes lanes_scale(lanes a, twiddle w) {
    return lanes_mod_multiply(a, w.factor, w.companion, RING_Q);
}

/* a b / R, at most |a b| / R + q/2 in magnitude. */
static ALWAYS_INLINE lanes lanes_multiply(lanes a, lanes b) {
    return lanes_scale(a, (twiddle){b, lanes_low(b, splat(RING_Q_INVERSE))});
}

/* The twiddle that multiplies by the constant x in [0, q). */
#define CONSTANT_TWIDDLE(x)                                                                        \
    ((twiddle){splat(MONTGOMERY(x, RING_Q)), splat(MONTGOMERY(x, RING_Q) * RING_Q_INVERSE)})

/* The sum of a[-i] b[i] for i < count, over R. */
static ALWAYS_INLINE lanes lanes_convolve(const lanes *a, const lanes *b, int count) {
    return lanes_mod_convolve(a, b, count, RING_Q, RING_Q_INVERSE);
}

static ALWAYS_INLINE lanes lanes_reduce(lanes x) {
    return lanes_mod_reduce(x, RING_Q, RING_BARRETT);
}

static ALWAYS_INLINE lanes lanes_reduce_if(bool needed, lanes x) {
    return lanes_choose(needed, lanes_reduce(x), x);
}

/* Any x to [0, q). */
static ALWAYS_INLINE lanes lanes_canonical(lanes x) {
    return lanes_mod_nonnegative(lanes_reduce(x), RING_Q);
}

#endif
