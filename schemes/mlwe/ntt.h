/* Constants and bounds of the NTT, shared by its back ends. It transforms each part of a
 * polynomial on its own; ring.h gives the shape. */
#ifndef MLWE_NTT_H
#define MLWE_NTT_H

#include "ring.h"

enum {
    RESIDUES = 1 << LAYERS,
    DEGREE = N / RESIDUES, /* residue i is modulo x^DEGREE - zeta^(2 BitRev(i) + 1) */

    /* ROOT_b has order 2^(b + 2), up to zeta itself at b = LAYERS - 1. */
    ROOT_8 = PARAM_ZETA,
    ROOT_7 = LAYERS > 8 ? ROOT_8 *ROOT_8 % Q : ROOT_8,
    ROOT_6 = LAYERS > 7 ? ROOT_7 *ROOT_7 % Q : ROOT_7,
    ROOT_5 = ROOT_6 * ROOT_6 % Q,
    ROOT_4 = ROOT_5 * ROOT_5 % Q,
    ROOT_3 = ROOT_4 * ROOT_4 % Q,
    ROOT_2 = ROOT_3 * ROOT_3 % Q,
    ROOT_1 = ROOT_2 * ROOT_2 % Q,
    ROOT_0 = ROOT_1 * ROOT_1 % Q,

    /* The inverse ends by dividing by RESIDUES, modulo which q is 1. */
    ONE_OVER_RESIDUES = Q - (Q - 1) / RESIDUES,
    SCALE = MONTGOMERY(ONE_OVER_RESIDUES, Q),
    SCALE_ZETA = MONTGOMERY(ONE_OVER_RESIDUES * ROOT_0 % Q, Q),

    /* poly_prepare multiplies by R, which poly_dot divides out again. */
    R_MOD_Q = 65536 % Q,
    PREPARE = MONTGOMERY(R_MOD_Q, Q),

    /* From |x| < q, this many forward layers fit in 16 bits, as each adds one product, */
    FORWARD_RUN = (INT16_MAX - Q) / PRODUCT_BOUND(Q),
    /* and this many inverse layers, as each doubles. */
    INVERSE_RUN = 1 + (4 * Q <= INT16_MAX) + (8 * Q <= INT16_MAX),
};

_Static_assert(PARAM_ZETA < Q && ROOT_0 * ROOT_0 % Q == Q - 1,
               "zeta must have order 256 modulo q, or 2n for the full NTT");

/* Whether a layer, counted from 1 in the order that its direction runs them, must reduce. */
#define FORWARD_REDUCES(layer) ((layer) > 1 && ((layer) - 1) % FORWARD_RUN == 0)
#define INVERSE_REDUCES(layer) ((layer) % INVERSE_RUN == 0)

/* x zeta^BitRev(i) mod q, for i of LAYERS bits. */
#define IF_BIT(i, b) ((i) >> (b) & 1 ? ROOT_##b : 1)
#define TIMES_ZETA(x, i)                                                                           \
    ((int)((int64_t)(x) * IF_BIT(i, 0) * IF_BIT(i, 1) * IF_BIT(i, 2) % Q * IF_BIT(i, 3) *          \
           IF_BIT(i, 4) * IF_BIT(i, 5) % Q * IF_BIT(i, 6) * IF_BIT(i, 7) * IF_BIT(i, 8) % Q))

/* The factor of butterfly block i, 1 <= i < RESIDUES. */
#define TWIDDLE(i) MONTGOMERY(TIMES_ZETA(1, i), Q)

/* R gamma, where gamma = zeta^(2 BitRev(i) + 1) is x^DEGREE in residue i of 128. Residues 2j and
 * 2j + 1 are the two halves of block 64 + j. */
#define PREPARE_GAMMA(i) MONTGOMERY(TIMES_ZETA((i) & 1 ? Q - R_MOD_Q : R_MOD_Q, 64 + (i) / 2), Q)

#endif
