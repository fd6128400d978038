/* The NTRU key pair in the NTT domain, which all the encryption schemes share. */
#ifndef CTRU_PKE_KEYS_H
#define CTRU_PKE_KEYS_H

#include "common/ct.h"
#include "common/kem.h"
#include "lanes.h"
#include "pke/secrets.h"

typedef struct {
    poly f;     /* p f' + 1 */
    poly f_ntt; /* any */
    poly h;     /* R NTT(g / f), in [0, q); public keys carry this factor R */
    poly scratch;
} ntru_keys;

/* g is noise times `g_factor`. Returns whether f is invertible. */
static ALWAYS_INLINE bool derive_keys(ntru_keys *keys, const uint8_t coins[KEY_COIN_BYTES], int p,
                                      int g_factor) {
    sample_key(&keys->f, &keys->h, coins, p, g_factor);
    poly_ntt(&keys->scratch, &keys->h);
    poly_ntt(&keys->f_ntt, &keys->f);
    bool invertible = poly_invert(&keys->h, &keys->f_ntt);
    poly_multiply(&keys->h, &keys->h, &keys->scratch);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&keys->h)[i] = lanes_canonical(READ(&keys->h)[i]);
    }
    /* A refused f is thrown away with its seed, and every kept one is invertible. */
    crypto_declassify(&invertible, sizeof invertible);
    return invertible;
}

#endif
