/* A message on its carriers, and back. Besides its vector.h, the includer defines:
 *
 *   bits_from(block, b)   LANES bits of a block, from bit b on
 *   lane_bit(bits)        those bits as masks, one in each lane
 *   magnitude(x)          |x|
 */
#ifndef NEV_VECTOR_MESSAGE_H
#define NEV_VECTOR_MESSAGE_H

#include "carriers.h"
#include "common/simd/lanes.h"
#include "poly.h"

void poly_add_message(poly *a, const uint8_t m[SEED_BYTES]) {
    for (int b = 0; b < MESSAGE_BITS; b += LANES) {
        const lanes value = lanes_and(lane_bit(bits_from(m, b)), splat(HALF));
        UNROLL
        for (int i = 0; i < K; i++) {
            int16_t *c = a->c + CARRIER(b, i);
            store_carriers(c, lanes_add(load_carriers(c), value));
        }
    }
}

void poly_pt2noise(poly *a, const uint8_t shares[SHARE_BYTES], const uint8_t m[SEED_BYTES]) {
    for (int b = 0; b < MESSAGE_BITS; b += LANES) {
        lanes rest = bits_from(m, b);
        UNROLL
        for (int i = 0; i < K; i++) {
            const lanes plus = bits_from(shares + 2 * i * SEED_BYTES, b);
            rest = lanes_xor(rest, plus);
            const lanes minus = i < K - 1 ? bits_from(shares + (2 * i + 1) * SEED_BYTES, b) : rest;
            rest = lanes_xor(rest, minus);
            store_carriers(a->c + CARRIER(b, i), lanes_sub(lane_bit(minus), lane_bit(plus)));
        }
    }
}

/* -1 for each of the LANES bits from b on that is 1. */
static ALWAYS_INLINE lanes decide(const poly *a, int b) {
    lanes sum = splat(0);
    UNROLL
    for (int i = 0; i < K; i++) {
        const lanes x = lanes_sub(canonical(load_carriers(a->c + CARRIER(b, i))), splat(HALF));
        /* Only 0 lies beyond q/2 from 1/2, at -(q + 1)/2, which is (q - 1)/2. */
        sum = lanes_add(sum, lanes_min(magnitude(x), splat(Q / 2)));
    }
    return lanes_less(sum, splat(DECODING_THRESHOLD));
}

#endif
