/* The sampler and the order of residues of NTTRU. */
#include "neon/nibbles.h"
#include "neon/transpose.h"

#include "codec.h"
#include "lanes.h"
#include "ternary.h"

#define TERNARY(nibble) (TERNARY_PLUS_1(nibble) - 1)

void poly_sample(poly *a, const uint8_t in[NOISE_BYTES]) {
    poly_from_nibbles(a, NIBBLE_TABLE(TERNARY), in);
}

void poly_to_wire_order(poly *r, const poly *a) {
    for (int band = 0; band < VECTORS; band += RUN) {
        for (int t = 0; t < 6; t++) {
            lanes v[8];
            transpose(v, 1, READ(a) + band + t, 6);
            UNROLL
            for (int l = 0; l < 8; l++) {
                WRITE(r)[band + wire_octet(t, l)] = v[l];
            }
        }
    }
}

void poly_from_wire_order(poly *r, const poly *a) {
    for (int band = 0; band < VECTORS; band += RUN) {
        for (int t = 0; t < 6; t++) {
            lanes v[8];
            UNROLL
            for (int l = 0; l < 8; l++) {
                v[l] = READ(a)[band + wire_octet(t, l)];
            }
            transpose(WRITE(r) + band + t, 6, v, 1);
        }
    }
}
