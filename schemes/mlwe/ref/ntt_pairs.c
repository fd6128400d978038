/* Algorithms 9 to 12 of FIPS 203. */
#include "ntt_pairs.h"

#include <stddef.h>

#include "common/repeat.h"

static const int16_t TWIDDLES[N / 2] = {REPEAT_128(TWIDDLE, 0)};
static const int16_t GAMMAS[N / 2] = {REPEAT_128(PREPARE_GAMMA, 0)};

static ALWAYS_INLINE int16_t multiply(int16_t a, int16_t w) {
    return mod_multiply(a, w, (int16_t)(w * Q_INVERSE), Q);
}

static ALWAYS_INLINE int16_t reduce_if(bool needed, int x) {
    return (int16_t)(needed ? mod_reduce((int16_t)x, Q, Q_BARRETT) : x);
}

void poly_ntt(poly *a) {
    UNROLL
    for (int layer = 1; layer <= LAYERS; layer++) {
        const size_t blocks = (size_t)1 << (layer - 1);
        const size_t length = N >> layer;
        for (size_t block = 0; block < blocks; block++) {
            const int16_t zeta = TWIDDLES[blocks + block];
            int16_t *f = a->c + 2 * length * block;
            for (size_t j = 0; j < length; j++) {
                const int16_t x = reduce_if(FORWARD_REDUCES(layer), f[j]);
                const int16_t t = multiply(f[j + length], zeta);
                f[j] = (int16_t)(x + t);
                f[j + length] = (int16_t)(x - t);
            }
        }
    }
}

void poly_inverse_ntt(poly *a) {
    UNROLL
    for (int layer = 1; layer < LAYERS; layer++) {
        const size_t blocks = N >> (layer + 1);
        const size_t length = (size_t)1 << layer;
        for (size_t block = 0; block < blocks; block++) {
            const int16_t zeta = TWIDDLES[2 * blocks - 1 - block];
            int16_t *f = a->c + 2 * length * block;
            for (size_t j = 0; j < length; j++) {
                const int16_t x = f[j];
                const int16_t y = f[j + length];
                f[j] = reduce_if(INVERSE_REDUCES(layer), x + y);
                f[j + length] = multiply((int16_t)(y - x), zeta);
            }
        }
    }
    for (size_t j = 0; j < N / 2; j++) {
        const int16_t x = a->c[j];
        const int16_t y = a->c[j + N / 2];
        a->c[j] = multiply((int16_t)(x + y), SCALE);
        a->c[j + N / 2] = multiply((int16_t)(y - x), SCALE_ZETA);
    }
}

/* A factor holds, times R, all the even coefficients, the odd ones, and gamma times the odd ones.
 */
enum { EVEN = 0, ODD = N / 2, TWISTED = N };

void poly_prepare(poly_factor *factor, const poly *a) {
    for (size_t i = 0; i < N / 2; i++) {
        factor->c[EVEN + i] = multiply(a->c[2 * i], PREPARE);
        factor->c[ODD + i] = multiply(a->c[2 * i + 1], PREPARE);
        factor->c[TWISTED + i] = multiply(a->c[2 * i + 1], GAMMAS[i]);
    }
}

void poly_dot(poly *restrict r, const poly a[K], const poly_factor b[K]) {
    for (size_t i = 0; i < N / 2; i++) {
        int32_t c0 = 0;
        int32_t c1 = 0;
        UNROLL
        for (size_t j = 0; j < K; j++) {
            const int16_t a0 = a[j].c[2 * i];
            const int16_t a1 = a[j].c[2 * i + 1];
            c0 += a0 * b[j].c[EVEN + i] + a1 * b[j].c[TWISTED + i];
            c1 += a0 * b[j].c[ODD + i] + a1 * b[j].c[EVEN + i];
        }
        r->c[2 * i] = reduce_if(DOT_BOUND >= (int)Q, mod_divide_by_r(c0, Q, Q_INVERSE));
        r->c[2 * i + 1] = reduce_if(DOT_BOUND >= (int)Q, mod_divide_by_r(c1, Q, Q_INVERSE));
    }
}
