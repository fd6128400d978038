/* Noise and messages, from bytes and back. */
#include <string.h>

#include "common/ct.h"
#include "poly.h"

/* The barrier keeps the compiler from branching on a value that it knows to be 0 or 1. */
static ALWAYS_INLINE int bit(uint8_t byte, int j) {
    return (int)ct_barrier(byte >> j & 1U);
}

void poly_sample_binomial(poly *a, const uint8_t in[BINOMIAL_BYTES]) {
    for (int i = 0; i < BINOMIAL_BYTES; i++) {
        UNROLL
        for (int j = 0; j < 4; j++) {
            a->c[4 * i + j] = (int16_t)((in[i] >> 2 * j & 1) - (in[i] >> (2 * j + 1) & 1));
        }
    }
}

void poly_sample_ternary(poly *a, const uint8_t in[TERNARY_BYTES]) {
    for (int i = 0; i < N; i += 4) {
        uint32_t fraction;
        memcpy(&fraction, in + i, sizeof fraction);
        UNROLL
        for (int j = 0; j < 4; j++) {
            const uint64_t product = 6 * (uint64_t)fraction;
            const uint32_t digit = ct_barrier((uint32_t)(product >> 32));
            fraction = (uint32_t)product;
            a->c[i + j] = (int16_t)(1 - (int)((digit + 7) >> 3) - (int)((digit + 3) >> 3));
        }
    }
}

void poly_add_message(poly *a, const uint8_t m[SEED_BYTES]) {
    for (int b = 0; b < MESSAGE_BITS; b += 8) {
        UNROLL
        for (int j = 0; j < 8; j++) {
            const int value = HALF * bit(m[b / 8], j);
            for (int i = 0; i < K; i++) {
                int16_t *c = a->c + CARRIER(b, i) + j;
                *c = (int16_t)(*c + value);
            }
        }
    }
}

void poly_pt2noise(poly *a, const uint8_t shares[SHARE_BYTES], const uint8_t m[SEED_BYTES]) {
    for (int b = 0; b < MESSAGE_BITS; b += 8) {
        const uint8_t *column = shares + b / 8;
        uint8_t rest = m[b / 8];
        for (int i = 0; i < K; i++) {
            const uint8_t plus = column[2 * i * SEED_BYTES];
            const uint8_t minus = i < K - 1 ? column[(2 * i + 1) * SEED_BYTES] : rest ^ plus;
            rest ^= plus ^ minus;
            UNROLL
            for (int j = 0; j < 8; j++) {
                a->c[CARRIER(b, i) + j] = (int16_t)(bit(plus, j) - bit(minus, j));
            }
        }
    }
}

/* |x - 1/2|, centred modulo q. */
static ALWAYS_INLINE int16_t distance_from_half(int16_t x) {
    const int16_t residue = mod_nonnegative(mod_reduce(x, Q, Q_BARRETT), Q);
    const int16_t offset = (int16_t)(residue - HALF);
    const int16_t sign = (int16_t)(offset >> 15);
    /* Only 0 lies beyond q/2 from 1/2, at -(q + 1)/2, which is (q - 1)/2. */
    return (int16_t)((offset ^ sign) - sign + ((int16_t)(residue - 1) >> 15));
}

void poly_to_message(uint8_t m[SEED_BYTES], const poly *a) {
    int16_t sums[B];
    for (int b = 0; b < MESSAGE_BITS; b += B) {
        memset(sums, 0, sizeof sums);
        for (int i = 0; i < K; i++) {
            const int16_t *carriers = a->c + CARRIER(b, i);
            for (int j = 0; j < B; j++) {
                sums[j] = (int16_t)(sums[j] + distance_from_half(carriers[j]));
            }
        }
        for (int start = 0; start < B; start += 8) {
            uint32_t byte = 0;
            for (int j = 0; j < 8; j++) {
                byte |= ct_barrier((uint32_t)(sums[start + j] - DECODING_THRESHOLD) >> 31) << j;
            }
            m[(b + start) / 8] = (uint8_t)byte;
        }
    }
    ct_wipe(sums, sizeof sums);
}
