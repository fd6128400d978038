/* The parameters of scheme.toml under their names in FIPS 203, and the sizes that follow. */
#ifndef MLWE_PARAMS_H
#define MLWE_PARAMS_H

#include "common/modular.h"

enum {
    N = PARAM_N,
    Q = PARAM_Q,
    K = PARAM_K,
    ETA1 = PARAM_ETA1,   /* the secrets s and y */
    ETA_E = PARAM_ETA_E, /* the key's error e */
    ETA2 = PARAM_ETA2,   /* the ciphertext's errors e1 and e2 */
    DU = PARAM_DU,
    DV = PARAM_DV,

    Q_BITS = 12 + (Q > 4096) + (Q > 8192),
    Q_INVERSE = INVERSE_MOD_R(Q),
    Q_BARRETT = BARRETT(Q),

    SEED_BYTES = N / 8, /* seeds, messages and hashes */
    POLY_BYTES = N / 8 * Q_BITS,
    U_BYTES = N / 8 * DU,
    V_BYTES = N / 8 * DV,

    PKE_SK_BYTES = K * POLY_BYTES,
    PK_BYTES = CRYPTO_PUBLICKEYBYTES, /* checked by the public-key form */
    CT_BYTES = K * U_BYTES + V_BYTES,
};

_Static_assert(2048 < Q && Q < 16384 && Q % 2 == 1, "q must be odd and have 12 to 14 bits");
_Static_assert(N % 256 == 0, "n must be a multiple of 256");
_Static_assert(1 <= K && K <= 4, "k must be 1 to 4");
_Static_assert(1 <= DU && DU < Q_BITS && 1 <= DV && DV < Q_BITS, "2^du and 2^dv must be below q");
_Static_assert(CT_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must be n (k du + dv) / 8");

#endif
