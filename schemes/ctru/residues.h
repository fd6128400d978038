/* Products of residues modulo x^k - omega. A "group" is k consecutive `lanes`: one residue in
 * each lane. */
#ifndef CTRU_RESIDUES_H
#define CTRU_RESIDUES_H

#include "roots.h"

enum { GROUPS = RING_RESIDUES / LANES, LANE_RESIDUES = RING_RESIDUES / ROW_LANES };

/* The roots of the residues of block v of a lane: its
 * twiddle times each LAST_RADIX-th root of unity. */
#define OMEGA_ROW(v, unit) ROW(unit, TWIDDLE_8, v, LANE_BLOCKS)
#if LAST_RADIX == 1
#define OMEGA_ROWS(v) OMEGA_ROW(v, 1)
#elif LAST_RADIX == 2
#define OMEGA_ROWS(v) OMEGA_ROW(v, 1), OMEGA_ROW(v, RING_Q - 1)
#else
#define OMEGA_ROWS(v) OMEGA_ROW(v, 1), OMEGA_ROW(v, ROOT_3), OMEGA_ROW(v, SQUARE(ROOT_3))
#endif

/* Residue i is modulo x^k - omega, with omega in row i % LANE_RESIDUES, lane i / LANE_RESIDUES. */
static const row OMEGAS[LANE_RESIDUES] = {EACH_LANE_BLOCK(OMEGA_ROWS)};

static ALWAYS_INLINE twiddle group_omega(int group) {
    return row_twiddle(&OMEGAS[group % LANE_RESIDUES], group / LANE_RESIDUES * LANES);
}

/* Extends a to the powers x^(1-k) to x^(k-1), so that coefficient i of a product by a is one
 * convolution from the result + i. Small stays small. */
static ALWAYS_INLINE const lanes *residue_extend(lanes room[2 * K], const lanes *a, int k,
                                                 twiddle omega) {
    UNROLL
    for (int i = 0; i < k; i++) {
        room[i] = lanes_scale(a[i], omega);
        room[k + i] = a[i];
    }
    return room + k;
}

/* a b / R, for a small. r may be a or b. */
static ALWAYS_INLINE void residue_multiply(lanes *r, const lanes *a, const lanes *b, int k,
                                           twiddle omega, bool reduce) {
    lanes room[2 * K];
    lanes copy[K];
    const lanes *extended = residue_extend(room, a, k, omega);
    UNROLL
    for (int i = 0; i < k; i++) {
        copy[i] = b[i];
    }
    UNROLL
    for (int i = 0; i < k; i++) {
        r[i] = lanes_reduce_if(reduce, lanes_convolve(extended + i, copy, k));
    }
}

/* The contracts of these two are poly_montgomery's and poly_multiply's. */

static ALWAYS_INLINE void residues_montgomery(poly *r, const poly *a) {
    for (int i = 0; i < VECTORS; i++) {
        WRITE(r)[i] = lanes_scale(READ(a)[i], CONSTANT_TWIDDLE(R_MOD_Q));
    }
}

static ALWAYS_INLINE void residues_multiply(poly *r, const poly *a, const poly *b) {
    for (int g = 0; g < GROUPS; g++) {
        residue_multiply(WRITE(r) + K * g, READ(a) + K * g, READ(b) + K * g, K, group_omega(g),
                         DOT_REDUCES);
    }
}

#endif
