/* AES-256 (FIPS 197) in counter mode. Lengths are public. */
#ifndef KEMBENCH_AES_H
#define KEMBENCH_AES_H

#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>

enum { AES256_ROUNDS = 14 };

/* The round keys, in the form of whichever back end is linked. The caller wipes a secret one. */
typedef union {
    uint64_t sliced[AES256_ROUNDS + 1][8];
    alignas(16) uint8_t bytes[AES256_ROUNDS + 1][16];
} aes256_key;

void aes256_expand(aes256_key *expanded, const uint8_t key[32]);

/* The key stream, from the encryption of iv on. The last 4 bytes of iv count big-endian, modulo
 * 2^32. */
void aes256_ctr(uint8_t *out, size_t length, const aes256_key *key, const uint8_t iv[16]);

#endif
