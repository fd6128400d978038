/* What the transforms of FIPS 203 and of round 3 Kyber share: the hashes H, G and J, and the secret
 * key dk_PKE || pk || H(pk) || z. */
#ifndef MLWE_TRANSFORM_HASHED_KEY_H
#define MLWE_TRANSFORM_HASHED_KEY_H

#include "common/ct.h"
#include "common/kem.h"
#include "pke.h"

enum { SK_PK = PKE_SK_BYTES, SK_HASH = SK_PK + PK_BYTES, SK_Z = SK_HASH + SEED_BYTES };

_Static_assert(SEED_BYTES == 32, "these hashes are for n = 256");
_Static_assert(CRYPTO_BYTES == SEED_BYTES, "sizes.ss must be n / 8");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_Z + SEED_BYTES,
               "sizes.sk must be k n ceil(log2 q) / 8 + sizes.pk + n / 4");

/* The output of G. */
typedef struct {
    uint8_t key[SEED_BYTES];
    uint8_t coins[SEED_BYTES];
} key_and_coins;

static inline keccak_job job_h(uint8_t out[SEED_BYTES], const uint8_t *in, size_t length) {
    return (keccak_job){
        .function = SHA3_256, .in = {{in, length}}, .out = out, .out_length = SEED_BYTES};
}

static inline keccak_job job_g(key_and_coins *out, const uint8_t m[SEED_BYTES],
                               const uint8_t pk_hash[SEED_BYTES], keccak_jobs after) {
    return (keccak_job){.function = SHA3_512,
                        .after = after,
                        .in = {{m, SEED_BYTES}, {pk_hash, SEED_BYTES}},
                        .out = out,
                        .out_length = sizeof *out};
}

/* Round 3 calls it the KDF. */
static inline keccak_job job_j(uint8_t out[SEED_BYTES], const uint8_t key[SEED_BYTES],
                               const uint8_t *in, size_t length) {
    return (keccak_job){.function = SHAKE256,
                        .in = {{key, SEED_BYTES}, {in, length}},
                        .out = out,
                        .out_length = SEED_BYTES};
}

/* Writes pk, and sk up to z, from (rho, sigma) = G(d || domain). */
static inline void derive_keys(uint8_t *pk, uint8_t *sk, const uint8_t d[SEED_BYTES],
                               byte_span domain) {
    uint8_t seeds[2 * SEED_BYTES];
    keccak_run_one((keccak_job){.function = SHA3_512,
                                .in = {{d, SEED_BYTES}, domain},
                                .out = seeds,
                                .out_length = sizeof seeds});
    pke_keypair(pk, sk, seeds);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    keccak_run_one(job_h(sk + SK_HASH, pk, PK_BYTES));
    ct_wipe(seeds, sizeof seeds);
}

/* Decrypts and encrypts again, running `batch` on the way. Returns 0xFF if ct is invalid, else 0.
 */
static inline uint8_t reencrypt(uint8_t key[SEED_BYTES], const uint8_t *ct, const uint8_t *sk,
                                keccak_batch *batch) {
    struct {
        uint8_t ct[CT_BYTES];
        uint8_t m[SEED_BYTES];
        key_and_coins g;
    } secret;
    pke_decrypt(secret.m, sk, ct);
    const keccak_jobs g = keccak_add(batch, job_g(&secret.g, secret.m, sk + SK_HASH, 0));
    pke_encrypt(secret.ct, sk + SK_PK, secret.m, secret.g.coins, batch, g);
    memcpy(key, secret.g.key, SEED_BYTES);
    const uint8_t invalid = ct_differ(ct, secret.ct, CT_BYTES);
    ct_wipe(&secret, sizeof secret);
    return invalid;
}

#endif
