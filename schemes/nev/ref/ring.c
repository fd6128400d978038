/* The partial NTT, and the arithmetic of residues.h one slot at a time. */
#include "common/simd/ref.h"

#include "common/repeat.h"
#include "ntt.h"

static ALWAYS_INLINE lanes multiply(lanes a, lanes b) {
    return mod_multiply(a, b, (int16_t)(b * Q_INVERSE), Q);
}

static ALWAYS_INLINE lanes reduce(lanes x) {
    return mod_reduce(x, Q, Q_BARRETT);
}

#include "residues.h" /* kernel code */

static const int16_t TWIDDLES[SLOTS] = {REPEAT_SLOTS(TWIDDLE, 0)};

/* The layers are unrolled, so that the compiler knows each distance. */
void poly_ntt(poly *a) {
    for (int16_t *c = a->c; c < a->c + N; c += SLOTS) {
        UNROLL
        for (int layer = 0; layer < LAYERS; layer++) {
            const int distance = SLOTS / 2 >> layer;
            for (int block = 0; block < 1 << layer; block++) {
                const lanes twiddle = TWIDDLES[(1 << layer) + block];
                int16_t *x = c + 2 * distance * block;
                for (int i = 0; i < distance; i++) {
                    const lanes t = multiply(x[i + distance], twiddle);
                    x[i + distance] = lanes_sub(x[i], t);
                    x[i] = lanes_add(x[i], t);
                }
            }
        }
    }
}

/* The inverse of a block's factor is minus that of its mirror image within the layer. */
void poly_inverse_ntt(poly *a) {
    for (int i = 0; i < N; i++) {
        a->c[i] = multiply(a->c[i], SCALE);
    }
    for (int16_t *c = a->c; c < a->c + N; c += SLOTS) {
        UNROLL
        for (int layer = LAYERS - 1; layer >= 0; layer--) {
            const int distance = SLOTS / 2 >> layer;
            for (int block = 0; block < 1 << layer; block++) {
                const lanes twiddle = TWIDDLES[(2 << layer) - 1 - block];
                int16_t *x = c + 2 * distance * block;
                for (int i = 0; i < distance; i++) {
                    const lanes sum = lanes_add(x[i], x[i + distance]);
                    x[i + distance] = multiply(lanes_sub(x[i + distance], x[i]), twiddle);
                    x[i] = sum;
                    if (INVERSE_REDUCES(LAYERS - 1 - layer)) {
                        x[i] = reduce(sum);
                    }
                }
            }
        }
    }
}
