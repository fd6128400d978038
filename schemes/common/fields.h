/* Little-endian bit fields of a compile-time width d <= 16. Eight fields fill d bytes. */
#ifndef KEMBENCH_FIELDS_H
#define KEMBENCH_FIELDS_H

#include <stdint.h>

#include "common/compiler.h"

/* Each value must lie in [0, 2^d). */
static ALWAYS_INLINE void fields_pack8(uint8_t *out, const int16_t values[8], int d) {
    uint32_t pending = 0;
    int bits = 0;
    UNROLL
    for (int i = 0; i < 8; i++) {
        pending |= (uint32_t)(uint16_t)values[i] << bits;
        for (bits += d; bits >= 8; bits -= 8) {
            *out++ = (uint8_t)pending;
            pending >>= 8;
        }
    }
}

static ALWAYS_INLINE void fields_unpack8(int16_t values[8], const uint8_t *in, int d) {
    uint32_t pending = 0;
    int bits = 0;
    UNROLL
    for (int i = 0; i < 8; i++) {
        for (; bits < d; bits += 8) {
            pending |= (uint32_t)*in++ << bits;
        }
        values[i] = (int16_t)(pending & ((1U << d) - 1));
        pending >>= d;
        bits -= d;
    }
}

#endif
