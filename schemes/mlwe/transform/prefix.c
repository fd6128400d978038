/* The prefix-hashing transform of Liang, Fang, Zheng and Zhao, "Compact and Efficient KEMs over
 * NTRU Lattices": a prefix ID of pk stands in for H(pk), and sk is dk_PKE || pk || z. */
#include "common/ct.h"
#include "common/kem.h"
#include "pke.h"

enum { ID_BYTES = 33, SK_PK = PKE_SK_BYTES, SK_Z = SK_PK + PK_BYTES };

_Static_assert(MESSAGE_BYTES == 32, "these hashes are for n = 256 and dm = 1");
ASSERT_ENCAPSULATIONS(1);
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_Z + SEED_BYTES,
               "sizes.sk must be k n ceil(log2 q) / 8 + sizes.pk + n / 8");

typedef struct {
    uint8_t m[SEED_BYTES];
    uint8_t key_and_coins[2 * SEED_BYTES];
} encapsulation;

static keccak_job job_h(uint8_t *out, size_t length, byte_span first, byte_span second) {
    return (keccak_job){
        .function = SHA3_512, .in = {first, second}, .out = out, .out_length = length};
}

/* Derives the key and the ciphertext from e->m, which the jobs `after` of `batch` may write. */
static void encapsulate(uint8_t ct[CT_BYTES], encapsulation *e, const uint8_t pk[PK_BYTES],
                        keccak_batch *batch, keccak_jobs after) {
    keccak_job h = job_h(e->key_and_coins, sizeof e->key_and_coins, (byte_span){pk, ID_BYTES},
                         (byte_span){e->m, SEED_BYTES});
    h.after = after;
    const keccak_jobs coins = keccak_add(batch, h);
    pke_encrypt(ct, pk, e->m, e->key_and_coins + SEED_BYTES, batch, coins);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint8_t seeds[2 * SEED_BYTES];
    randombytes(seeds, SEED_BYTES);
    keccak_run_one(job_h(seeds, sizeof seeds, (byte_span){seeds, SEED_BYTES}, (byte_span){0}));
    pke_keypair(pk, sk, seeds);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    randombytes(sk + SK_Z, SEED_BYTES);
    ct_wipe(seeds, sizeof seeds);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    encapsulation secret;

    randombytes(secret.m, SEED_BYTES);
    keccak_begin(&batch);
    const keccak_jobs m = keccak_add(&batch, (keccak_job){.function = SHAKE128,
                                                          .in = {{secret.m, SEED_BYTES}},
                                                          .out = secret.m,
                                                          .out_length = SEED_BYTES});
    encapsulate(ct, &secret, pk, &batch, m);
    memcpy(ss, secret.key_and_coins, SEED_BYTES);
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

    memcpy(secret.id_and_z, sk + SK_PK, ID_BYTES);
    memcpy(secret.id_and_z + ID_BYTES, sk + SK_Z, SEED_BYTES);
    keccak_begin(&batch);
    keccak_add(&batch, job_h(secret.rejection, SEED_BYTES,
                             (byte_span){secret.id_and_z, sizeof secret.id_and_z},
                             (byte_span){ct, CT_BYTES}));
    pke_decrypt(secret.e.m, sk, ct);
    encapsulate(secret.ct, &secret.e, sk + SK_PK, &batch, 0);
    ct_move(secret.e.key_and_coins, secret.rejection, SEED_BYTES,
            ct_differ(ct, secret.ct, CT_BYTES));
    memcpy(ss, secret.e.key_and_coins, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}
