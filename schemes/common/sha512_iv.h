/* The initial value of SHA-512, which BLAKE2b shares; SHA-256 takes the upper halves. */
#ifndef KEMBENCH_SHA512_IV_H
#define KEMBENCH_SHA512_IV_H

#include <stdint.h>

/* The first 64 fractional bits of the square roots of the first 8 primes. */
static const uint64_t SHA512_IV[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

#endif
