/* As many bits for each coefficient as q has. Include the back end's vector.h first. */
#ifndef NEV_VECTOR_UNCOMPRESSED_H
#define NEV_VECTOR_UNCOMPRESSED_H

#include "common/simd/fields.h"
#include "poly.h"

/* Every vector but the last has at least STEP more bytes after it. */
enum { STEP = LANES / 8 * Q_BITS, LAST = N / LANES - 1 };

_Static_assert(POLY_BYTES == N / 8 * Q_BITS, "uncompressed, sizes.pk must be n ceil(log2 q) / 8");

void poly_encode(uint8_t out[POLY_BYTES], const poly *a) {
    for (int i = 0; i < LAST; i++) {
        lanes_pack(out + i * STEP, 0, 2 * STEP, Q_BITS, canonical(lanes_load(a->c + i * LANES)));
    }
    lanes_pack(out, LAST * STEP, POLY_BYTES, Q_BITS, canonical(lanes_load(a->c + LAST * LANES)));
}

void poly_decode(poly *a, const uint8_t in[POLY_BYTES]) {
    for (int i = 0; i < LAST; i++) {
        lanes_store(a->c + i * LANES, lanes_unpack(in + i * STEP, 0, 2 * STEP, Q_BITS));
    }
    lanes_store(a->c + LAST * LANES, lanes_unpack(in, LAST * STEP, POLY_BYTES, Q_BITS));
}

#endif
