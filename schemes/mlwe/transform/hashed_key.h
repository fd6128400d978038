/* What the transforms that hash the public key share: the hashes H, G and J, and the secret key
 * dk_PKE || pk || H(pk) || z. For 64-byte messages, the hashes are those of section 7.1 of Shen,
 * He, Liang, Wang and Zhao, "OSKR/OKAI". */
#ifndef MLWE_TRANSFORM_HASHED_KEY_H
#define MLWE_TRANSFORM_HASHED_KEY_H

#include "common/ct.h"
#include "common/kem.h"
#include "pke.h"

enum {
    HASH_BYTES = MESSAGE_BYTES, /* also z, and the key that G gives */
    SK_PK = PKE_SK_BYTES,
    SK_HASH = SK_PK + PK_BYTES,
    SK_Z = SK_HASH + HASH_BYTES,
};

_Static_assert(HASH_BYTES == 32 || HASH_BYTES == 64, "n dm must be 256 or 512");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_Z + HASH_BYTES,
               "sizes.sk must be k n ceil(log2 q) / 8 + sizes.pk + n dm / 4");

/* The output of G. */
typedef struct {
    uint8_t key[HASH_BYTES];
    uint8_t coins[SEED_BYTES];
} key_and_coins;

static inline keccak_job job_h(uint8_t out[HASH_BYTES], const uint8_t *in, size_t length) {
    return (keccak_job){.function = HASH_BYTES == 32 ? SHA3_256 : SHA3_512,
                        .in = {{in, length}},
                        .out = out,
                        .out_length = HASH_BYTES};
}

static inline keccak_function function_g(size_t out_length) {
    return out_length == 64 ? SHA3_512 : SHAKE256;
}

static inline keccak_job job_g(key_and_coins *out, const uint8_t m[MESSAGE_BYTES],
                               const uint8_t pk_hash[HASH_BYTES], keccak_jobs after) {
    return (keccak_job){.function = function_g(sizeof *out),
                        .after = after,
                        .in = {{m, MESSAGE_BYTES}, {pk_hash, HASH_BYTES}},
                        .out = out,
                        .out_length = sizeof *out};
}

/* Round 3 calls it the KDF. */
static inline keccak_job job_j(uint8_t out[CRYPTO_BYTES], const uint8_t key[CRYPTO_BYTES],
                               const uint8_t *in, size_t length) {
    return (keccak_job){.function = SHAKE256,
                        .in = {{key, CRYPTO_BYTES}, {in, length}},
                        .out = out,
                        .out_length = CRYPTO_BYTES};
}

/* Writes pk, and sk up to z, from (rho, sigma) = G(d || domain). */
static inline void derive_keys(uint8_t *pk, uint8_t *sk, const uint8_t d[SEED_BYTES],
                               byte_span domain) {
    uint8_t seeds[2 * SEED_BYTES];
    keccak_run_one((keccak_job){.function = function_g(sizeof seeds),
                                .in = {{d, SEED_BYTES}, domain},
                                .out = seeds,
                                .out_length = sizeof seeds});
#if PKE_HASHES_BESIDE
    pke_keypair_and_hash(pk, sk, seeds, job_h(sk + SK_HASH, pk, PK_BYTES));
#else
    pke_keypair(pk, sk, seeds);
    keccak_run_one(job_h(sk + SK_HASH, pk, PK_BYTES));
#endif
    memcpy(sk + SK_PK, pk, PK_BYTES);
    ct_wipe(seeds, sizeof seeds);
}

/* Known answers depend on whether d and z are drawn in one request or in two. */

static inline void keypair_from_one_draw(uint8_t *pk, uint8_t *sk, byte_span domain) {
    uint8_t d_z[SEED_BYTES + HASH_BYTES];
    randombytes(d_z, sizeof d_z);
    derive_keys(pk, sk, d_z, domain);
    memcpy(sk + SK_Z, d_z + SEED_BYTES, HASH_BYTES);
    ct_wipe(d_z, sizeof d_z);
}

static inline void keypair_from_two_draws(uint8_t *pk, uint8_t *sk) {
    uint8_t d[SEED_BYTES];
    randombytes(d, sizeof d);
    derive_keys(pk, sk, d, (byte_span){NULL, 0});
    randombytes(sk + SK_Z, HASH_BYTES);
    ct_wipe(d, sizeof d);
}

/* Decrypts and encrypts again, running `batch` on the way. Returns 0xFF if ct is invalid, else 0.
 */
static inline uint8_t reencrypt(uint8_t key[HASH_BYTES], const uint8_t *ct, const uint8_t *sk,
                                keccak_batch *batch) {
    struct {
        uint8_t ct[CT_BYTES];
        uint8_t m[MESSAGE_BYTES];
        key_and_coins g;
    } secret;
    pke_decrypt(secret.m, sk, ct);
    const keccak_jobs g = keccak_add(batch, job_g(&secret.g, secret.m, sk + SK_HASH, 0));
    pke_encrypt(secret.ct, sk + SK_PK, secret.m, secret.g.coins, batch, g);
    memcpy(key, secret.g.key, HASH_BYTES);
    const uint8_t invalid = ct_differ(ct, secret.ct, CT_BYTES);
    ct_wipe(&secret, sizeof secret);
    return invalid;
}

#endif
