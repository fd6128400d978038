/* Two faulty decapsulations around the built-in ML-KEM. They differ from it only in rejecting. */
#include <string.h>

#include "common/keccak.h"
#include "common/kem.h"

enum { BYTES = 32, SK_Z = CRYPTO_SECRETKEYBYTES - BYTES, SK_HASH = SK_Z - BYTES };

int disclosed_rejection(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t rejection[BYTES];
    keccak_run_one((keccak_job){
        SHAKE256, 0, {{sk + SK_Z, BYTES}, {ct, CRYPTO_CIPHERTEXTBYTES}}, rejection, BYTES, NULL});
    const int status = crypto_kem_dec(ss, ct, sk);
    return status != 0 || memcmp(ss, rejection, BYTES) == 0;
}

int public_rejection(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    uint8_t key[CRYPTO_SECRETKEYBYTES];
    memcpy(key, sk, SK_Z);
    memcpy(key + SK_Z, sk + SK_HASH, BYTES);
    return crypto_kem_dec(ss, ct, key);
}
