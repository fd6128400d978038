/* The sampler and the order of residues of NTTRU. */
#include "codec.h"
#include "ternary.h"

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    for (int i = 0; i < NOISE_BYTES; i++) {
        a->c[2 * i] = (int16_t)(TERNARY_PLUS_1(in[i] & 15) - 1);
        a->c[2 * i + 1] = (int16_t)(TERNARY_PLUS_1(in[i] >> 4) - 1);
    }
}

void poly_to_wire_order(poly *r, const poly *a) {
    for (int run = 0; run < N; run += 96) {
        for (int i = 0; i < 96; i++) {
            r->c[run + i] = a->c[run + 6 * (i & 15) + (i >> 4)];
        }
    }
}

void poly_from_wire_order(poly *r, const poly *a) {
    for (int run = 0; run < N; run += 96) {
        for (int i = 0; i < 96; i++) {
            r->c[run + 6 * (i & 15) + (i >> 4)] = a->c[run + i];
        }
    }
}
