/* ML-KEM: Algorithms 16 to 21 of FIPS 203, with the input checks of sections 7.2 and 7.3.
 * A refused key gives -1 and zeroed outputs. */
#include "public_key.h"
#include "transform/hashed_key.h" /* kernel code */

_Static_assert(MESSAGE_BYTES == 32, "FIPS 203 has n = 256 and dm = 1");
ASSERT_ENCAPSULATIONS(1);

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    const uint8_t rank = K;
    keypair_from_one_draw(pk, sk, (byte_span){&rank, 1});
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    uint8_t pk_hash[SEED_BYTES];
    struct {
        uint8_t m[SEED_BYTES];
        key_and_coins g;
    } secret;

    if (!public_key_is_canonical(pk)) {
        memset(ct, 0, CT_BYTES);
        memset(ss, 0, SEED_BYTES);
        return -1;
    }
    randombytes(secret.m, SEED_BYTES);
    keccak_begin(&batch);
    const keccak_jobs h = keccak_add(&batch, job_h(pk_hash, pk, PK_BYTES));
    const keccak_jobs g = keccak_add(&batch, job_g(&secret.g, secret.m, pk_hash, h));
    pke_encrypt(ct, pk, secret.m, secret.g.coins, &batch, g);
    memcpy(ss, secret.g.key, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    uint8_t pk_hash[SEED_BYTES];
    struct {
        uint8_t key[SEED_BYTES];
        uint8_t rejection[SEED_BYTES];
    } secret;

    /* The hash check shares its permutations with the rest, so its verdict comes last. */
    keccak_begin(&batch);
    keccak_add(&batch, job_h(pk_hash, sk + SK_PK, PK_BYTES));
    keccak_add(&batch, job_j(secret.rejection, sk + SK_Z, ct, CT_BYTES));
    const uint8_t invalid = reencrypt(secret.key, ct, sk, &batch);
    ct_move(secret.key, secret.rejection, SEED_BYTES, invalid);

    const bool refused = memcmp(pk_hash, sk + SK_HASH, SEED_BYTES) != 0; /* both are public */
    if (refused) {
        memset(ss, 0, SEED_BYTES);
    } else {
        memcpy(ss, secret.key, SEED_BYTES);
    }
    ct_wipe(&secret, sizeof secret);
    return refused ? -1 : 0;
}
