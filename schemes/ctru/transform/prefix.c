/* The Fujisaki-Okamoto transform with prefix hashing and implicit rejection, over SHAKE128 and
 * SHA3-512. The secret key is the PKE's, then pk, then z. */
#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"
#include "pke.h"

enum { ID_BYTES = 33, SK_PK = PKE_SK_BYTES, SK_Z = SK_PK + PK_BYTES };

_Static_assert(SK_Z + SEED_BYTES == CRYPTO_SECRETKEYBYTES, "sizes.sk must hold f, pk and z");

typedef struct {
    uint8_t m[MESSAGE_BYTES];
    struct {
        uint8_t key[SEED_BYTES];
        uint8_t rho[SEED_BYTES];
    } h;
    uint8_t coins[COIN_BYTES];
} encryption;

static keccak_job job_xof(uint8_t *out, size_t length, const uint8_t seed[SEED_BYTES]) {
    return (keccak_job){
        .function = SHAKE128, .in = {{seed, SEED_BYTES}}, .out = out, .out_length = length};
}

/* Fills `e` from its message. The jobs already in the batch run beside these two. */
static void encrypt_message(uint8_t ct[CT_BYTES], encryption *e, const uint8_t pk[PK_BYTES],
                            keccak_batch *batch) {
    keccak_job xof = job_xof(e->coins, COIN_BYTES, e->h.rho);
    xof.after = keccak_add(batch, (keccak_job){.function = SHA3_512,
                                               .in = {{pk, ID_BYTES}, {e->m, MESSAGE_BYTES}},
                                               .out = &e->h,
                                               .out_length = sizeof e->h});
    keccak_add(batch, xof);
    keccak_run(batch);
    pke_encrypt(ct, pk, e->m, e->coins);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t coins[KEY_COIN_BYTES];
    do {
        randombytes(coins, SEED_BYTES);
        keccak_run_one(job_xof(coins, KEY_COIN_BYTES, coins));
    } while (!pke_keypair(pk, sk, coins));
    memcpy(sk + SK_PK, pk, PK_BYTES);
    randombytes(sk + SK_Z, SEED_BYTES);
    ct_wipe(coins, sizeof coins);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    encryption e;
    randombytes(e.coins, SEED_BYTES);
    keccak_run_one(job_xof(e.coins, MESSAGE_COIN_BYTES, e.coins));
    pke_sample_message(e.m, e.coins);
    keccak_begin(&batch);
    encrypt_message(ct, &e, pk, &batch);
    memcpy(ss, e.h.key, SEED_BYTES);
    ct_wipe(&e, sizeof e);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    struct {
        encryption e;
        uint8_t ct[CT_BYTES];
        uint8_t id_z[ID_BYTES + SEED_BYTES];
        uint8_t rejection[SEED_BYTES];
    } secret;

    pke_decrypt(secret.e.m, sk, ct);
    memcpy(secret.id_z, sk + SK_PK, ID_BYTES);
    memcpy(secret.id_z + ID_BYTES, sk + SK_Z, SEED_BYTES);
    keccak_begin(&batch);
    keccak_add(&batch, (keccak_job){.function = SHA3_512,
                                    .in = {{secret.id_z, sizeof secret.id_z}, {ct, CT_BYTES}},
                                    .out = secret.rejection,
                                    .out_length = SEED_BYTES});
    encrypt_message(secret.ct, &secret.e, sk + SK_PK, &batch);
    ct_move(secret.e.h.key, secret.rejection, SEED_BYTES, ct_differ(ct, secret.ct, CT_BYTES));
    memcpy(ss, secret.e.h.key, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}
