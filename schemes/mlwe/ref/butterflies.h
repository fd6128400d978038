/* Algorithms 9 and 10 of FIPS 203 for any length and number of layers, both known at compile time.
 * Fewer layers use a prefix of the same table. Give each call a function of its own: inside a loop,
 * gcc unrolls the short layers before it can vectorise them. */
#ifndef MLWE_REF_BUTTERFLIES_H
#define MLWE_REF_BUTTERFLIES_H

#include <stddef.h>

#include "common/repeat.h"
#include "ntt.h"
#include "ref/arithmetic.h"

static const int16_t TWIDDLES[RESIDUES] = {
    REPEAT_128(TWIDDLE, 0),
#if LAYERS > 7
    REPEAT_128(TWIDDLE, 128),
#endif
#if LAYERS > 8
    REPEAT_256(TWIDDLE, 256),
#endif
};

/* |input| < q; output any. */
static ALWAYS_INLINE void forward_layers(int16_t *a, size_t size, int layers) {
    UNROLL
    for (int layer = 1; layer <= layers; layer++) {
        const size_t blocks = (size_t)1 << (layer - 1);
        const size_t length = size >> layer;
        for (size_t block = 0; block < blocks; block++) {
            const int16_t zeta = TWIDDLES[blocks + block];
            int16_t *f = a + 2 * length * block;
            for (size_t j = 0; j < length; j++) {
                const int16_t x = reduce_if(FORWARD_REDUCES(layer), f[j]);
                const int16_t t = multiply(f[j + length], zeta);
                f[j] = (int16_t)(x + t);
                f[j + length] = (int16_t)(x - t);
            }
        }
    }
}

/* |input| < q; |output| < q. The last layer also scales; scale_zeta is scale times ROOT_0. */
static ALWAYS_INLINE void inverse_layers(int16_t *a, size_t size, int layers, int16_t scale,
                                         int16_t scale_zeta) {
    UNROLL
    for (int layer = 1; layer < layers; layer++) {
        const size_t blocks = (size_t)1 << (layers - layer);
        const size_t length = size >> (layers - layer + 1);
        for (size_t block = 0; block < blocks; block++) {
            const int16_t zeta = TWIDDLES[2 * blocks - 1 - block];
            int16_t *f = a + 2 * length * block;
            for (size_t j = 0; j < length; j++) {
                const int16_t x = f[j];
                const int16_t y = f[j + length];
                f[j] = reduce_if(INVERSE_REDUCES(layer), x + y);
                f[j + length] = multiply((int16_t)(y - x), zeta);
            }
        }
    }
    for (size_t j = 0; j < size / 2; j++) {
        const int16_t x = a[j];
        const int16_t y = a[j + size / 2];
        a[j] = multiply((int16_t)(x + y), scale);
        a[j + size / 2] = multiply((int16_t)(y - x), scale_zeta);
    }
}

#endif
