/* Bit i of the message goes into the coefficients i, i + 256, ..., COPIES times in all. */
#include <string.h>

#include "common/ct.h"
#include "poly.h"

void encode(poly *a, const uint8_t m[SEED_BYTES]) {
    *a = (poly){{0}};
    for (int i = 0; i < COPIES * MESSAGE_BITS; i++) {
        const uint32_t bit = m[i / 8 % SEED_BYTES] >> i % 8 & 1U;
        a->c[i] = (int16_t)(ct_barrier(0 - bit) & (Q + 1) / 2);
    }
}

/* A bit is 1 if its copies are on average further than q / 4 from 0. */
void decode(uint8_t m[SEED_BYTES], const poly *a) {
    memset(m, 0, SEED_BYTES);
    for (int i = 0; i < MESSAGE_BITS; i++) {
        int32_t distance = 0;
        for (int copy = 0; copy < COPIES; copy++) {
            distance += distance_from_zero(a->c[i + copy * MESSAGE_BITS]);
        }
        m[i / 8] |= (uint8_t)((uint32_t)(COPIES * Q - 4 * distance) >> 31 << i % 8);
    }
}
