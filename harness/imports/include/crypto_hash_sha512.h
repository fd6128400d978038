/* SUPERCOP's subroutine, for a folder without a tree. */
#ifndef KEMBENCH_CRYPTO_HASH_SHA512_H
#define KEMBENCH_CRYPTO_HASH_SHA512_H

#include "common/sha2.h"

#define crypto_hash_sha512_BYTES 64

static inline int crypto_hash_sha512(uint8_t *out, const uint8_t *in, unsigned long long length) {
    sha512(out, (byte_span){in, length}, (byte_span){NULL, 0});
    return 0;
}

#endif
