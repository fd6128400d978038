/* The parameters of scheme.toml under their names in the paper, and the sizes that follow. */
#ifndef NEV_PARAMS_H
#define NEV_PARAMS_H

#include "common/modular.h"

/* The NTT goes as far as q allows. Macros, as they size tables. */
#if PARAM_Q % 256 == 1
#define LAYERS 7
#define REPEAT_SLOTS REPEAT_128
#else
#define LAYERS 6
#define REPEAT_SLOTS REPEAT_64
#endif

enum {
    N = PARAM_N,
    Q = PARAM_Q,

    SEED_BYTES = 32, /* seeds, messages and hashes */
    MESSAGE_BITS = 8 * SEED_BYTES,
    K = N / MESSAGE_BITS, /* the coefficients that carry one bit */

    /* The widths of the binomial noise. ETA_E = 0 is the paper's e: ternary, or B_1 in NEV'. */
    ETA_F = PARAM_ETA_F,
    ETA_G = PARAM_ETA_G,
    ETA_R = PARAM_ETA_R,
    ETA_E = PARAM_ETA_E,
    MOST_ETA = 8,

    /* A ring element is d sub-polynomials in x^d. Each carries B bits of the message, k times. */
    SLOTS = 1 << LAYERS,
    D = N / SLOTS,
    B = SLOTS / K,

    Q_BITS = 9 + (Q > 512) + (Q > 1024) + (Q > 2048),
    Q_INVERSE = INVERSE_MOD_R(Q),
    Q_BARRETT = BARRETT(Q),
    HALF = (Q + 1) / 2, /* 1/2 modulo q */

    POLY_BYTES = CRYPTO_PUBLICKEYBYTES, /* checked by the packing */
};

_Static_assert(N == 512 || N == 1024, "n must be 512 or 1024");
_Static_assert(Q % 128 == 1 && Q % 512 != 1 && Q < 3968, "q must be 1 modulo 128, up to 3457");
_Static_assert(1 <= ETA_F && ETA_F <= MOST_ETA && 1 <= ETA_G && ETA_G <= MOST_ETA && 1 <= ETA_R &&
                   ETA_R <= MOST_ETA && 0 <= ETA_E && ETA_E <= MOST_ETA,
               "eta_f, eta_g and eta_r must be 1 to 8, and eta_e 0 to 8");
_Static_assert(CRYPTO_CIPHERTEXTBYTES == POLY_BYTES, "sizes.ct must equal sizes.pk");

#endif
