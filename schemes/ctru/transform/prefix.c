/* The prefix-hashing transform over this family's PKE, whose coins SHAKE128 expands from seeds. */
#include "pke.h"

#include "common/prefix_transform.h" /* kernel code */

static keccak_job job_xof(uint8_t *out, size_t length, const uint8_t seed[SEED_BYTES]) {
    return (keccak_job){
        .function = SHAKE128, .in = {{seed, SEED_BYTES}}, .out = out, .out_length = length};
}

static void draw_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES]) {
    uint8_t coins[KEY_COIN_BYTES];
    do {
        randombytes(coins, SEED_BYTES);
        keccak_run_one(job_xof(coins, KEY_COIN_BYTES, coins));
    } while (!pke_keypair(pk, sk, coins));
    ct_wipe(coins, sizeof coins);
}

static keccak_jobs draw_message(uint8_t m[MESSAGE_BYTES], keccak_batch *batch) {
    _Static_assert(SEED_BYTES <= MESSAGE_COIN_BYTES, "the coins overwrite their seed");
    uint8_t coins[MESSAGE_COIN_BYTES];
    (void)batch;
    randombytes(coins, SEED_BYTES);
    keccak_run_one(job_xof(coins, MESSAGE_COIN_BYTES, coins));
    pke_sample_message(m, coins);
    ct_wipe(coins, sizeof coins);
    return 0;
}

static void encrypt_with_seed(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES],
                              const uint8_t m[MESSAGE_BYTES], const uint8_t rho[SEED_BYTES],
                              keccak_batch *batch, keccak_jobs after) {
    uint8_t coins[COIN_BYTES];
    keccak_job xof = job_xof(coins, COIN_BYTES, rho);
    xof.after = after;
    keccak_add(batch, xof);
    keccak_run(batch);
    pke_encrypt(ct, pk, m, coins);
    ct_wipe(coins, sizeof coins);
}
