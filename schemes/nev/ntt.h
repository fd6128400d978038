/* Constants and bounds of the NTT of each sub-polynomial, modulo y^SLOTS + 1. Slot i is the value
 * at gamma_i = zeta^(2 BitRev(i) + 1). Shared by the back ends. */
#ifndef NEV_NTT_H
#define NEV_NTT_H

#include "poly.h"

/* POWER_b is zeta^BitRev(2^b), for indices of LAYERS bits. */
enum {
    POWER_6 = PARAM_ZETA,
    POWER_5 = LAYERS == 7 ? POWER_6 * POWER_6 % Q : PARAM_ZETA,
    POWER_4 = POWER_5 * POWER_5 % Q,
    POWER_3 = POWER_4 * POWER_4 % Q,
    POWER_2 = POWER_3 * POWER_3 % Q,
    POWER_1 = POWER_2 * POWER_2 % Q,
    POWER_0 = POWER_1 * POWER_1 % Q,

    /* The inverse divides by SLOTS first, which also reduces. As q = 1 mod SLOTS, that is a product
     * by -(q - 1)/SLOTS. */
    SCALE = MONTGOMERY(Q - (Q - 1) / SLOTS, Q),
    /* Sums then double in each layer, from below q, and are reduced after this many. */
    LAZY_LAYERS = 15 - Q_BITS,
};

/* Whether the inverse NTT reduces its sums in this layer, counted from 0. */
#define INVERSE_REDUCES(layer) (((layer) + 1) % LAZY_LAYERS == 0)

_Static_assert(0 < PARAM_ZETA && PARAM_ZETA < Q && POWER_0 * POWER_0 % Q == Q - 1,
               "zeta must have order 256 modulo q, or 128 if 256 does not divide q - 1");

/* zeta^BitRev(i), the factor of butterfly block i, 1 <= i < SLOTS; and that times R. */
#define IF_BIT(i, bit) ((i) >> (bit) & 1 ? POWER_##bit : 1)
#define BLOCK_ROOT(i)                                                                              \
    ((int)((int64_t)IF_BIT(i, 6) * IF_BIT(i, 5) * IF_BIT(i, 4) * IF_BIT(i, 3) % Q * IF_BIT(i, 2) * \
           IF_BIT(i, 1) * IF_BIT(i, 0) % Q))
#define TWIDDLE(i) MONTGOMERY(BLOCK_ROOT(i), Q)

/* gamma_i R. Slots 2j and 2j + 1 are the two halves of block SLOTS/2 + j. */
#define GAMMA(i) (((i) & 1 ? -1 : 1) * TWIDDLE(SLOTS / 2 + (i) / 2))

#endif
