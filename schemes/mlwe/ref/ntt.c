/* The transform of each part of a polynomial. */
#include "ref/butterflies.h" /* kernel code */

static NEVER_INLINE void forward_part(int16_t f[PART]) {
    forward_layers(f, PART, LAYERS);
}

static NEVER_INLINE void inverse_part(int16_t f[PART]) {
    inverse_layers(f, PART, LAYERS, SCALE, SCALE_ZETA);
}

void poly_ntt(poly *a) {
    for (size_t part = 0; part < PARTS; part++) {
        forward_part(a->c + part * PART);
    }
}

void poly_inverse_ntt(poly *a) {
    for (size_t part = 0; part < PARTS; part++) {
        inverse_part(a->c + part * PART);
    }
}
