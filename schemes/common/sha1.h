/* SHA-1 (FIPS 180-4) of a || b, for historical schemes: it does not resist collisions. Lengths are
 * public. The output may overlap the input, and an empty span may have a null pointer. */
#ifndef KEMBENCH_SHA1_H
#define KEMBENCH_SHA1_H

#include <stdint.h>

#include "common/bytes.h"

void sha1(uint8_t out[20], byte_span a, byte_span b);

#endif
