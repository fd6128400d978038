/* NTTRU's transform, over AES-256 in counter mode and SHA-512. A rejection gives -1 and a zero key.
 * The secret key is the PKE's, then pk. The includer defines FIRST_COUNTER_BLOCK. */
#ifndef CTRU_TRANSFORM_EXPLICIT_H
#define CTRU_TRANSFORM_EXPLICIT_H

#include "common/aes.h"
#include "common/ct.h"
#include "common/kem.h"
#include "common/sha2.h"
#include "pke.h"

enum { SK_PK = PKE_SK_BYTES };

_Static_assert(SK_PK + PK_BYTES == CRYPTO_SECRETKEYBYTES, "sizes.sk must hold f and pk");
_Static_assert(MESSAGE_COIN_BYTES <= COIN_BYTES, "the two kinds of coins share a buffer");

typedef struct {
    uint8_t m[MESSAGE_BYTES];
    uint8_t key_rho[2 * SEED_BYTES];
    uint8_t coins[COIN_BYTES];
} encryption;

/* The seed may lie in the output. */
static void aes_xof(uint8_t *out, size_t length, const uint8_t seed[SEED_BYTES]) {
    static const uint8_t iv[16] = {FIRST_COUNTER_BLOCK};
    aes256_key key;
    aes256_expand(&key, seed);
    aes256_ctr(out, length, &key, iv);
    ct_wipe(&key, sizeof key);
}

/* Fills `e` from its message. */
static void encrypt_message(uint8_t ct[CT_BYTES], encryption *e, const uint8_t pk[PK_BYTES]) {
    sha512(e->key_rho, (byte_span){e->m, MESSAGE_BYTES}, (byte_span){e->m, 0});
    aes_xof(e->coins, COIN_BYTES, e->key_rho + SEED_BYTES);
    pke_encrypt(ct, pk, e->m, e->coins);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t coins[KEY_COIN_BYTES];
    do {
        randombytes(coins, SEED_BYTES);
        aes_xof(coins, KEY_COIN_BYTES, coins);
    } while (!pke_keypair(pk, sk, coins));
    memcpy(sk + SK_PK, pk, PK_BYTES);
    ct_wipe(coins, sizeof coins);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    encryption e;
    randombytes(e.coins, SEED_BYTES);
    aes_xof(e.coins, MESSAGE_COIN_BYTES, e.coins);
    pke_sample_message(e.m, e.coins);
    encrypt_message(ct, &e, pk);
    memcpy(ss, e.key_rho, SEED_BYTES);
    ct_wipe(&e, sizeof e);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    struct {
        encryption e;
        uint8_t ct[CT_BYTES];
    } secret;

    pke_decrypt(secret.e.m, sk, ct);
    encrypt_message(secret.ct, &secret.e, sk + SK_PK);
    const uint8_t invalid = ct_differ(ct, secret.ct, CT_BYTES);
    for (int i = 0; i < SEED_BYTES; i++) {
        ss[i] = secret.e.key_rho[i] & (uint8_t)~invalid;
    }
    ct_wipe(&secret, sizeof secret);
    return -(invalid & 1);
}

#endif
