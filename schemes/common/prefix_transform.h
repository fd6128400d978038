/* The Fujisaki-Okamoto transform with prefix hashing and implicit rejection, from Liang, Fang,
 * Zheng and Zhao, "Compact and Efficient KEMs over NTRU Lattices". A prefix ID of pk stands in for
 * H(pk):
 *
 *   K || rho = SHA3-512(ID || m), and a rejection gives the first half of SHA3-512(ID || z || ct).
 *
 * The secret key is the PKE's, then pk, then z. The includer has declared pke_decrypt and the sizes
 * PK_BYTES, PKE_SK_BYTES, CT_BYTES, MESSAGE_BYTES and SEED_BYTES. It defines the three functions
 * that are declared here, which wipe what they keep on their stacks. */
#ifndef KEMBENCH_PREFIX_TRANSFORM_H
#define KEMBENCH_PREFIX_TRANSFORM_H

#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"

/* A key pair of the PKE, from randombytes. */
static void draw_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES]);

/* A message, from randombytes. It is ready after the jobs returned, which are added to `batch`. */
static keccak_jobs draw_message(uint8_t m[MESSAGE_BYTES], keccak_batch *batch);

/* Runs `batch`, whose jobs `after` write rho and wait for m, and encrypts m with the seed rho. */
static void encrypt_with_seed(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES],
                              const uint8_t m[MESSAGE_BYTES], const uint8_t rho[SEED_BYTES],
                              keccak_batch *batch, keccak_jobs after);

enum { ID_BYTES = 33, SK_PK = PKE_SK_BYTES, SK_Z = SK_PK + PK_BYTES };

_Static_assert(CRYPTO_SECRETKEYBYTES == SK_Z + SEED_BYTES,
               "sizes.sk must hold the PKE's secret key, sizes.pk and 32 bytes of z");

typedef struct {
    uint8_t m[MESSAGE_BYTES];
    struct {
        uint8_t key[SEED_BYTES];
        uint8_t rho[SEED_BYTES];
    } derived;
} encapsulation;

static keccak_job job_h(void *out, size_t length, byte_span first, byte_span second) {
    return (keccak_job){
        .function = SHA3_512, .in = {first, second}, .out = out, .out_length = length};
}

/* Derives the key and the ciphertext from e->m, which the jobs `after` of `batch` may write. */
static void encapsulate(uint8_t ct[CT_BYTES], encapsulation *e, const uint8_t pk[PK_BYTES],
                        keccak_batch *batch, keccak_jobs after) {
    keccak_job h = job_h(&e->derived, sizeof e->derived, (byte_span){pk, ID_BYTES},
                         (byte_span){e->m, MESSAGE_BYTES});
    h.after = after;
    const keccak_jobs derived = keccak_add(batch, h);
    encrypt_with_seed(ct, pk, e->m, e->derived.rho, batch, derived);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    draw_keypair(pk, sk);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    randombytes(sk + SK_Z, SEED_BYTES);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    encapsulation secret;

    keccak_begin(&batch);
    const keccak_jobs message = draw_message(secret.m, &batch);
    encapsulate(ct, &secret, pk, &batch, message);
    memcpy(ss, secret.derived.key, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    struct {
        encapsulation e;
        uint8_t ct[CT_BYTES];
        uint8_t id_and_z[ID_BYTES + SEED_BYTES];
        uint8_t rejection[SEED_BYTES];
    } secret;

    pke_decrypt(secret.e.m, sk, ct);
    memcpy(secret.id_and_z, sk + SK_PK, ID_BYTES);
    memcpy(secret.id_and_z + ID_BYTES, sk + SK_Z, SEED_BYTES);
    keccak_begin(&batch);
    keccak_add(&batch, job_h(secret.rejection, SEED_BYTES,
                             (byte_span){secret.id_and_z, sizeof secret.id_and_z},
                             (byte_span){ct, CT_BYTES}));
    encapsulate(secret.ct, &secret.e, sk + SK_PK, &batch, 0);
    ct_move(secret.e.derived.key, secret.rejection, SEED_BYTES, ct_differ(ct, secret.ct, CT_BYTES));
    memcpy(ss, secret.e.derived.key, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}

#endif
