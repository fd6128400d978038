/* Algorithms 9 and 10 of FIPS 203 on 32 or 64 vectors of 8 coefficients, in two passes.
 *
 * The top layers work on columns of every eighth vector, and the others on groups of eight. The
 * inner layers work within two neighbouring vectors, seen as 8 words of 32 bits with index bits
 * b2 b1 b0. Shuffles bring the bit that a layer splits on into the choice of vector, and end in the
 * standard order again:
 *
 *                       vector   position in it
 *   in memory             b2        b1 b0
 *   interleave            b1        b0 b2        inner layer 0
 *   interleave            b0        b2 b1        inner layer 1
 *   interleave            b2        b1 b0
 *
 * The full NTT has an inner layer 2, which splits the words. It follows layer 1 between two calls
 * of swap_lanes, which exchanges b0 with the half of the word.
 */
#include "neon/twiddles.h"

/* BOUND_l bounds the coefficients after forward layer l. A layer adds a Barrett product to each,
 * and reduces it first only where the sum might not fit in 16 bits. */
#define BARRETT_PRODUCT(bound) (Q / 2 + 1 + (bound) * Q / 65536)
#define OVERFLOWS(bound) ((bound) + BARRETT_PRODUCT(bound) > INT16_MAX)
#define NEXT_BOUND(bound) ((OVERFLOWS(bound) ? REDUCED_BOUND(Q) : (bound)) + BARRETT_PRODUCT(bound))
enum {
    BOUND_0 = Q - 1,
    BOUND_1 = NEXT_BOUND(BOUND_0),
    BOUND_2 = NEXT_BOUND(BOUND_1),
    BOUND_3 = NEXT_BOUND(BOUND_2),
    BOUND_4 = NEXT_BOUND(BOUND_3),
    BOUND_5 = NEXT_BOUND(BOUND_4),
    BOUND_6 = NEXT_BOUND(BOUND_5),
    BOUND_7 = NEXT_BOUND(BOUND_6),
    BOUND_8 = NEXT_BOUND(BOUND_7),
};

static ALWAYS_INLINE bool forward_reduces(int layer) {
    static const int BOUNDS[] = {BOUND_0, BOUND_1, BOUND_2, BOUND_3, BOUND_4,
                                 BOUND_5, BOUND_6, BOUND_7, BOUND_8};
    return OVERFLOWS(BOUNDS[layer - 1]);
}

#include "vector/butterflies.h" /* kernel code */

enum { COLUMN = VECTORS / GROUP };

/* The shuffles act on the four pairs of neighbours among eight vectors. */

static ALWAYS_INLINE void interleave(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes low = (lanes)vzip1q_s32((int32x4_t)v[i], (int32x4_t)v[i + 1]);
        v[i + 1] = (lanes)vzip2q_s32((int32x4_t)v[i], (int32x4_t)v[i + 1]);
        v[i] = low;
    }
}

static ALWAYS_INLINE void deinterleave(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes even = (lanes)vuzp1q_s32((int32x4_t)v[i], (int32x4_t)v[i + 1]);
        v[i + 1] = (lanes)vuzp2q_s32((int32x4_t)v[i], (int32x4_t)v[i + 1]);
        v[i] = even;
    }
}

static ALWAYS_INLINE void swap_lanes(lanes v[GROUP]) {
    UNROLL
    for (int i = 0; i < GROUP; i += 2) {
        const lanes even = vtrn1q_s16(v[i], v[i + 1]);
        v[i + 1] = vtrn2q_s16(v[i], v[i + 1]);
        v[i] = even;
    }
}

static ALWAYS_INLINE void forward_column(lanes *f) {
    lanes v[COLUMN];
    UNROLL
    for (int i = 0; i < COLUMN; i++) {
        v[i] = f[i * GROUP];
    }
    UNROLL
    for (int layer = 1; layer <= TOP_LAYERS; layer++) {
        forward_outer(v, 0, COLUMN, GROUP, layer);
    }
    UNROLL
    for (int i = 0; i < COLUMN; i++) {
        f[i * GROUP] = v[i];
    }
}

/* The last layer also divides by RESIDUES. */
static ALWAYS_INLINE void inverse_column(lanes *f) {
    const twiddle scale = constant_twiddle(CENTERED(ONE_OVER_RESIDUES, Q));
    const twiddle scale_zeta = constant_twiddle(CENTERED(ONE_OVER_RESIDUES * ROOT_0, Q));
    lanes v[COLUMN];
    UNROLL
    for (int i = 0; i < COLUMN; i++) {
        v[i] = f[i * GROUP];
    }
    UNROLL
    for (int layer = TOP_LAYERS; layer > 1; layer--) {
        inverse_outer(v, 0, COLUMN, GROUP, layer);
    }
    UNROLL
    for (int i = 0; i < COLUMN / 2; i++) {
        const lanes x = v[i];
        const lanes y = v[i + COLUMN / 2];
        f[i * GROUP] = multiply(lanes_add(x, y), scale);
        f[i * GROUP + VECTORS / 2] = multiply(lanes_sub(y, x), scale_zeta);
    }
}

static ALWAYS_INLINE void forward_group(lanes *f, int first) {
    lanes v[GROUP];
    copy_group(v, f + first);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 1);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 2);
    forward_outer(v, first, GROUP, 1, TOP_LAYERS + 3);
    interleave(v);
    forward_inner(v, first, 0);
    interleave(v);
    forward_inner(v, first, 1);
    if (INNER_LAYERS == 3) {
        swap_lanes(v);
        forward_inner(v, first, INNER_LAYERS - 1);
        swap_lanes(v);
    }
    interleave(v);
    copy_group(f + first, v);
}

static ALWAYS_INLINE void inverse_group(lanes *f, int first) {
    lanes v[GROUP];
    copy_group(v, f + first);
    deinterleave(v);
    if (INNER_LAYERS == 3) {
        swap_lanes(v);
        inverse_inner(v, first, INNER_LAYERS - 1);
        swap_lanes(v);
    }
    inverse_inner(v, first, 1);
    deinterleave(v);
    inverse_inner(v, first, 0);
    deinterleave(v);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 3);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 2);
    inverse_outer(v, first, GROUP, 1, TOP_LAYERS + 1);
    copy_group(f + first, v);
}

static NEVER_INLINE void forward_part(lanes *f) {
    for (int i = 0; i < GROUP; i++) {
        forward_column(f + i);
    }
    UNROLL
    for (int first = 0; first < VECTORS; first += GROUP) {
        forward_group(f, first);
    }
}

static NEVER_INLINE void inverse_part(lanes *f) {
    UNROLL
    for (int first = 0; first < VECTORS; first += GROUP) {
        inverse_group(f, first);
    }
    for (int i = 0; i < GROUP; i++) {
        inverse_column(f + i);
    }
}

void poly_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        forward_part((lanes *)(a->c + part * PART));
    }
}

void poly_inverse_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        inverse_part((lanes *)(a->c + part * PART));
    }
}
