/* SHA-256 and SHA-512 (FIPS 180-4) of a || b. Lengths are public. The output may overlap the
 * input, and an empty span may have a null pointer. */
#ifndef KEMBENCH_SHA2_H
#define KEMBENCH_SHA2_H

#include <stdint.h>

#include "common/bytes.h"

void sha256(uint8_t out[32], byte_span a, byte_span b);
void sha512(uint8_t out[64], byte_span a, byte_span b);

#endif
