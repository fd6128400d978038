/* The parameters of scheme.toml, and the sizes that follow. */
#ifndef NTRU_PARAMS_H
#define NTRU_PARAMS_H

#include "common/simd/alignment.h"

#define CEILING(x, unit) (((x) + (unit) - 1) / (unit))
#define ROUND_UP(x, unit) (CEILING(x, unit) * (unit))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

enum {
    N = PARAM_N,
    LOG_Q = PARAM_LOG_Q,
    Q = 1 << LOG_Q,
    WEIGHT = Q / 8 - 2, /* of g and m in HPS */

    WIDEST = VECTOR_ALIGNMENT / 2, /* no vector of this plug-in has more coefficients */

#ifdef PARAM_TRANSFORM_CHES2017
    PACKED = N, /* coefficients in an encoding */
#else
    PACKED = N - 1,
#endif
    Q_BYTES = CEILING(PACKED * LOG_Q, 8),
    TRIT_BYTES = CEILING(PACKED, 5),
    SEED_BYTES = 32, /* seeds and shared secrets */

    /* What each sampler consumes. It may load, but not use, SAMPLE_SLACK bytes more. */
    IID_BYTES = N - 1,
    CBD_BYTES = (N - 1) / 2,
    SORT_KEY_BITS = 30,
    FIXED_BYTES = CEILING(SORT_KEY_BITS * (N - 1), 8),
    SAMPLE_SLACK = 2 * WIDEST,

    /* A product splits into PARTS parts, and each of those is halved DEPTH times, down to BASE
     * coefficients. Toom-4 divides by 8, so in 16-bit arithmetic it needs q <= 2^13. With 32 lanes
     * a small product takes 8 rows at a time, and halves itself once more. */
    PARTS = LOG_Q <= 13 ? 4 : 1,
    BASE_UNIT = WIDEST == 32 ? 8 : 2,
    MAX_BASE = 56 * WIDEST / 16,
    LEAST_PART = CEILING(N, PARTS),
    DEPTH = 1 + (LEAST_PART > 2 * MAX_BASE) + (LEAST_PART > 4 * MAX_BASE) +
            (LEAST_PART > 8 * MAX_BASE) + (LEAST_PART > 16 * MAX_BASE),
    PART = ROUND_UP(LEAST_PART, GREATER(BASE_UNIT << DEPTH, PARTS == 1 ? WIDEST : 16)),
    BASE = PART >> DEPTH,  /* a multiple of BASE_UNIT */
    PADDED = PARTS * PART, /* a multiple of WIDEST, as is 2 PART */
};

_Static_assert(128 < N && N <= 1789 && N % 2 == 1, "n must be a prime from 131 to 1789");
_Static_assert(LOG_Q <= 14, "log_q must be at most 14");
_Static_assert(N < Q / 2, "q must exceed 2 n, so that products of ternary polynomials are exact");
_Static_assert(Q_BYTES == CRYPTO_PUBLICKEYBYTES, "sizes.pk must be that of one packed polynomial");
_Static_assert(SEED_BYTES == CRYPTO_BYTES, "sizes.ss must be 32");

#endif
