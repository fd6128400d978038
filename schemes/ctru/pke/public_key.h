/* The public key of CTRU and CNTR in its forms, and its product with r.
 *
 * h = g / f may get a mask x, and may then be rounded to the modulus q1. A key that is not rounded
 * is sent as residues, if the ring has an NTT. Any other is sent as coefficients. */
#ifndef CTRU_PKE_PUBLIC_KEY_H
#define CTRU_PKE_PUBLIC_KEY_H

#include "common/ct.h"
#include "common/kem.h"
#include "pke/rounding.h"
#include "pke/secrets.h"

#ifdef PARAM_NTT_NONE

enum { KEY_PRODUCT = Q }; /* a bound on the result of times_key */

typedef struct {
    poly f;
    poly h;
    poly scratch;
} ntru_keys;

/* Gives f, and h in the form that is sent. Returns whether f is invertible. */
static ALWAYS_INLINE bool derive_exact_key(ntru_keys *keys, const uint8_t coins[KEY_COIN_BYTES]) {
    sample_key(&keys->f, &keys->scratch, coins, 2, 1);
    bool invertible = poly_invert_f(&keys->h, &keys->f);
    poly_mul_q(&keys->h, &keys->scratch);
    /* A refused f is thrown away with its seed, and every kept one is invertible. */
    crypto_declassify(&invertible, sizeof invertible);
    return invertible;
}

/* Replaces r by h r, for the coefficients of h, which are overwritten. */
static ALWAYS_INLINE void times_coefficients(poly *r, poly *h, poly *scratch) {
    (void)scratch;
    poly_mul_q(h, r);
    *r = *h;
}

#else

#include "pke/keys.h" /* kernel code */

enum { KEY_PRODUCT = MAX(INVERSE_OUTPUT, Q) };

static ALWAYS_INLINE bool derive_exact_key(ntru_keys *keys, const uint8_t coins[KEY_COIN_BYTES]) {
    const bool invertible = derive_keys(keys, coins, 2, 1);
    if (!KEY_IS_RESIDUES) {
        for (int i = 0; i < VECTORS; i++) { /* without the factor R */
            WRITE(&keys->scratch)[i] = lanes_multiply(READ(&keys->h)[i], splat(1));
        }
        poly_inverse_ntt(&keys->h, &keys->scratch);
    }
    return invertible;
}

/* Replaces r by h r, for R NTT(h), small. */
static ALWAYS_INLINE void times_residues(poly *r, const poly *h, poly *scratch) {
    poly_ntt(scratch, r);
    poly_multiply(scratch, h, scratch);
    poly_inverse_ntt(r, scratch);
}

static ALWAYS_INLINE void times_coefficients(poly *r, poly *h, poly *scratch) {
    poly_ntt(scratch, h);
    poly_montgomery(h, scratch);
    times_residues(r, h, scratch);
}

#endif

#if PARAM_MASK
static ALWAYS_INLINE void add_mask(ntru_keys *keys, const uint8_t coins[N]) {
    poly_sample_ternary(&keys->scratch, coins, PARAM_MASK);
#if KEY_IS_RESIDUES
    poly_ntt(&keys->f_ntt, &keys->scratch);
    poly_montgomery(&keys->scratch, &keys->f_ntt);
#endif
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&keys->h)[i] = lanes_add(READ(&keys->h)[i], READ(&keys->scratch)[i]);
    }
}
#endif

/* Leaves f in `keys`, and returns whether it is invertible. */
static ALWAYS_INLINE bool derive_public_key(uint8_t pk[PK_BYTES], ntru_keys *keys,
                                            const uint8_t coins[KEY_COIN_BYTES]) {
    const bool invertible = derive_exact_key(keys, coins);
#if PARAM_MASK
    add_mask(keys, coins + SECRET_BYTES + NOISE_BYTES);
#endif
#if PARAM_MASK || PARAM_Q1
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&keys->h)[i] = lanes_round(READ(&keys->h)[i], Q, KEY_MODULUS);
    }
#endif
    poly_pack_pk(pk, &keys->h);
    return invertible;
}

/* Replaces r by h r modulo ENCRYPTION_MODULUS, at most KEY_PRODUCT in magnitude. */
static ALWAYS_INLINE void times_key(poly *r, const uint8_t pk[PK_BYTES], poly *h, poly *scratch) {
    poly_unpack_pk(h, pk);
#if KEY_IS_RESIDUES
    times_residues(r, h, scratch);
#elif defined(PARAM_ENCRYPT_MODULO_Q1)
    (void)scratch;
    poly_mul_q2(h, r);
    *r = *h;
#else
#if PARAM_Q1
    for (int i = 0; i < VECTORS; i++) {
        WRITE(h)[i] = lanes_mod_decompress(READ(h)[i], PK_BITS, Q);
    }
#endif
    times_coefficients(r, h, scratch);
#endif
}

#endif
