/* The parameters of scheme.toml under their names in the papers, and the sizes that follow. The
 * ring's are in poly.h, so that schemes over one ring share the objects of its arithmetic. */
#ifndef CTRU_PARAMS_H
#define CTRU_PARAMS_H

#include "poly.h"

/* The secret key of CTRU and CNTR holds F_OFFSET - f in fields of F_BITS. Any field is accepted. */
#define F_BITS (4 + (PARAM_ETA > 3))
#define F_OFFSET (2 * PARAM_ETA + 1)
#define F_MIN (F_OFFSET + 1 - (1 << F_BITS))

enum {
    Q2 = PARAM_Q2,
    ETA = PARAM_ETA,

    D = 9 + (Q2 > 512) + (Q2 > 1024) + (Q2 > 2048) + (Q2 > 4096),

    SEED_BYTES = 32,
    NOISE_BYTES = N / 4 * ETA, /* for one polynomial */
    PK_BYTES = N / 8 * Q_BITS,
    CT_BYTES = N / 8 * D,

#ifdef PARAM_PKE_NTTRU
    PKE_SK_BYTES = PK_BYTES,
    MESSAGE_BYTES = N / 4,
    MESSAGE_COIN_BYTES = NOISE_BYTES,
#else
    PKE_SK_BYTES = N / 8 * F_BITS,
    MESSAGE_BYTES = N / 16,
    MESSAGE_COIN_BYTES = MESSAGE_BYTES,
#endif

    KEY_COIN_BYTES = 2 * NOISE_BYTES, /* f' and g */
#ifdef PARAM_PKE_CTRU
    COIN_BYTES = 2 * NOISE_BYTES, /* r and e */
#else
    COIN_BYTES = NOISE_BYTES,
#endif
};

_Static_assert(Q2 == PARAM_Q || (Q2 == 1 << D && Q2 < PARAM_Q),
               "q2 must be q, or a power of two from 512 to q");
_Static_assert(2 <= ETA && ETA <= 7, "eta must be 2 to 7");
_Static_assert(PK_BYTES == CRYPTO_PUBLICKEYBYTES, "sizes.pk must be n ceil(log2 q) / 8");
_Static_assert(CT_BYTES == CRYPTO_CIPHERTEXTBYTES, "sizes.ct must be n ceil(log2 q2) / 8");
_Static_assert(SEED_BYTES == CRYPTO_BYTES, "sizes.ss must be 32");

#endif
