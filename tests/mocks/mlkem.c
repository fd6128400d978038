/* Linked with mlkem768/ref, in which randombytes is renamed to given_coins. */
#include "mlkem.h"

#include <string.h>

int crypto_kem_keypair(uint8_t *pk, uint8_t *sk);
int crypto_kem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk);
int crypto_kem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk);

static _Thread_local const uint8_t *next_coins;

int given_coins(uint8_t *out, size_t length) {
    memcpy(out, next_coins, length);
    next_coins += length;
    return 0;
}

void no_declassify(const void *value, unsigned long long length) {
    (void)value;
    (void)length;
}

int mlkem_keypair(uint8_t *pk, uint8_t *sk, const uint8_t *coins) {
    next_coins = coins;
    return crypto_kem_keypair(pk, sk);
}

int mlkem_enc(uint8_t *ct, uint8_t *ss, const uint8_t *pk, const uint8_t *coins) {
    next_coins = coins;
    return crypto_kem_enc(ct, ss, pk);
}

int mlkem_dec(uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    return crypto_kem_dec(ss, ct, sk);
}

void copy_bytes(uint8_t *to, const uint8_t *from, size_t length) {
    memcpy(to, from, length);
}

int expand_seed(uint8_t *sk, const uint8_t *seed) {
    uint8_t pk[PK_BYTES];
    return mlkem_keypair(pk, sk, seed);
}

void swap_halves(uint8_t *seed) {
    for (size_t i = 0; i < SEED_BYTES / 2; i++) {
        const uint8_t first = seed[i];
        seed[i] = seed[SEED_BYTES / 2 + i];
        seed[SEED_BYTES / 2 + i] = first;
    }
}

int expand_swapped_seed(uint8_t *sk, const uint8_t *swapped) {
    uint8_t seed[SEED_BYTES];
    memcpy(seed, swapped, sizeof seed);
    swap_halves(seed);
    return expand_seed(sk, seed);
}
