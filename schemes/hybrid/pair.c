/* Keys and ciphertexts are those of the two parts, one after the other. The secret is either their
 * two secrets, or SHA3-256 of those and the ciphertext (Giacon, Heuer and Poettering, "KEM
 * Combiners"). If a part fails, so does the hybrid, with a secret of zeros. */
#include "common/keccak.h"
#include "hybrid.h"

enum { SECRETS = FIRST_SS + SECOND_SS };

int hybrid_randombytes(uint8_t *out, size_t length) {
    return randombytes(out, length);
}

/* No branch: a part that rejects explicitly need not have declassified its status. */
static int combine(uint8_t *ss, uint8_t secrets[SECRETS], const uint8_t *ct, int status) {
#ifdef PARAM_COMBINER_SHA3
    keccak_run_one((keccak_job){.function = SHA3_256,
                                .in = {{secrets, SECRETS}, {ct, CRYPTO_CIPHERTEXTBYTES}},
                                .out = ss,
                                .out_length = CRYPTO_BYTES});
#else
    (void)ct;
    memcpy(ss, secrets, SECRETS);
#endif
    static const uint8_t zeros[CRYPTO_BYTES];
    static const int success = 0;
    const uint8_t failed =
        ct_differ((const uint8_t *)&status, (const uint8_t *)&success, sizeof status);
    ct_move(ss, zeros, CRYPTO_BYTES, failed);
    ct_wipe(secrets, SECRETS);
    return status;
}

int hybrid_keypair(unsigned char *pk, unsigned char *sk) {
    const int status = first_keypair(pk, sk);
    return status | second_keypair(pk + FIRST_PK, sk + FIRST_SK);
}

int hybrid_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    uint8_t secrets[SECRETS] = {0};
    int status = first_enc(ct, secrets, pk);
    status |= second_enc(ct + FIRST_CT, secrets + FIRST_SS, pk + FIRST_PK);
    return combine(ss, secrets, ct, status);
}

int hybrid_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t secrets[SECRETS] = {0};
    int status = first_dec(secrets, ct, sk);
    status |= second_dec(secrets + FIRST_SS, ct + FIRST_CT, sk + FIRST_SK);
    return combine(ss, secrets, ct, status);
}
