/* The parameters of scheme.toml under their names in FIPS 203, and the sizes that follow. */
#ifndef MLWE_PARAMS_H
#define MLWE_PARAMS_H

#include "ring.h"

enum {
    K = PARAM_K,
    ETA1 = PARAM_ETA1,   /* the secrets s and y */
    ETA_E = PARAM_ETA_E, /* the key's error e */
    ETA2 = PARAM_ETA2,   /* the ciphertext's errors e1 and e2 */
    DU = PARAM_DU,
    DV = PARAM_DV,
    DM = PARAM_DM, /* message bits in a coefficient */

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

_Static_assert(1 <= K && K <= 4, "k must be 1 to 4");
_Static_assert(1 <= DU && DU < (int)Q_BITS && 1 <= DV && DV < (int)Q_BITS,
               "2^du and 2^dv must be below q");
_Static_assert(DM == 1 || DM == 2, "dm must be 1 or 2");

#endif
