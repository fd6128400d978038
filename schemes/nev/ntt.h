/* Constants and bounds of the NTT of each sub-polynomial, modulo y^128 + 1. Slot i is the value at
 * gamma_i = zeta^(2 BitRev7(i) + 1). Shared by the back ends. */
#ifndef NEV_NTT_H
#define NEV_NTT_H

#include "poly.h"

enum {
    ZETA_1 = PARAM_ZETA,
    ZETA_2 = ZETA_1 * ZETA_1 % Q,
    ZETA_4 = ZETA_2 * ZETA_2 % Q,
    ZETA_8 = ZETA_4 * ZETA_4 % Q,
    ZETA_16 = ZETA_8 * ZETA_8 % Q,
    ZETA_32 = ZETA_16 * ZETA_16 % Q,
    ZETA_64 = ZETA_32 * ZETA_32 % Q,

    /* The inverse divides by 128 first, which also reduces. As q = 1 mod 128, that is a product
     * by -(q - 1)/128. */
    SCALE = MONTGOMERY(Q - (Q - 1) / SLOTS, Q),
    /* Sums then double in each layer, and are reduced once: in the fifth, at this distance. */
    REDUCING_DISTANCE = 16,
};

_Static_assert(0 < PARAM_ZETA && PARAM_ZETA < Q && ZETA_64 * ZETA_64 % Q == Q - 1,
               "zeta must have order 256 modulo q");
_Static_assert(2 * REDUCING_DISTANCE * PRODUCT_BOUND(Q) <= INT16_MAX &&
                   SLOTS / (2 * REDUCING_DISTANCE) * Q <= INT16_MAX,
               "q is too large for one reduction in the inverse NTT");

/* zeta^BitRev7(i) R, the factor of butterfly block i, 1 <= i < 128. */
#define IF_BIT(i, bit, power) ((i) >> (bit) & 1 ? (power) : 1)
#define TWIDDLE(i)                                                                                 \
    MONTGOMERY(IF_BIT(i, 6, ZETA_1) * IF_BIT(i, 5, ZETA_2) * IF_BIT(i, 4, ZETA_4) % Q *            \
                   IF_BIT(i, 3, ZETA_8) * IF_BIT(i, 2, ZETA_16) % Q * IF_BIT(i, 1, ZETA_32) *      \
                   IF_BIT(i, 0, ZETA_64) % Q,                                                      \
               Q)

/* gamma_i R. Slots 2j and 2j + 1 are the two halves of block 64 + j. */
#define GAMMA(i) (((i) & 1 ? -1 : 1) * TWIDDLE(64 + (i) / 2))

#endif
