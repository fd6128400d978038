/* Kyber.CCAKEM of round 3, with `copies` encryptions under one key. The messages and the whole
 * ciphertext are hashed, and no input is checked. The copies stand or fall together. */
#ifndef MLWE_TRANSFORM_ROUND3_H
#define MLWE_TRANSFORM_ROUND3_H

#include "transform/hashed_key.h" /* kernel code */

static inline void round3_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk, size_t copies) {
    keccak_batch batch;
    uint8_t hash[HASH_BYTES];
    struct {
        uint8_t m[MESSAGE_BYTES];
        key_and_coins g;
        uint8_t keys[CRYPTO_BYTES];
    } secret;

    keccak_begin(&batch);
    keccak_jobs h = keccak_add(&batch, job_h(hash, pk, PK_BYTES));
    for (size_t i = 0; i < copies; i++) {
        randombytes(secret.m, MESSAGE_BYTES);
        h |= keccak_add(&batch, job_h(secret.m, secret.m, MESSAGE_BYTES));
        const keccak_jobs g = keccak_add(&batch, job_g(&secret.g, secret.m, hash, h));
        pke_encrypt(ct + i * CT_BYTES, pk, secret.m, secret.g.coins, &batch, g);
        memcpy(secret.keys + i * HASH_BYTES, secret.g.key, HASH_BYTES);
        h = 0; /* the batch has run, and is empty again */
    }
    keccak_run_one(job_h(hash, ct, copies * CT_BYTES));
    keccak_run_one(job_j(ss, secret.keys, hash, HASH_BYTES));
    ct_wipe(&secret, sizeof secret);
}

static inline void round3_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk, size_t copies) {
    keccak_batch batch;
    uint8_t ct_hash[HASH_BYTES];
    uint8_t keys[CRYPTO_BYTES];
    uint8_t invalid = 0;

    keccak_begin(&batch);
    keccak_add(&batch, job_h(ct_hash, ct, copies * CT_BYTES));
    for (size_t i = 0; i < copies; i++) {
        invalid |= reencrypt(keys + i * HASH_BYTES, ct + i * CT_BYTES, sk, &batch);
    }
    for (size_t i = 0; i < copies; i++) {
        ct_move(keys + i * HASH_BYTES, sk + SK_Z, HASH_BYTES, invalid);
    }
    keccak_run_one(job_j(ss, keys, ct_hash, HASH_BYTES));
    ct_wipe(keys, sizeof keys);
}

#endif
