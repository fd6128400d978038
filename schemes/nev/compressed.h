/* The compressed form of section 6.5. Five coefficients c_i share a little-endian word of 48 bits.
 * With H the sum of (c_i >> 3) 97^i, bit 0 is bit 32 of H, bits 3i + 1 to 3i + 3 are c_i mod 8, and
 * bits 16 to 47 are the rest of H. The last n mod 5 coefficients take 10 bits each.
 *
 * Decoding does not reduce the top digit of H, which is at most 97. */
#ifndef NEV_COMPRESSED_H
#define NEV_COMPRESSED_H

#include <string.h>

#include "common/bytes.h"
#include "common/ct.h"
#include "poly.h"

enum {
    BASE = 97,
    GROUP = 5,
    GROUP_BYTES = 6,
    GROUPS = N / GROUP,
    TAIL = N % GROUP,
    TAIL_BYTES = (TAIL * Q_BITS + 7) / 8,
};

_Static_assert(Q <= 8 * BASE && 8 * BASE + 7 <= FIELD_BOUND,
               "the compressed packing needs q = 641 or 769");
_Static_assert(POLY_BYTES == GROUPS * GROUP_BYTES + TAIL_BYTES,
               "compressed, sizes.pk must be 615 for n = 512 and 1229 for n = 1024");

static ALWAYS_INLINE void encode_tail(uint8_t out[POLY_BYTES], const poly *a) {
    uint64_t word = 0;
    for (int i = 0; i < TAIL; i++) {
        const int16_t c = mod_nonnegative(mod_reduce(a->c[N - TAIL + i], Q, Q_BARRETT), Q);
        /* Without the barrier, clang vectorises this with a load under a secret opmask. */
        word |= (uint64_t)ct_barrier((uint16_t)c) << (i * Q_BITS);
    }
    memcpy(out + POLY_BYTES - TAIL_BYTES, &word, TAIL_BYTES);
}

static ALWAYS_INLINE void decode_tail(poly *a, const uint8_t in[POLY_BYTES]) {
    const uint64_t word = load_le64(in + POLY_BYTES - 8) >> (64 - 8 * TAIL_BYTES);
    for (int i = 0; i < TAIL; i++) {
        a->c[N - TAIL + i] = (int16_t)(word >> (i * Q_BITS) & FIELD_BOUND);
    }
}

#endif
