/* Montgomery's products at this scheme's q, for the back ends that have no faster kind. */
#ifndef MLWE_VECTOR_MONTGOMERY_H
#define MLWE_VECTOR_MONTGOMERY_H

#include "common/simd/lanes.h"
#include "ntt.h"
#include "vector/reduce.h"

/* Tables of factors hold 32-bit entries, one for each two neighbouring coefficients. */
#define PAIR(even, odd) ((uint32_t)(uint16_t)(even) | (uint32_t)(uint16_t)(odd) << 16)

/* The entry of one butterfly block, and that of the two blocks from 2p. They are times m, which is
 * 1 for a factor and 1/q for its companion. */
#define TWICE(block, m) (0x10001U * (uint16_t)(TWIDDLE(block) * (m)))
#define NEIGHBOURS(p, m) PAIR(TWIDDLE(2 * (p)) * (m), TWIDDLE(2 * (p) + 1) * (m))

typedef struct {
    lanes factor;
    lanes companion;
} twiddle;

static ALWAYS_INLINE twiddle constant_twiddle(int w) {
    return (twiddle){splat(w), splat(w * Q_INVERSE)};
}

static ALWAYS_INLINE twiddle table_twiddle(const uint32_t *factor, const uint32_t *companion,
                                           int vector) {
    return (twiddle){((const lanes *)factor)[vector], ((const lanes *)companion)[vector]};
}

static ALWAYS_INLINE lanes multiply(lanes a, twiddle w) {
    return lanes_mod_multiply(a, w.factor, w.companion, Q);
}

static ALWAYS_INLINE bool forward_reduces(int layer) {
    return FORWARD_REDUCES(layer);
}

/* The last layer of the inverse NTT of a part, with the division by RESIDUES. */
static ALWAYS_INLINE void inverse_last_layer(lanes *f) {
    enum { HALF = PART / LANES / 2 };
    UNROLL
    for (int i = 0; i < HALF; i++) {
        const lanes x = f[i];
        const lanes y = f[i + HALF];
        f[i] = multiply(lanes_add(x, y), constant_twiddle(SCALE));
        f[i + HALF] = multiply(lanes_sub(y, x), constant_twiddle(SCALE_ZETA));
    }
}

#endif
