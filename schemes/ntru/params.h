/* The parameters of scheme.toml, and the sizes that follow. */
#ifndef NTRU_PARAMS_H
#define NTRU_PARAMS_H

#define CEILING(x, unit) (((x) + (unit) - 1) / (unit))
#define ROUND_UP(x, unit) (CEILING(x, unit) * (unit))

enum {
    N = PARAM_N,
    LOG_Q = PARAM_LOG_Q,
    Q = 1 << LOG_Q,
    WEIGHT = Q / 8 - 2, /* of g and m in HPS */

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
    SAMPLE_SLACK = 32,

    /* A product splits into PARTS parts, and each of those is halved DEPTH times, down to BASE
     * coefficients. Toom-4 divides by 8, so in 16-bit arithmetic it needs q <= 2^13. */
    PARTS = LOG_Q <= 13 ? 4 : 1,
    MAX_BASE = 56,
    LEAST_PART = CEILING(N, PARTS),
    DEPTH = 1 + (LEAST_PART > 2 * MAX_BASE) + (LEAST_PART > 4 * MAX_BASE) +
            (LEAST_PART > 8 * MAX_BASE) + (LEAST_PART > 16 * MAX_BASE),
    PART = ROUND_UP(LEAST_PART, DEPTH < 3 ? 16 : 2 << DEPTH),
    BASE = PART >> DEPTH, /* even */
    PADDED = PARTS * PART,
};

_Static_assert(128 < N && N <= 32 * MAX_BASE && N % 2 == 1, "n must be a prime from 131 to 1789");
_Static_assert(LOG_Q <= 14, "log_q must be at most 14");
_Static_assert(N < Q / 2, "q must exceed 2 n, so that products of ternary polynomials are exact");
_Static_assert(Q_BYTES == CRYPTO_PUBLICKEYBYTES, "sizes.pk must be that of one packed polynomial");
_Static_assert(SEED_BYTES == CRYPTO_BYTES, "sizes.ss must be 32");

#endif
