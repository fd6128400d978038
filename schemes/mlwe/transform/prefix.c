/* The prefix-hashing transform over K-PKE, which expands its seeds itself. */
#include "pke.h"

#include "common/prefix_transform.h" /* kernel code */

_Static_assert(MESSAGE_BYTES == 32, "these hashes are for n = 256 and dm = 1");
ASSERT_ENCAPSULATIONS(1);

static void draw_keypair(uint8_t pk[PK_BYTES], uint8_t sk[PKE_SK_BYTES]) {
    uint8_t seeds[2 * SEED_BYTES];
    randombytes(seeds, SEED_BYTES);
    keccak_run_one(job_h(seeds, sizeof seeds, (byte_span){seeds, SEED_BYTES}, (byte_span){0}));
    pke_keypair(pk, sk, seeds);
    ct_wipe(seeds, sizeof seeds);
}

static keccak_jobs draw_message(uint8_t m[MESSAGE_BYTES], keccak_batch *batch) {
    randombytes(m, MESSAGE_BYTES);
    const keccak_job xof = {
        .function = SHAKE128, .in = {{m, MESSAGE_BYTES}}, .out = m, .out_length = MESSAGE_BYTES};
    return keccak_add(batch, xof);
}

static void encrypt_with_seed(uint8_t ct[CT_BYTES], const uint8_t pk[PK_BYTES],
                              const uint8_t m[MESSAGE_BYTES], const uint8_t rho[SEED_BYTES],
                              keccak_batch *batch, keccak_jobs after) {
    pke_encrypt(ct, pk, m, rho, batch, after);
}
