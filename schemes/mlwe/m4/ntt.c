/* Algorithms 9 and 10 of FIPS 203 on pairs, up to two layers to a pass over memory. A product is
 * below q/2, so the schedule of reductions in ntt.h holds with room to spare. */
#include "common/repeat.h"
#include "m4/arithmetic.h"

#define ZETA(i) PLANTARD(TIMES_ZETA(1, i))

static const int32_t ZETAS[RESIDUES] = {REPEAT_128(ZETA, 0)};

static ALWAYS_INLINE void forward(pair *x, pair *y, int32_t zeta, int layer) {
    const pair kept = reduce_if(FORWARD_REDUCES(layer), *x);
    const pair t = multiply(*y, zeta);
    *x = __sadd16(kept, t);
    *y = __ssub16(kept, t);
}

static ALWAYS_INLINE void inverse(pair *x, pair *y, int32_t zeta, int layer) {
    const pair sum = __sadd16(*x, *y);
    *y = multiply(__ssub16(*y, *x), zeta);
    *x = reduce_if(INVERSE_REDUCES(layer), sum);
}

/* The layers `layer` and `layer + 1`. */
static ALWAYS_INLINE void forward_two(pair *f, int layer) {
    const int blocks = 1 << (layer - 1);
    const int step = PAIRS / 4 / blocks;
    for (int i = blocks; i < 2 * blocks; i++, f += 3 * step) {
        const int32_t zetas[] = {ZETAS[i], ZETAS[2 * i], ZETAS[2 * i + 1]};
        for (int j = 0; j < step; j++, f++) {
            pair a[] = {f[0], f[step], f[2 * step], f[3 * step]};
            forward(&a[0], &a[2], zetas[0], layer);
            forward(&a[1], &a[3], zetas[0], layer);
            forward(&a[0], &a[1], zetas[1], layer + 1);
            forward(&a[2], &a[3], zetas[2], layer + 1);
            UNROLL
            for (int k = 0; k < 4; k++) {
                f[k * step] = a[k];
            }
        }
    }
}

static ALWAYS_INLINE void inverse_two(pair *f, int layer) {
    const int blocks = 1 << (LAYERS - layer - 1);
    const int step = PAIRS / 4 / blocks;
    for (int i = 2 * blocks - 1; i >= blocks; i--, f += 3 * step) {
        const int32_t zetas[] = {ZETAS[2 * i + 1], ZETAS[2 * i], ZETAS[i]};
        for (int j = 0; j < step; j++, f++) {
            pair a[] = {f[0], f[step], f[2 * step], f[3 * step]};
            inverse(&a[0], &a[1], zetas[0], layer);
            inverse(&a[2], &a[3], zetas[1], layer);
            inverse(&a[0], &a[2], zetas[2], layer + 1);
            inverse(&a[1], &a[3], zetas[2], layer + 1);
            UNROLL
            for (int k = 0; k < 4; k++) {
                f[k * step] = a[k];
            }
        }
    }
}

static NEVER_INLINE void forward_part(pair f[PAIRS]) {
    for (int j = 0; j < PAIRS / 2; j++) {
        forward(&f[j], &f[j + PAIRS / 2], ZETA(1), 1);
    }
    forward_two(f, 2);
    forward_two(f, 4);
    forward_two(f, 6);
}

/* The last layer also scales. */
static NEVER_INLINE void inverse_part(pair f[PAIRS]) {
    inverse_two(f, 1);
    inverse_two(f, 3);
    inverse_two(f, 5);
    for (int j = 0; j < PAIRS / 2; j++) {
        const pair x = f[j];
        const pair y = f[j + PAIRS / 2];
        f[j] = multiply(__sadd16(x, y), PLANTARD(ONE_OVER_RESIDUES));
        f[j + PAIRS / 2] = multiply(__ssub16(y, x), PLANTARD(ONE_OVER_RESIDUES * ROOT_0 % Q));
    }
}

void poly_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        forward_part((pair *)a->c + part * PAIRS);
    }
}

void poly_inverse_ntt(poly *a) {
    for (int part = 0; part < PARTS; part++) {
        inverse_part((pair *)a->c + part * PAIRS);
    }
}
