/* Loops over coefficients, which compilers vectorise for either back end. */
#include "poly.h"

void poly_encode(uint8_t *restrict bytes, const poly *restrict a) {
    for (size_t i = 0; i < N; i++) {
        if (COEFFICIENT_BYTES == 2) {
            bytes[2 * i] = (uint8_t)(a->c[i] >> 8);
        }
        bytes[COEFFICIENT_BYTES * (i + 1) - 1] = (uint8_t)a->c[i];
    }
}

bool poly_decode(poly *restrict a, const uint8_t *restrict bytes) {
    uint16_t changed = 0;
    for (size_t i = 0; i < N; i++) {
        const uint16_t high = COEFFICIENT_BYTES == 2 ? bytes[2 * i] : 0;
        const uint16_t x = (uint16_t)(high << 8 | bytes[COEFFICIENT_BYTES * (i + 1) - 1]);
        a->c[i] = residue(x);
        changed |= x ^ (uint16_t)a->c[i];
    }
    for (size_t i = N; i < PADDED; i++) {
        a->c[i] = 0;
    }
    return changed == 0;
}

void poly_add(poly *restrict c, const poly *restrict a) {
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = mod_nonnegative((int16_t)(c->c[i] + a->c[i] - Q), Q);
    }
}

void poly_subtract(poly *restrict c, const poly *restrict a) {
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = mod_nonnegative((int16_t)(c->c[i] - a->c[i]), Q);
    }
}

void poly_double_and_add(poly *restrict c, const poly *restrict a) {
    for (size_t i = 0; i < PADDED; i++) {
        c->c[i] = residue((uint16_t)(a->c[i] + 2 * c->c[i]));
    }
}
