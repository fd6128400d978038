/* All of CTRU and CNTR but the step in which they differ: how h r and the message become c. */
#ifndef CTRU_PKE_E8_CODED_H
#define CTRU_PKE_E8_CODED_H

#include "pke.h"
#include "pke/keys.h" /* kernel code */

/* Replaces h r, at most INVERSE_OUTPUT in magnitude, by c in [0, q2). `codeword` holds masks, and
 * `scratch` is wiped afterwards. */
static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch);

/* round(q2 x / q) modulo q2, for any x. */
static ALWAYS_INLINE lanes compress(lanes x) {
#if PARAM_Q2 == PARAM_Q
    return lanes_canonical(x);
#else
    return lanes_compress(x, D, COMPRESS_FACTOR(D, Q));
#endif
}

/* Between f and its fields, in both directions. */
static ALWAYS_INLINE void reflect(poly *f) {
    for (int i = 0; i < VECTORS; i++) {
        WRITE(f)[i] = lanes_sub(splat(F_OFFSET), READ(f)[i]);
    }
}

bool pke_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES],
                 const uint8_t coins[KEY_COIN_BYTES]) {
    ntru_keys keys;
    const bool invertible = derive_keys(&keys, coins, 2, 1);
    poly_pack_pk(pk, &keys.h);
    reflect(&keys.f);
    poly_pack_sk(sk, &keys.f);
    ct_wipe(&keys, sizeof keys);
    return invertible;
}

void pke_sample_message(uint8_t m[MESSAGE_BYTES], const uint8_t coins[MESSAGE_COIN_BYTES]) {
    memcpy(m, coins, MESSAGE_BYTES);
}

void pke_encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const uint8_t m[MESSAGE_BYTES],
                 const uint8_t coins[COIN_BYTES]) {
    struct {
        poly c;
        poly r;
        poly other;
    } secret;

    poly_sample(&secret.c, coins);
    poly_unpack_pk(&secret.other, pk);
    poly_ntt(&secret.r, &secret.c);
    poly_multiply(&secret.r, &secret.other, &secret.r);
    poly_inverse_ntt(&secret.c, &secret.r);
    poly_e8_encode(&secret.other, m);
    add_message(&secret.c, &secret.other, coins + NOISE_BYTES, &secret.r);
    poly_pack_ct(ct, &secret.c);
    ct_wipe(&secret, sizeof secret);
}

#if PARAM_Q2 == PARAM_Q
/* One transform is enough, so the back ends have nothing to add. */
void poly_mul_q2(poly *c, const poly *f) {
    poly secret[2];
    poly_ntt(&secret[0], f);
    poly_ntt(&secret[1], c);
    poly_montgomery(&secret[0], &secret[0]);
    poly_multiply(&secret[1], &secret[0], &secret[1]);
    poly_inverse_ntt(c, &secret[1]);
    for (int i = 0; i < VECTORS; i++) {
        WRITE(c)[i] = lanes_canonical(READ(c)[i]);
    }
    ct_wipe(secret, sizeof secret);
}
#endif

void pke_decrypt(uint8_t m[MESSAGE_BYTES], const uint8_t sk[PKE_SK_BYTES],
                 const uint8_t ct[CT_BYTES]) {
    struct {
        poly c;
        poly f;
    } secret;

    poly_unpack_ct(&secret.c, ct);
    poly_unpack_sk(&secret.f, sk);
    reflect(&secret.f);
    poly_mul_q2(&secret.c, &secret.f);
    poly_e8_decode(m, &secret.c);
    ct_wipe(&secret, sizeof secret);
}

#endif
