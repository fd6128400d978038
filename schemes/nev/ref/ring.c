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

void poly_ntt(poly *a) {
    for (int16_t *c = a->c; c < a->c + N; c += SLOTS) {
        int block = 1;
        for (int distance = SLOTS / 2; distance >= 1; distance >>= 1) {
            for (int start = 0; start < SLOTS; start += 2 * distance) {
                const lane twiddle = TWIDDLES[block++];
                for (int i = start; i < start + distance; i++) {
                    const lane t = multiply(c[i + distance], twiddle);
                    c[i + distance] = subtract(c[i], t);
                    c[i] = add(c[i], t);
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
        int block = SLOTS - 1;
        for (int distance = 1; distance < SLOTS; distance <<= 1) {
            for (int start = 0; start < SLOTS; start += 2 * distance) {
                const lane twiddle = TWIDDLES[block--];
                for (int i = start; i < start + distance; i++) {
                    const lane sum = add(c[i], c[i + distance]);
                    c[i + distance] = multiply(subtract(c[i + distance], c[i]), twiddle);
                    c[i] = sum;
                    if (distance == REDUCING_DISTANCE) {
                        c[i] = reduce(sum);
                    }
                }
            }
        }
    }
}
