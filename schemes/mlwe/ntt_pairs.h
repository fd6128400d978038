/* Constants and bounds of the seven-layer NTT of FIPS 203, whose residues are pairs of
 * coefficients modulo x^2 - zeta^(2 BitRev7(i) + 1). Shared by its back ends. */
#ifndef MLWE_NTT_PAIRS_H
#define MLWE_NTT_PAIRS_H

#include "poly.h"

enum {
    LAYERS = 7,

    ZETA_1 = PARAM_ZETA,
    ZETA_2 = ZETA_1 * ZETA_1 % Q,
    ZETA_4 = ZETA_2 * ZETA_2 % Q,
    ZETA_8 = ZETA_4 * ZETA_4 % Q,
    ZETA_16 = ZETA_8 * ZETA_8 % Q,
    ZETA_32 = ZETA_16 * ZETA_16 % Q,
    ZETA_64 = ZETA_32 * ZETA_32 % Q,

    /* The inverse ends by dividing by 128. As q = 1 mod 128, that is a product by -(q - 1)/128. */
    SCALE = MONTGOMERY(Q - (Q - 1) / 128, Q),
    SCALE_ZETA = MONTGOMERY((Q - (Q - 1) / 128) * ZETA_64 % Q, Q),

    /* poly_prepare multiplies by R, which poly_dot divides out again. */
    R_MOD_Q = 65536 % Q,
    PREPARE = MONTGOMERY(R_MOD_Q, Q),

    /* From |x| < q, this many forward layers fit in 16 bits, as each adds one product, */
    FORWARD_RUN = (INT16_MAX - Q) / PRODUCT_BOUND(Q),
    /* and this many inverse layers, as each doubles. */
    INVERSE_RUN = 1 + (4 * Q <= INT16_MAX) + (8 * Q <= INT16_MAX),

    /* The sum of 2k products of |a| < 2^Q_BITS by a prepared factor, after division by R. */
    DOT_BOUND = (2 * K * PRODUCT_BOUND(Q) >> (16 - Q_BITS)) + Q / 2 + 2,
};

_Static_assert(N == 256, "this NTT is for n = 256");
_Static_assert(PARAM_ZETA < Q && ZETA_64 * ZETA_64 % Q == Q - 1,
               "zeta must have order 256 modulo q");
_Static_assert(DOT_BOUND <= INT16_MAX, "k q is too large for one reduction in poly_dot");

/* Whether layer 1 to 7 of each direction, counted in the order it runs them, must reduce. */
#define FORWARD_REDUCES(layer) ((layer) > 1 && ((layer) - 1) % FORWARD_RUN == 0)
#define INVERSE_REDUCES(layer) ((layer) % INVERSE_RUN == 0)

/* x zeta^BitRev7(i) mod q. */
#define IF_BIT(i, bit, power) ((i) >> (bit) & 1 ? (power) : 1)
#define TIMES_ZETA(x, i)                                                                           \
    ((x) * IF_BIT(i, 6, ZETA_1) % Q * IF_BIT(i, 5, ZETA_2) % Q * IF_BIT(i, 4, ZETA_4) % Q *        \
     IF_BIT(i, 3, ZETA_8) % Q * IF_BIT(i, 2, ZETA_16) % Q * IF_BIT(i, 1, ZETA_32) % Q *            \
     IF_BIT(i, 0, ZETA_64) % Q)

/* The factor of butterfly block i, 1 <= i < 128. */
#define TWIDDLE(i) MONTGOMERY(TIMES_ZETA(1, i), Q)

/* What poly_prepare multiplies the odd coefficient of residue i by: R zeta^(2 BitRev7(i) + 1).
 * Residues 2j and 2j + 1 are the two halves of block 64 + j. */
#define PREPARE_GAMMA(i) MONTGOMERY(TIMES_ZETA((i) & 1 ? Q - R_MOD_Q : R_MOD_Q, 64 + (i) / 2), Q)

#endif
