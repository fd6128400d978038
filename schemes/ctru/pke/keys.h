/* The NTRU key pair, which all three encryption schemes share. */
#ifndef CTRU_PKE_KEYS_H
#define CTRU_PKE_KEYS_H

#include "codec.h"
#include "common/ct.h"
#include "common/kem.h"
#include "lanes.h"

typedef struct {
    poly f;     /* p f' + 1 */
    poly f_ntt; /* any */
    poly h;     /* R NTT(g / f), in [0, q); public keys carry this factor R */
    poly g_ntt;
} ntru_keys;

static ALWAYS_INLINE void sample_multiple(poly *a, const uint8_t coins[NOISE_BYTES], int factor) {
    poly_sample(a, coins);
    for (int i = 0; factor != 1 && i < VECTORS; i++) {
        WRITE(a)[i] = lanes_low(READ(a)[i], splat(factor));
    }
}

/* g is noise times `g_factor`. Returns whether f is invertible. */
static ALWAYS_INLINE bool derive_keys(ntru_keys *keys, const uint8_t coins[KEY_COIN_BYTES], int p,
                                      int g_factor) {
    sample_multiple(&keys->f, coins, p);
    keys->f.c[0]++;
    sample_multiple(&keys->h, coins + NOISE_BYTES, g_factor);
    poly_ntt(&keys->g_ntt, &keys->h);
    poly_ntt(&keys->f_ntt, &keys->f);
    bool invertible = poly_invert(&keys->h, &keys->f_ntt);
    poly_multiply(&keys->h, &keys->h, &keys->g_ntt);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&keys->h)[i] = lanes_canonical(READ(&keys->h)[i]);
    }
    /* A refused f is thrown away with its seed, and every kept one is invertible. */
    crypto_declassify(&invertible, sizeof invertible);
    return invertible;
}

#endif
