/* A toy with the keys of ML-KEM: pk is packed coefficients and a seed, and sk is z || pk || H(pk).
 * It checks both and wipes its secrets, unless -DFAULT=... says otherwise. */
#include <stdbool.h>

#include "common/ct.h"
#include "common/keccak.h"
#include "common/kem.h"

enum { BYTES = 32, COUNT = 128, WIDTH = 10, Q = 769, PK_SEED = COUNT * WIDTH / 8 };
enum { PK_BYTES = PK_SEED + BYTES, SK_PK = BYTES, SK_HASH = SK_PK + PK_BYTES };

typedef enum {
    NO_FAULT,
    NO_INPUT_CHECKS,
    SKIPS_LAST_COEFFICIENT,
    ACCEPTS_Q,
    COMPARES_HALF_OF_HASH,
    NO_WIPING,
    LEAVES_KEY_IN_DEC,
    ACCEPTS_ANY_CIPHERTEXT,
} fault;

#define PLANTED(name) ((fault)(FAULT) == (name))

static void hash(void *out, size_t length, byte_span first, byte_span second) {
    keccak_run_one((keccak_job){SHAKE256, 0, {first, second}, out, length, NULL});
}

static void wipe(void *secret, size_t length) {
    ct_wipe(secret, PLANTED(NO_WIPING) ? 0 : length);
}

static bool is_canonical(const uint8_t *pk) {
    for (size_t i = 0; i + PLANTED(SKIPS_LAST_COEFFICIENT) < COUNT; i++) {
        const size_t at = WIDTH * i;
        const unsigned value = (pk[at / 8] | (unsigned)pk[at / 8 + 1] << 8) >> at % 8 & 1023;
        if (value >= (PLANTED(ACCEPTS_Q) ? Q + 1 : Q)) {
            return false;
        }
    }
    return true;
}

int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
    uint16_t values[COUNT + BYTES / 2];
    randombytes(sk, BYTES);
    hash(values, sizeof values, (byte_span){sk, BYTES}, (byte_span){NULL, 0});
    memset(pk, 0, PK_SEED);
    for (size_t bit = 0; bit < WIDTH * COUNT; bit++) {
        pk[bit / 8] |= (uint8_t)((values[bit / WIDTH] % Q >> bit % WIDTH & 1) << bit % 8);
    }
    memcpy(pk + PK_SEED, values + COUNT, BYTES);
    memcpy(sk + SK_PK, pk, PK_BYTES);
    hash(sk + SK_HASH, BYTES, (byte_span){pk, PK_BYTES}, (byte_span){NULL, 0});
    return 0;
}

typedef struct {
    uint8_t m[BYTES], tag[BYTES], key[BYTES], z[BYTES], rejection[BYTES];
} secrets;

static void derive(secrets *s, const uint8_t *pk) {
    hash(s->tag, BYTES, (byte_span){s->m, BYTES}, (byte_span){pk, PK_BYTES});
    hash(s->key, BYTES, (byte_span){pk, PK_BYTES}, (byte_span){s->m, BYTES});
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
    secrets s;
    if (!PLANTED(NO_INPUT_CHECKS) && !is_canonical(pk)) {
        return -1;
    }
    randombytes(s.m, BYTES);
    derive(&s, pk);
    for (size_t i = 0; i < BYTES; i++) {
        ct[i] = s.m[i] ^ pk[PK_SEED + i];
    }
    memcpy(ct + BYTES, s.tag, BYTES);
    memcpy(ss, s.key, BYTES);
    wipe(&s, sizeof s);
    return 0;
}

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
    secrets s;
    uint8_t pk_hash[BYTES];
    const uint8_t *pk = sk + SK_PK;
    hash(pk_hash, BYTES, (byte_span){pk, PK_BYTES}, (byte_span){NULL, 0});
    const size_t compared = PLANTED(COMPARES_HALF_OF_HASH) ? BYTES / 2 : BYTES;
    if (!PLANTED(NO_INPUT_CHECKS) && memcmp(pk_hash, sk + SK_HASH, compared) != 0) {
        return -1;
    }
    for (size_t i = 0; i < BYTES; i++) {
        s.m[i] = ct[i] ^ pk[PK_SEED + i];
    }
    derive(&s, pk);
    memcpy(s.z, sk, BYTES);
    hash(s.rejection, BYTES, (byte_span){s.z, BYTES}, (byte_span){ct, 2 * BYTES});
    if (!PLANTED(ACCEPTS_ANY_CIPHERTEXT)) {
        ct_move(s.key, s.rejection, BYTES, ct_differ(ct + BYTES, s.tag, BYTES));
    }
    memcpy(ss, s.key, BYTES);
    wipe(&s, PLANTED(LEAVES_KEY_IN_DEC) ? offsetof(secrets, z) : sizeof s);
    return 0;
}
