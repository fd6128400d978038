/* The hashes with which schemes commonly bind a secret key to its public key. */
#ifndef KEMBENCH_DIGESTS_H
#define KEMBENCH_DIGESTS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { DIGESTS_BYTES = 32 + 64 + 32 + 64 + 64 + 64 };

/* SHA-256, SHA-512, SHA3-256, SHA3-512, SHAKE128 and SHAKE256 of a || b, one after another. */
void common_digests(uint8_t out[DIGESTS_BYTES], const uint8_t *a, size_t a_length, const uint8_t *b,
                    size_t b_length);

#ifdef __cplusplus
}
#endif

#endif
