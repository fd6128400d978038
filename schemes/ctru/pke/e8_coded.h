/* All of CTRU, CNTR and NTRU alone but the step in which they differ: how h r and the message
 * become c. */
#ifndef CTRU_PKE_E8_CODED_H
#define CTRU_PKE_E8_CODED_H

#include "pke.h"
#include "pke/public_key.h" /* kernel code */
#include "spills.h"

#ifdef PARAM_ECC_NONE
#include "bits.h" /* kernel code */
#define poly_encode poly_bits_encode
#define poly_decode poly_bits_decode
#else
#define poly_encode poly_e8_encode
#define poly_decode poly_e8_decode
#endif

/* Replaces h r, at most KEY_PRODUCT in magnitude, by c in [0, q2). `codeword` holds masks, and
 * `scratch` is wiped afterwards. */
static void add_message(poly *hr, const poly *codeword, const uint8_t *coins, poly *scratch);

/* To [0, q2), for any x. */
static ALWAYS_INLINE lanes compress(lanes x) {
    return lanes_round(x, ENCRYPTION_MODULUS, Q2);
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
    const bool invertible = derive_public_key(pk, &keys, coins);
    reflect(&keys.f);
    poly_pack_sk(sk, &keys.f);
    wipe_spills(INVERT_FRAME_BYTES);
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
        poly scratch;
        poly other;
    } secret;

    sample_secret(&secret.c, coins);
    times_key(&secret.c, pk, &secret.other, &secret.scratch);
    poly_encode(&secret.other, m);
    add_message(&secret.c, &secret.other, coins + SECRET_BYTES, &secret.scratch);
    poly_pack_ct(ct, &secret.c);
    wipe_spills(KERNEL_FRAME_BYTES);
    ct_wipe(&secret, sizeof secret);
}

#if PARAM_Q2 == PARAM_Q && defined(PARAM_NTT_NONE)
void poly_mul_q2(poly *c, const poly *f) {
    poly_mul_q(c, f);
}
#elif PARAM_Q2 == PARAM_Q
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
    wipe_spills(KERNEL_FRAME_BYTES);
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
#if PRODUCT_MODULUS != PARAM_Q2
    for (int i = 0; i < VECTORS; i++) {
        WRITE(&secret.c)[i] = lanes_and(READ(&secret.c)[i], splat(Q2 - 1));
    }
#endif
    poly_decode(m, &secret.c);
    wipe_spills(KERNEL_FRAME_BYTES);
    ct_wipe(&secret, sizeof secret);
}

#endif
