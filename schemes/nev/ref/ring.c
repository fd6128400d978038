/* The partial NTT, and the arithmetic of residues.h one slot at a time. */
#include "common/repeat.h"
#include "ntt.h"

typedef int16_t lane;
enum { WIDTH = 1 };

static ALWAYS_INLINE lane load(const int16_t *from) {
    return *from;
}

static ALWAYS_INLINE void store(int16_t *to, lane x) {
    *to = x;
}

static ALWAYS_INLINE lane constant(int value) {
    return (lane)value;
}

static ALWAYS_INLINE lane add(lane a, lane b) {
    return (lane)(a + b);
}

static ALWAYS_INLINE lane subtract(lane a, lane b) {
    return (lane)(a - b);
}

static ALWAYS_INLINE lane multiply(lane a, lane b) {
    return mod_multiply(a, b, (int16_t)(b * Q_INVERSE), Q);
}

static ALWAYS_INLINE lane reduce(lane x) {
    return mod_reduce(x, Q, Q_BARRETT);
}

static ALWAYS_INLINE bool has_zero(lane x) {
    return ((uint32_t)(uint16_t)x - 1) >> 31;
}

#include "residues.h"

static const int16_t TWIDDLES[SLOTS] = {REPEAT_128(TWIDDLE, 0)};

/* The layers are unrolled, so that the compiler knows each distance. */
void poly_ntt(poly *a) {
    for (int16_t *c = a->c; c < a->c + N; c += SLOTS) {
        UNROLL
        for (int layer = 0; layer < LAYERS; layer++) {
            const int distance = SLOTS / 2 >> layer;
            for (int block = 0; block < 1 << layer; block++) {
                const lane twiddle = TWIDDLES[(1 << layer) + block];
                int16_t *x = c + 2 * distance * block;
                for (int i = 0; i < distance; i++) {
                    const lane t = multiply(x[i + distance], twiddle);
                    x[i + distance] = subtract(x[i], t);
                    x[i] = add(x[i], t);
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
                const lane twiddle = TWIDDLES[(2 << layer) - 1 - block];
                int16_t *x = c + 2 * distance * block;
                for (int i = 0; i < distance; i++) {
                    const lane sum = add(x[i], x[i + distance]);
                    x[i + distance] = multiply(subtract(x[i + distance], x[i]), twiddle);
                    x[i] = sum;
                    if (distance == REDUCING_DISTANCE) {
                        x[i] = reduce(sum);
                    }
                }
            }
        }
    }
}
