/* Kyber.CCAKEM of round 3: the message and the ciphertext are hashed, and no input is checked. */
#include "transform/hashed_key.h"

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t d[SEED_BYTES];
    randombytes(d, sizeof d);
    derive_keys(pk, sk, d, (byte_span){NULL, 0});
    randombytes(sk + SK_Z, SEED_BYTES);
    ct_wipe(d, sizeof d);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    uint8_t hash[SEED_BYTES];
    struct {
        uint8_t m[SEED_BYTES];
        key_and_coins g;
    } secret;

    randombytes(secret.m, SEED_BYTES);
    keccak_begin(&batch);
    keccak_jobs h = keccak_add(&batch, job_h(hash, pk, PK_BYTES));
    h |= keccak_add(&batch, job_h(secret.m, secret.m, SEED_BYTES));
    const keccak_jobs g = keccak_add(&batch, job_g(&secret.g, secret.m, hash, h));
    pke_encrypt(ct, pk, secret.m, secret.g.coins, &batch, g);

    keccak_run_one(job_h(hash, ct, CT_BYTES));
    keccak_run_one(job_j(ss, secret.g.key, hash, SEED_BYTES));
    ct_wipe(&secret, sizeof secret);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    uint8_t ct_hash[SEED_BYTES];
    uint8_t key[SEED_BYTES];

    keccak_begin(&batch);
    keccak_add(&batch, job_h(ct_hash, ct, CT_BYTES));
    const uint8_t invalid = reencrypt(key, ct, sk, &batch);
    ct_move(key, sk + SK_Z, SEED_BYTES, invalid);
    keccak_run_one(job_j(ss, key, ct_hash, SEED_BYTES));
    ct_wipe(key, sizeof key);
    return 0;
}
