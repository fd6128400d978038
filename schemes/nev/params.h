/* The parameters of scheme.toml under their names in the paper, and the sizes that follow. */
#ifndef NEV_PARAMS_H
#define NEV_PARAMS_H

#include "common/modular.h"

enum {
    N = PARAM_N,
    Q = PARAM_Q,
    MULTI_TARGET = PARAM_MULTI_TARGET,

    SEED_BYTES = 32, /* seeds, messages and hashes */
    MESSAGE_BITS = 8 * SEED_BYTES,
    K = N / MESSAGE_BITS, /* the coefficients that carry one bit */

    /* A ring element is d sub-polynomials in x^d. Each carries B bits of the message, k times. */
    SLOTS = 128,
    D = N / SLOTS,
    B = SLOTS / K,

    Q_BITS = 10,
    Q_INVERSE = INVERSE_MOD_R(Q),
    Q_BARRETT = BARRETT(Q),
    HALF = (Q + 1) / 2, /* 1/2 modulo q */

    POLY_BYTES = CRYPTO_PUBLICKEYBYTES, /* checked by the packing */
};

_Static_assert(N == 512 || N == 1024, "n must be 512 or 1024");
_Static_assert(Q == 769, "q must be 769");
_Static_assert(CRYPTO_CIPHERTEXTBYTES == POLY_BYTES, "sizes.ct must equal sizes.pk");

#endif
