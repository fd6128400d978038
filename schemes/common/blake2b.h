/* Unkeyed BLAKE2b (RFC 7693). Lengths are public. The output may overlap the input, and an empty
 * span may have a null pointer. */
#ifndef KEMBENCH_BLAKE2B_H
#define KEMBENCH_BLAKE2B_H

#include <stddef.h>
#include <stdint.h>

#include "common/bytes.h"

/* The digest of a || b. out_length is 1 to 64 and is hashed in, so no digest is a prefix of a
 * longer one. */
void blake2b(uint8_t *out, size_t out_length, byte_span a, byte_span b);

/* The first `length` bytes of BLAKE2b-512(seed || nonce || le32(i)) for i = 0, 1, ..., 2^32 - 1.
 * The vector back ends need blake2b.c too. */
void blake2b_stream(uint8_t *out, size_t length, const uint8_t seed[32], uint8_t nonce);

typedef struct {
    uint8_t *out;
    size_t length;
} blake2b_output;

/* The streams of `count` successive nonces, from `nonce` on. Their blocks share vectors, so this is
 * faster than one call for each. */
void blake2b_streams(const blake2b_output *outputs, size_t count, const uint8_t seed[32],
                     uint8_t nonce);

#endif
