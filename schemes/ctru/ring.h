/* The shape of the NTT of Z_q[x]/(x^n - x^(n/2) + 1), and the bounds of its arithmetic.
 *
 * Level 1 splits the modulus in two, and levels 2 to 7 halve each factor. A level 8, of radix 2 or
 * 3, follows if there are 256 or 384 residues. A source file works modulo the scheme's q, unless it
 * first defines the four RING_ macros for another prime. */
#ifndef CTRU_RING_H
#define CTRU_RING_H

#include "common/modular.h"
#include "poly.h"

#define MAX(a, b) ((int)(a) > (int)(b) ? (int)(a) : (int)(b))

#ifndef RING_Q
#define RING_Q PARAM_Q
#define RING_ZETA PARAM_ZETA
#define RING_RESIDUES PARAM_RESIDUES
#define RING_INPUT (1 << Q_BITS) /* the forward transform takes |x| up to this */
#endif

#define LAST_RADIX (RING_RESIDUES / 128)
#define RESIDUE_LENGTH (PARAM_N / RING_RESIDUES)

enum {
    ALPHA = N / 256,
    K = RESIDUE_LENGTH,
    ZETA_ORDER = 3 * RING_RESIDUES,
    RING_Q_INVERSE = INVERSE_MOD_R(RING_Q),
    RING_BARRETT = BARRETT(RING_Q),
    R_MOD_Q = 65536 % RING_Q,

    /* Magnitudes: after a product by a constant, after a reduction, and of a "small" operand. */
    SCALED = PRODUCT_BOUND(RING_Q),
    REDUCED = REDUCED_BOUND(RING_Q),
    SMALL = RING_Q < 4096 ? 4096 : 8192,

    /* A sum of k products of a small value by any value, over R. It is reduced if the first level
     * of the inverse transform could not take it. */
    DOT = K * SMALL / 2 + RING_Q / 2 + 1,
    DOT_REDUCES = DOT * MAX(LAST_RADIX, 2) > INT16_MAX,
    INVERSE_INPUT = MAX(DOT_REDUCES ? REDUCED : DOT, SCALED),
    INVERSE_OUTPUT = 2 * SCALED,
};

/* A forward level adds `growth` to its unmultiplied operand, which it first reduces if it must. */
#define FORWARD_MUST_REDUCE(before, growth) ((before) + (growth) > INT16_MAX)
#define AFTER_FORWARD(before, growth)                                                              \
    ((FORWARD_MUST_REDUCE(before, growth) ? REDUCED : (before)) + (growth))

/* An inverse level adds `radix` values, and reduces the sum if the next level could not take it. */
#define INVERSE_MUST_REDUCE(before, radix) (2 * (radix) * (before) > INT16_MAX)
#define AFTER_INVERSE(before, radix)                                                               \
    MAX(INVERSE_MUST_REDUCE(before, radix) ? REDUCED : (radix) * (before), SCALED)

/* The magnitudes after each level. Bit l of the two sets says whether level l reduces. */
enum {
    FORWARD_1 = 2 * RING_INPUT + SCALED,
    FORWARD_2 = AFTER_FORWARD(FORWARD_1, SCALED),
    FORWARD_3 = AFTER_FORWARD(FORWARD_2, SCALED),
    FORWARD_4 = AFTER_FORWARD(FORWARD_3, SCALED),
    FORWARD_5 = AFTER_FORWARD(FORWARD_4, SCALED),
    FORWARD_6 = AFTER_FORWARD(FORWARD_5, SCALED),
    FORWARD_7 = AFTER_FORWARD(FORWARD_6, SCALED),
    FORWARD_REDUCES_8 = FORWARD_MUST_REDUCE(FORWARD_7, (LAST_RADIX - 1) * SCALED),
    FORWARD_REDUCES =
        FORWARD_MUST_REDUCE(FORWARD_1, SCALED) << 2 | FORWARD_MUST_REDUCE(FORWARD_2, SCALED) << 3 |
        FORWARD_MUST_REDUCE(FORWARD_3, SCALED) << 4 | FORWARD_MUST_REDUCE(FORWARD_4, SCALED) << 5 |
        FORWARD_MUST_REDUCE(FORWARD_5, SCALED) << 6 | FORWARD_MUST_REDUCE(FORWARD_6, SCALED) << 7 |
        FORWARD_REDUCES_8 << 8,

    INVERSE_8 = AFTER_INVERSE(INVERSE_INPUT, LAST_RADIX),
    INVERSE_7 = AFTER_INVERSE(INVERSE_8, 2),
    INVERSE_6 = AFTER_INVERSE(INVERSE_7, 2),
    INVERSE_5 = AFTER_INVERSE(INVERSE_6, 2),
    INVERSE_4 = AFTER_INVERSE(INVERSE_5, 2),
    INVERSE_3 = AFTER_INVERSE(INVERSE_4, 2),
    INVERSE_REDUCES_8 = INVERSE_MUST_REDUCE(INVERSE_INPUT, LAST_RADIX),
    INVERSE_REDUCES =
        INVERSE_MUST_REDUCE(INVERSE_3, 2) << 2 | INVERSE_MUST_REDUCE(INVERSE_4, 2) << 3 |
        INVERSE_MUST_REDUCE(INVERSE_5, 2) << 4 | INVERSE_MUST_REDUCE(INVERSE_6, 2) << 5 |
        INVERSE_MUST_REDUCE(INVERSE_7, 2) << 6 | INVERSE_MUST_REDUCE(INVERSE_8, 2) << 7 |
        INVERSE_REDUCES_8 << 8,
};

_Static_assert(RING_RESIDUES == 128 || RING_RESIDUES == 256 || RING_RESIDUES == 384,
               "there must be 128, 256 or 384 residues");
_Static_assert(N == K * RING_RESIDUES && K >= 2, "a residue must have 2 or more coefficients");
_Static_assert((RING_Q - 1) % ZETA_ORDER == 0, "q must be 1 modulo 3 residues");
_Static_assert(SCALED <= (int)SMALL && REDUCED <= (int)SMALL, "q is too large");
_Static_assert(K <= 32768 / SMALL, "a sum of k products must stay within 2^30");
_Static_assert(FORWARD_1 <= INT16_MAX && REDUCED + 2 * SCALED <= INT16_MAX, "the NTT overflows");
_Static_assert(MAX(LAST_RADIX, 2) * INVERSE_INPUT <= INT16_MAX, "the inverse NTT overflows");

#endif
