/* The transform of each part of a polynomial. */
#include "ref/butterflies.h"

void poly_ntt(poly *a) {
    for (size_t part = 0; part < PARTS; part++) {
        forward_layers(a->c + part * PART, PART, LAYERS);
    }
}

void poly_inverse_ntt(poly *a) {
    for (size_t part = 0; part < PARTS; part++) {
        inverse_layers(a->c + part * PART, PART, LAYERS, SCALE, SCALE_ZETA);
    }
}
