/* The short polynomials of a key, and of an encryption. */
#ifndef CTRU_PKE_SECRETS_H
#define CTRU_PKE_SECRETS_H

#include "codec.h"
#include "sparse.h"

/* f' or r. */
static ALWAYS_INLINE void sample_secret(poly *a, const uint8_t coins[SECRET_BYTES]) {
#if PARAM_DENSITY
    poly_sample_ternary(a, coins, PARAM_DENSITY);
#else
    poly_sample(a, coins);
#endif
}

static ALWAYS_INLINE void multiply_by(poly *a, int factor) {
    for (int i = 0; factor != 1 && i < VECTORS; i++) {
        WRITE(a)[i] = lanes_low(READ(a)[i], splat(factor));
    }
}

/* f = p f' + 1, and g is noise times `g_factor`. */
static ALWAYS_INLINE void sample_key(poly *f, poly *g, const uint8_t coins[KEY_COIN_BYTES], int p,
                                     int g_factor) {
    sample_secret(f, coins);
    multiply_by(f, p);
    f->c[0]++;
    poly_sample(g, coins + SECRET_BYTES);
    multiply_by(g, g_factor);
}

#endif
