/* NEV-KEM: the transform of section 3.3, with implicit rejection. Without the countermeasures of
 * section 6.4, H2 takes the message alone, and its first half is the session key. */
#include "common/kem.h"

#include "common/ct.h"
#include "common/keccak_ways.h"
#include "pke.h"

enum {
    MULTI_TARGET = PARAM_MULTI_TARGET,
    PK_HASH_BYTES = MULTI_TARGET ? SEED_BYTES : 0,
    SK_PK = POLY_BYTES,
    SK_HASH = SK_PK + POLY_BYTES,
    SK_S = SK_HASH + PK_HASH_BYTES,
};

/* Decapsulation needs H3(key, c) or H3(s, c). It chooses first and hashes once, unless both can
 * ride in free Keccak ways beside the two streams of noise, of which the ternary one is long. With
 * eight ways, a permutation of four costs no more than a single one, so short streams do too. */
#if KECCAK_WAYS >= 4 && defined(PARAM_HASH_SHA3) && defined(PARAM_PRG_SHAKE) &&                    \
    (defined(PARAM_PLAINTEXT_PT2POLY) || KECCAK_WAYS >= 8)
enum { HASHES_BOTH = 1 };
#else
enum { HASHES_BOTH = 0 };
#endif

_Static_assert(CRYPTO_BYTES == SEED_BYTES, "sizes.ss must be 32");
_Static_assert(CRYPTO_SECRETKEYBYTES == SK_S + SEED_BYTES,
               "sizes.sk must be 2 sizes.pk + 64 with multi_target, and 32 less without");

/* The output of H2. */
typedef struct {
    uint8_t key[SEED_BYTES];
    uint8_t rho[SEED_BYTES];
} key_and_coins;

static keccak_jobs schedule_h1(keccak_batch *batch, uint8_t out[SEED_BYTES], const uint8_t *in,
                               size_t length) {
    return hash_schedule(batch, 0, out, SEED_BYTES, (byte_span){in, length}, (byte_span){in, 0});
}

static keccak_jobs schedule_h2(keccak_batch *batch, keccak_jobs after, key_and_coins *out,
                               const uint8_t m[SEED_BYTES], const uint8_t *pk_hash) {
    return hash_schedule(batch, after, out, sizeof *out, (byte_span){m, SEED_BYTES},
                         (byte_span){pk_hash, PK_HASH_BYTES});
}

static void schedule_h3(keccak_batch *batch, keccak_jobs after, uint8_t out[SEED_BYTES],
                        const uint8_t key[SEED_BYTES], const uint8_t ct[POLY_BYTES]) {
    hash_schedule(batch, after, out, SEED_BYTES, (byte_span){key, SEED_BYTES},
                  (byte_span){ct, POLY_BYTES});
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    keccak_batch batch;
    struct {
        uint8_t coins[SEED_BYTES];
        uint8_t sigma[SEED_BYTES];
    } secret;

    randombytes(secret.coins, SEED_BYTES);
    keccak_begin(&batch);
    schedule_h1(&batch, secret.sigma, secret.coins, SEED_BYTES);
    hash_finish(&batch);
    pke_keypair(pk, sk, secret.sigma);
    memcpy(sk + SK_PK, pk, POLY_BYTES);
    if (MULTI_TARGET) {
        schedule_h1(&batch, sk + SK_HASH, pk, POLY_BYTES);
        hash_finish(&batch);
    }
    randombytes(sk + SK_S, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    keccak_batch batch;
    uint8_t pk_hash[SEED_BYTES] = {0};
    struct {
        uint8_t m[SEED_BYTES];
        key_and_coins derived;
    } secret;

    randombytes(secret.m, SEED_BYTES);
    keccak_begin(&batch);
    if (MULTI_TARGET) {
        schedule_h1(&batch, pk_hash, pk, POLY_BYTES);
        hash_finish(&batch);
    }
    schedule_h2(&batch, 0, &secret.derived, secret.m, pk_hash);
    hash_finish(&batch);
    pke_encrypt(ct, pk, secret.m, secret.derived.rho, &batch, 0);
    if (MULTI_TARGET) {
        schedule_h3(&batch, 0, ss, secret.derived.key, ct);
        hash_finish(&batch);
    } else {
        memcpy(ss, secret.derived.key, SEED_BYTES);
    }
    ct_wipe(&secret, sizeof secret);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    keccak_batch batch;
    struct {
        uint8_t ct[POLY_BYTES];
        uint8_t m[SEED_BYTES];
        key_and_coins derived;
        uint8_t key[SEED_BYTES];
        uint8_t rejection[SEED_BYTES];
    } secret;
    uint8_t *key = secret.derived.key;
    const uint8_t *rejection = sk + SK_S;

    pke_decrypt(secret.m, sk, ct);
    keccak_begin(&batch);
    const keccak_jobs h2 = schedule_h2(&batch, 0, &secret.derived, secret.m, sk + SK_HASH);
    if (MULTI_TARGET && HASHES_BOTH) {
        schedule_h3(&batch, h2, secret.key, key, ct);
        key = secret.key;
    }
    if (!MULTI_TARGET || HASHES_BOTH) {
        /* With the countermeasures, a head start would only slow H2 down. */
        schedule_h3(&batch, MULTI_TARGET ? h2 : 0, secret.rejection, rejection, ct);
        rejection = secret.rejection;
    }
    pke_encrypt(secret.ct, sk + SK_PK, secret.m, secret.derived.rho, &batch, h2);

    /* Bytes are compared, because several strings decode to the same polynomial. */
    ct_move(key, rejection, SEED_BYTES, ct_differ(ct, secret.ct, POLY_BYTES));
    if (MULTI_TARGET && !HASHES_BOTH) {
        schedule_h3(&batch, 0, secret.key, key, ct);
        hash_finish(&batch);
        key = secret.key;
    }
    memcpy(ss, key, SEED_BYTES);
    ct_wipe(&secret, sizeof secret);
    return 0;
}
