/* The transform of Aigis-enc: the coins are H(m || H(pk)), and the key is H(m || H(pk) || H(c)),
 * with z in place of m on rejection. No input is checked. */
#include "transform/hashed_key.h" /* kernel code */

_Static_assert(DM == 1, "H gives both messages and coins, so dm must be 1");
ASSERT_ENCAPSULATIONS(1);

/* The input of the last hash. The first two fields are that of the coins. */
typedef struct {
    uint8_t m[HASH_BYTES];
    uint8_t pk_hash[HASH_BYTES];
    uint8_t ct_hash[HASH_BYTES];
} transcript;

/* The jobs `after` of `batch` may write t->m and t->pk_hash. */
static void encrypt(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES], const transcript *t,
                    keccak_batch *batch, keccak_jobs after) {
    uint8_t coins[SEED_BYTES];
    keccak_job h = job_h(coins, (const uint8_t *)t, offsetof(transcript, ct_hash));
    h.after = after;
    pke_encrypt(ct, pk, t->m, coins, batch, keccak_add(batch, h));
    ct_wipe(coins, sizeof coins);
}

/* Derives the key, and wipes t. */
static void finish(uint8_t ss[HASH_BYTES], transcript *t) {
    keccak_run_one(job_h(ss, (const uint8_t *)t, sizeof *t));
    ct_wipe(t, sizeof *t);
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    keypair_from_one_draw(pk, sk, (byte_span){NULL, 0});
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    transcript t;

    randombytes(t.m, sizeof t.m);
    keccak_begin(&batch);
    keccak_jobs h = keccak_add(&batch, job_h(t.pk_hash, pk, PK_BYTES));
    h |= keccak_add(&batch, job_h(t.m, t.m, sizeof t.m));
    encrypt(ct, pk, &t, &batch, h);
    keccak_run_one(job_h(t.ct_hash, ct, CT_BYTES));
    finish(ss, &t);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    transcript t;
    uint8_t again[CT_BYTES];

    keccak_begin(&batch);
    keccak_add(&batch, job_h(t.ct_hash, ct, CT_BYTES));
    pke_decrypt(t.m, sk, ct);
    memcpy(t.pk_hash, sk + SK_HASH, HASH_BYTES);
    encrypt(again, sk + SK_PK, &t, &batch, 0);
    ct_move(t.m, sk + SK_Z, HASH_BYTES, ct_differ(ct, again, CT_BYTES));
    finish(ss, &t);
    ct_wipe(again, sizeof again);
    return 0;
}
