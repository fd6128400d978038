/* Ternary noise of any density, for sparse secrets and for the mask of a public key. */
#ifndef CTRU_SPARSE_H
#define CTRU_SPARSE_H

#include "rows.h"

/* From a byte each: the low bit is the sign, and the other seven are below `density` if the
 * coefficient is not zero. */
static ALWAYS_INLINE void poly_sample_ternary(poly *a, const uint8_t in[N], int density) {
    for (int i = 0; i < VECTORS; i++) {
        const lanes byte = lanes_load_bytes(in + i * LANES);
        const lanes sign = lanes_sub(splat(1), lanes_and(lanes_add(byte, byte), splat(2)));
        WRITE(a)[i] = lanes_and(sign, lanes_less(byte, splat(2 * density)));
    }
}

#endif
