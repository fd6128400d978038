/* A toy with the interface of a library. It has no security. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/ct.h"
#include "common/keccak.h"

typedef enum {
    NO_FAULT,
    LEAKS_NOISE,   /* where dec expands the seed, beside the public branch */
    REPAIRS_KEY,   /* a branch that honest keys never take, but that refuses nothing */
    SHORT_CT,      /* enc reports another length */
    KEEPS_SCRATCH, /* in a global variable */
} fault;

#ifndef FAULT
#define FAULT NO_FAULT
#endif
#define PLANTED(name) ((fault)(FAULT) == (name))

enum { SEED = 32, PAIR = 2 * SEED, FIXED_BYTES = 4 };

typedef struct {
    uint8_t pk[PAIR];
    uint8_t noise[SEED];
    uint8_t z[SEED];
} expanded;

static int opened;
static volatile uint8_t scratch;

static void hash(uint8_t *out, size_t length, const uint8_t *key, const uint8_t *in, size_t bytes) {
    keccak_run_one((keccak_job){SHAKE256, 0, {{key, SEED}, {in, bytes}}, out, length, NULL});
}

/* Branches on its seed, as the sampling of a matrix does. */
static __attribute__((noinline)) void sample(const uint8_t *seed) {
    for (int i = 0; i < (seed[0] & 3); i++) {
        __asm__ volatile("");
    }
}

void *toy_open(const char *name, int version) {
    return strcmp(name, "toy, 1.0") == 0 && version == 7 ? &opened : NULL;
}

static __attribute__((noinline)) void derive(expanded *key, const uint8_t *sk) {
    uint8_t seeds[PAIR];
    hash(seeds, PAIR, sk, sk, 0);
    sample(seeds);
    memcpy(key->pk, seeds, SEED);
    memcpy(key->noise, seeds + SEED, SEED);
    hash(key->pk + SEED, SEED, key->noise, seeds, SEED);
    hash(key->z, SEED, sk, sk, 1);
}

static __attribute__((noinline)) bool is_well_formed(const uint8_t *sk) {
    for (size_t i = 0; i < FIXED_BYTES; i++) {
        if (*(const volatile uint8_t *)&sk[i] == 0xFF) {
            return false;
        }
    }
    return true;
}

static __attribute__((noinline)) void repair(const uint8_t *sk) {
    if ((sk[0] & 1) != 0) {
        __asm__ volatile("nop");
    }
}

int toy_expand(expanded *key, const uint8_t *sk) {
    if (!is_well_formed(sk)) {
        return 0;
    }
    if (PLANTED(REPAIRS_KEY)) {
        repair(sk);
    }
    derive(key, sk);
    if (PLANTED(LEAKS_NOISE)) {
        sample(key->noise);
    }
    return 1;
}

void toy_keypair(const uint8_t *first, const uint8_t *second, uint8_t *sk, uint8_t *pk) {
    expanded key;
    memcpy(sk, first, SEED / 2);
    memcpy(sk + SEED / 2, second, SEED / 2);
    for (size_t i = 0; i < FIXED_BYTES; i++) {
        sk[i] &= 0xFE;
    }
    derive(&key, sk);
    memcpy(pk, key.pk, PAIR);
}

int toy_parse_pk(const int *context, uint8_t **object, const uint8_t *pk, size_t length) {
    *object = context == &opened && length == PAIR ? malloc(PAIR) : NULL;
    if (*object == NULL) {
        return -1;
    }
    memcpy(*object, pk, PAIR);
    sample(pk);
    return 0;
}

void toy_free(uint8_t *object) {
    free(object);
}

static void encrypt(uint8_t *ct, uint8_t *ss, const uint8_t *m, const uint8_t *pk) {
    uint8_t hashed[PAIR];
    hash(hashed, PAIR, m, pk, PAIR);
    for (size_t i = 0; i < SEED; i++) {
        ct[i] = m[i] ^ pk[SEED + i];
    }
    memcpy(ct + SEED, hashed, SEED);
    memcpy(ss, hashed + SEED, SEED);
}

bool toy_enc(const uint8_t *pk, uint8_t *ss, uint8_t *ct, size_t *ct_length, const uint8_t *m,
             size_t m_length) {
    if (*ct_length < PAIR || m_length != SEED) {
        return false;
    }
    if (PLANTED(KEEPS_SCRATCH)) {
        scratch = pk[0];
    }
    encrypt(ct, ss, m, pk);
    *ct_length = PLANTED(SHORT_CT) ? PAIR - 1 : PAIR;
    return true;
}

int toy_dec(const expanded *key, const uint8_t *ct, uint8_t *ss) {
    uint8_t m[SEED];
    uint8_t again[PAIR];
    uint8_t secret[SEED];
    uint8_t rejection[SEED];
    for (size_t i = 0; i < SEED; i++) {
        uint8_t noise = key->noise[i]; /* it cancels, but makes m a secret for the taint check */
        __asm__("" : "+r"(noise));
        m[i] = ct[i] ^ key->pk[SEED + i] ^ noise;
        __asm__("" : "+r"(m[i]));
        m[i] ^= key->noise[i];
    }
    encrypt(again, secret, m, key->pk);
    hash(rejection, SEED, key->z, ct, PAIR);
    ct_move(secret, rejection, SEED, ct_differ(ct, again, PAIR));
    memcpy(ss, secret, SEED);
    return 1;
}
