/* The parameters of scheme.toml under their names in FIPS 203, and the sizes that follow. */
#ifndef MLWE_PARAMS_H
#define MLWE_PARAMS_H

#include "common/modular.h"

/* The NTT runs LAYERS layers on each stored part of PART coefficients. Macros, as they size tables.
 */
#if defined PARAM_NTT_PAIRS
#define PART 256
#define LAYERS 7
_Static_assert(PARAM_N == 256, "the NTT `pairs` is for n = 256");
#elif defined PARAM_NTT_HYBRID /* H-NTT with alpha = beta = 1: the even powers, then the odd */
#define PART 256
#define LAYERS 7
_Static_assert(PARAM_N == 512, "the NTT `hybrid` is for n = 512");
#elif defined PARAM_NTT_FULL
#define PART PARAM_N
#define LAYERS (8 + PARAM_N / 512)
_Static_assert(PARAM_N == 256 || PARAM_N == 512, "the NTT `full` is for n = 256 or 512");
#else
#error "the parameter ntt must be pairs, hybrid or full"
#endif

enum {
    N = PARAM_N,
    Q = PARAM_Q,
    K = PARAM_K,
    ETA1 = PARAM_ETA1,   /* the secrets s and y */
    ETA_E = PARAM_ETA_E, /* the key's error e */
    ETA2 = PARAM_ETA2,   /* the ciphertext's errors e1 and e2 */
    DU = PARAM_DU,
    DV = PARAM_DV,
    DM = PARAM_DM, /* message bits in a coefficient */

    PARTS = N / PART,
    Q_BITS = 12 + (Q > 4096) + (Q > 8192),
    Q_INVERSE = INVERSE_MOD_R(Q),
    Q_BARRETT = BARRETT(Q),

    SEED_BYTES = N / 8,
    MESSAGE_BYTES = N / 8 * DM,
    POLY_BYTES = N / 8 * Q_BITS,
    U_BYTES = N / 8 * DU,
    V_BYTES = N / 8 * DV,

    PKE_SK_BYTES = K * POLY_BYTES,
    PK_BYTES = CRYPTO_PUBLICKEYBYTES, /* checked by the public-key form */
    CT_BYTES = K * U_BYTES + V_BYTES,
};

#ifdef PARAM_DK /* only compressed public keys have it */
enum { DK = PARAM_DK, T_BYTES = N / 8 * DK };
#endif

_Static_assert(2048 < Q && Q < 16384 && Q % 2 == 1, "q must be odd and have 12 to 14 bits");
_Static_assert(1 <= K && K <= 4, "k must be 1 to 4");
_Static_assert(1 <= DU && DU < Q_BITS && 1 <= DV && DV < Q_BITS, "2^du and 2^dv must be below q");
_Static_assert(DM == 1 || DM == 2, "dm must be 1 or 2");

#endif
